import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import type { Paths } from '../config/paths.ts';
import { messageOf, orNull } from '../contract/errors.ts';
import { listBackups } from './backup-files.ts';
import { DatabaseDamaged } from './database.ts';
import { findGarbled } from './garbled.ts';
import { GarbledRecord } from './json.ts';
import { hasGoneBack } from './last-write.ts';

type Place = Pick<Paths, 'stateDir' | 'databaseFile'>;

/** The library leaves SQLite's own code out of a query's errors, so the message has to tell. */
const DAMAGE = /disk image is malformed|not a database|malformed database schema|unsupported file format/;

export const isDamage = (error: unknown): boolean =>
  error instanceof GarbledRecord ||
  (error instanceof Error && 'code' in error && error.code === 'ERR_SQLITE_ERROR' && DAMAGE.test(error.message));

function withRemedy(paths: Place, state: string): DatabaseDamaged {
  const [newest] = listBackups(paths);
  const outcome = newest
    ? `goes back to the backup of ${new Date(newest.at).toLocaleString()} or the last sound one before it`
    : 'starts a new one, since there is no backup';
  const remedy = `Run \`aipager restore\`: it keeps what is left, ${outcome}, and takes up the running sessions again.`;
  return new DatabaseDamaged(`The database ${paths.databaseFile} ${state}. ${remedy}`);
}

export const damagedError = (paths: Place, how: string): DatabaseDamaged => withRemedy(paths, `is damaged (${how})`);

/** SQLite takes a file of one byte for an empty one. */
export const hasContent = ({ databaseFile }: Place): boolean =>
  (fs.statSync(databaseFile, { throwIfNoEntry: false })?.size ?? 0) > 1;

/** The file is missing or empty, though there has been one. SQLite would begin a new one without a word. */
export function isLost(paths: Place): boolean {
  if (hasContent(paths)) return false;
  const sessions = orNull(() => fs.readdirSync(path.join(paths.stateDir, 'sessions'))) ?? [];
  return sessions.length > 0 || listBackups(paths).length > 0;
}

function goneBackError({ databaseFile }: Place): DatabaseDamaged {
  const cause = 'an older copy was put in its place, or its -wal file was damaged';
  const outcome =
    'goes on from this state or a newer backup, and sees to it that no revocation is undone and no act repeated';
  return new DatabaseDamaged(
    `The database ${databaseFile} is older than it was: ${cause}. Run \`aipager restore\`: it ${outcome}.`,
  );
}

/** This byte of the header is 1 in a backup, and 2 in a database that keeps a write-ahead log. */
const MODE_BYTE = 18;

/** A backup has been copied over the file, and SQLite would apply the log of the one before to it. */
export function hasForeignLog({ databaseFile }: Place): boolean {
  if (!fs.statSync(`${databaseFile}-wal`, { throwIfNoEntry: false })?.size) return false;
  const mode = Buffer.alloc(1);
  // Closing any handle of a file drops this process's locks on it, so this one stays open.
  fs.readSync(fs.openSync(databaseFile, 'r'), mode, 0, 1, MODE_BYTE);
  return mode[0] === 1;
}

/** Throws for what SQLite itself passes over: a lost file, and one that has gone back to an earlier state. */
export function requireCurrent(paths: Place): void {
  if (isLost(paths)) throw withRemedy(paths, 'is missing or empty');
  if (!hasContent(paths)) return;
  if (hasForeignLog(paths)) throw damagedError(paths, 'a backup was copied over it, beside its old -wal file');
  if (hasGoneBack(paths)) throw goneBackError(paths);
}

/** Changes nothing. Null for a sound file. The usual check reads every page and record, which takes long. */
export function findDamage(file: string, { isQuick = false } = {}): string | null {
  const sqlite = new DatabaseSync(file, { readOnly: true, timeout: 5000 });
  try {
    // One moment of the database, though a daemon may be migrating it.
    sqlite.exec('BEGIN');
    if (isQuick) return findGarbled(sqlite, 'sessions');
    const found = String(Object.values(sqlite.prepare('PRAGMA integrity_check(1)').get() ?? {})[0] ?? 'ok');
    return found === 'ok' ? findGarbled(sqlite) : (found.split('\n').at(-1) ?? found);
  } catch (error) {
    if (isDamage(error)) return messageOf(error);
    throw error;
  } finally {
    // Closing alone keeps the lock until the statements are collected.
    if (sqlite.isTransaction) sqlite.exec('ROLLBACK');
    sqlite.close();
  }
}

/** A quick look, which finds a lost file, one that has been cut short or overwritten, and a garbled session. */
export function requireOpenable(paths: Place): void {
  requireCurrent(paths);
  const damage = fs.existsSync(paths.databaseFile) && findDamage(paths.databaseFile, { isQuick: true });
  if (damage) throw damagedError(paths, damage);
}

/** Throws the explanation if the main database is lost, or damaged anywhere. */
export function requireSound(paths: Place): void {
  requireCurrent(paths);
  const damage = fs.existsSync(paths.databaseFile) && findDamage(paths.databaseFile);
  if (damage) throw damagedError(paths, damage);
}
