import path from 'node:path';

/** Every card and chat message of such a session says in its name that it runs outside. */
export const nameOf = ({ cwd }: { cwd: string }): string =>
  `${path.basename(cwd).slice(0, 40) || cwd} (outside aipager)`;
