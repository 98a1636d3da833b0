import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import type { Paths } from '../config/paths.ts';
import { messageOf, orNull } from '../contract/errors.ts';
import { listBackups } from './backup-files.ts';
import { type Database, DatabaseDamaged, openDatabase } from './database.ts';

type Place = Pick<Paths, 'stateDir' | 'databaseFile'>;

/** The main database. `damage` is what it has met so far, for `status` and the app's banner. */
export type Store = Database & {
  damage(): string | null;
  /** Whether the open file has been removed, or another put in its place. */
  isAway(): boolean;
  /** Calls the listener when damage is first met, and when the file goes or comes back. */
  onDamage(listener: () => void): void;
};

/** SQLite goes on in a file that has been removed, so it is looked for within this time of each write. */
const LOOK_MS = 1000;

/** The library leaves SQLite's own code out of a query's errors, so the message has to tell. */
const DAMAGE = /disk image is malformed|not a database|malformed database schema|unsupported file format/;

export const isDamage = (error: unknown): boolean =>
  error instanceof Error && 'code' in error && error.code === 'ERR_SQLITE_ERROR' && DAMAGE.test(error.message);

function withRemedy(paths: Place, state: string): DatabaseDamaged {
  const [newest] = listBackups(paths);
  const outcome = newest
    ? `goes back to the backup of ${new Date(newest.at).toLocaleString()} or the last sound one before it`
    : 'starts a new one, since there is no backup';
  const remedy = `Run \`aipager restore\`: it keeps what is left, ${outcome}, and takes up the running sessions again.`;
  return new DatabaseDamaged(`The database ${paths.databaseFile} ${state}. ${remedy}`);
}

export const damagedError = (paths: Place, how: string): DatabaseDamaged => withRemedy(paths, `is damaged (${how})`);

function awayMessage({ databaseFile }: Place): string {
  const [state, command] = fs.existsSync(databaseFile) ? ['replaced by another file', ' --force'] : ['missing', ''];
  const remedy = `Run \`aipager restore${command}\` now: aipager still has it open, and saves all of it as it stops.`;
  return `The database ${databaseFile} is ${state}. ${remedy}`;
}

/** The file is missing or empty, though there has been one. SQLite would begin a new one without a word. */
export function isLost(paths: Place): boolean {
  if (fs.statSync(paths.databaseFile, { throwIfNoEntry: false })?.size) return false;
  const sessions = orNull(() => fs.readdirSync(path.join(paths.stateDir, 'sessions'))) ?? [];
  return sessions.length > 0 || listBackups(paths).length > 0;
}

export function requirePresent(paths: Place): void {
  if (isLost(paths)) throw withRemedy(paths, 'is missing or empty');
}

/** Changes nothing. Null for a sound file. The usual check reads every page and index, so the daemon never calls it. */
export function findDamage(file: string, check = 'PRAGMA integrity_check(1)'): string | null {
  const sqlite = new DatabaseSync(file, { readOnly: true, timeout: 5000 });
  try {
    const found = String(Object.values(sqlite.prepare(check).get() ?? {})[0] ?? 'ok');
    return found === 'ok' ? null : (found.split('\n').at(-1) ?? found);
  } catch (error) {
    if (isDamage(error)) return messageOf(error);
    throw error;
  } finally {
    sqlite.close();
  }
}

/** A quick look, which finds a lost file and one that has been cut short or overwritten. */
export function requireOpenable(paths: Place): void {
  requirePresent(paths);
  const damage = fs.existsSync(paths.databaseFile) && findDamage(paths.databaseFile, "SELECT 'ok' FROM sqlite_schema");
  if (damage) throw damagedError(paths, damage);
}

/** Throws the explanation if the main database is lost, or damaged anywhere. */
export function requireSound(paths: Place): void {
  requirePresent(paths);
  const damage = fs.existsSync(paths.databaseFile) && findDamage(paths.databaseFile);
  if (damage) throw damagedError(paths, damage);
}

/** Opens the main database. An error that comes of damage, now or later, names the file and the remedy. */
export function openStore(paths: Place): Store {
  let met: string | null = null;
  /** The file can come back, unlike a damaged page. Another file in its place is not the one that is open. */
  let isAway = false;
  let dueLook: NodeJS.Timeout | undefined;
  let listener = (): void => {};

  const fileId = (): bigint | undefined =>
    fs.statSync(paths.databaseFile, { throwIfNoEntry: false, bigint: true })?.ino;
  // A change comes in the middle of a query, so the listener runs afterwards.
  const announce = (): void => void setImmediate(() => listener());

  function lookForFile(): void {
    clearTimeout(dueLook);
    dueLook = undefined;
    if (isAway === (fileId() !== openedId)) return;
    isAway = !isAway;
    announce();
  }

  function explained<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (!isDamage(error)) throw error;
      const damaged = damagedError(paths, messageOf(error));
      if (met === null) announce();
      met = `${damaged.message} Until then, sessions may show an old state.`;
      throw damaged;
    }
  }
  requirePresent(paths);
  const db = explained(() => openDatabase(paths.databaseFile));
  const openedId = fileId();
  return {
    ...db,
    run(...query) {
      dueLook ??= setTimeout(() => orNull(lookForFile), LOOK_MS).unref();
      return explained(() => db.run(...query));
    },
    get: (row, ...query) => explained(() => db.get(row, ...query)),
    all: (row, ...query) => explained(() => db.all(row, ...query)),
    damage() {
      lookForFile();
      return isAway ? awayMessage(paths) : met;
    },
    isAway() {
      lookForFile();
      return isAway;
    },
    close() {
      clearTimeout(dueLook);
      db.close();
    },
    onDamage(given) {
      listener = given;
    },
  };
}
