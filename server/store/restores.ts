import type { Database } from './database.ts';
import { CountRow } from './json.ts';

export const noteRestore = (db: Database, at: number): void => void db.run('INSERT INTO restores VALUES (?)', at);

/** The time of the last restore, or 0. Whatever a phone or a chat holds from before it, the database may not know. */
export const restoredAt = (db: Database): number =>
  db.get(CountRow, 'SELECT coalesce(max(at), 0) AS count FROM restores') ?? 0;
