import type { Database } from '../store/database.ts';

/**
 * The tables whose rows let someone in. A backup cannot know which of them were revoked or used up after it was made,
 * so a restore empties them. A new table of secrets is one more line here.
 */
export const SECRET_TABLES: Record<string, string> = {
  devices: 'paired devices',
  invitations: 'invitations',
};

/** Returns how many rows each table had. */
export function revokeSecrets(db: Database): Record<string, number> {
  return Object.fromEntries(Object.keys(SECRET_TABLES).map((table) => [table, db.run(`DELETE FROM ${table}`).changes]));
}
