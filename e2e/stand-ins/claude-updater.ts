import fs from 'node:fs';
import path from 'node:path';

/**
 * The real Claude Code behind a script that stands in for `claude update`, which needs the internet.
 * Updating rewrites the script to report another version, as a real update replaces the program.
 */
export function installUpdatableClaude(folder: string, real: string) {
  const file = path.join(folder, 'claude');
  const next = `${file}.next`;
  const script = (version?: string) => `#!/bin/sh
if [ "$1" = update ]; then
  [ -e '${next}' ] || { echo 'Failed to install update: insufficient permissions' >&2; exit 1; }
  exec mv '${next}' '${file}'
fi
${version ? `[ "$1" = --version ] && exec echo '${version} (Claude Code)'` : ''}
exec '${real}' "$@"
`;
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(file, script(), { mode: 0o755 });
  return {
    file,
    /** Until this is called, `claude update` fails. */
    release: (version: string) => fs.writeFileSync(next, script(version), { mode: 0o755 }),
  };
}
