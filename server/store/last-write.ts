import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { type Paths, realPath } from '../config/paths.ts';
import { orNull } from '../contract/errors.ts';
import type { Database } from './database.ts';
import { CountRow } from './json.ts';

type Place = Pick<Paths, 'stateDir' | 'databaseFile'>;

/**
 * The time of the last write is kept in the database and, once that is on the disk, in this file. So no power cut
 * leaves the file ahead. If it is, an older copy was put in place or SQLite has dropped a damaged write-ahead log.
 */
const noteFile = ({ stateDir }: Place): string => path.join(stateDir, 'last-write');

const advance = (db: Database): string =>
  String(db.get(CountRow, 'UPDATE last_write SET at = max(at + 1, ?) RETURNING at AS count', Date.now()));

/** Waits for the disk off this thread. SQLite holds no lock on its log, so opening and closing that takes none away. */
export async function noteLastWrite(paths: Place, db: Database): Promise<void> {
  const at = advance(db);
  const log = await fs.promises.open(`${realPath(paths.databaseFile)}-wal`, 'r+');
  await log.datasync().finally(() => log.close());
  await fs.promises.writeFile(noteFile(paths), at, { mode: 0o600 });
}

/** The same at once, for a database that is about to be closed. */
export function noteLastWriteNow(paths: Place, db: Database): void {
  db.run('PRAGMA synchronous = FULL');
  fs.writeFileSync(noteFile(paths), advance(db), { mode: 0o600 });
}

const readNote = (paths: Place): number => Number(orNull(() => fs.readFileSync(noteFile(paths), 'utf8'))) || 0;

/** For a database that is put in place on purpose. The note stays, so that an older copy is still noticed afterwards. */
export function catchUpWithNote(paths: Place, db: Database): void {
  db.run('UPDATE last_write SET at = max(at, ?)', readNote(paths));
}

/** For a database that is begun anew. */
export const forgetLastWrite = (paths: Place): void => fs.rmSync(noteFile(paths), { force: true });

/** Changes nothing. It is 0 for a file of an earlier format, and null for one that cannot be read. */
export function lastWriteIn(file: string): number | null {
  const sqlite = orNull(() => new DatabaseSync(file, { readOnly: true, timeout: 5000 }));
  const read = (sql: string): number | undefined => CountRow.optional().parse(sqlite?.prepare(sql).get());
  const hasTable = (): boolean => read("SELECT 1 AS count FROM sqlite_schema WHERE name = 'last_write'") === 1;
  const at = sqlite && orNull(() => (hasTable() && read('SELECT at AS count FROM last_write')) || 0);
  sqlite?.close();
  return at;
}

/** Whether the database lacks writes that it once had. */
export function hasGoneBack(paths: Place): boolean {
  // A running daemon advances the database first, so the note is read first.
  const noted = readNote(paths);
  return noted > 0 && (lastWriteIn(paths.databaseFile) ?? noted) < noted;
}
