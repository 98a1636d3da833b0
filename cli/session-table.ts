import type { Session } from '../server/contract/sessions.ts';
import { table } from './output.ts';

export function sessionTable(sessions: Session[]): string[] {
  if (sessions.length === 0) return ['No sessions. Start one with `aipager session NAME`, or in the app.'];
  return table([['SESSION', 'STATE', 'FOLDER'], ...sessions.map(({ name, status, cwd }) => [name, status, cwd])]);
}

/** By its id or its name, in any letter case. The list has live sessions first, and then the most recent. */
export function findSession(sessions: Session[], wanted: string): Session | undefined {
  return sessions.find(({ id, name }) => id === wanted || name.toLowerCase() === wanted.toLowerCase());
}
