import fs from 'node:fs';
import type { Paths } from '../config/paths.ts';
import { messageOf, orNull } from '../contract/errors.ts';
import { damagedError, hasContent, isDamage, requireCurrent } from './damage.ts';
import { type Database, type DatabaseDamaged, openDatabase } from './database.ts';
import { forgetLastWrite, noteLastWrite, noteLastWriteNow } from './last-write.ts';

type Place = Pick<Paths, 'stateDir' | 'databaseFile'>;

/** The main database. `damage` is what it has met so far, for `status` and the app's banner. */
export type Store = Database & {
  damage(): string | null;
  /** Whether the open file has been removed, or another put in its place. */
  isAway(): boolean;
  /** Calls the listener when damage is first met, and when the file goes or comes back. */
  onDamage(listener: () => void): void;
};

/** Within this time of each write, that is noted and the file is looked for, since SQLite goes on in a removed one. */
const AFTER_WRITE_MS = 1000;

export const SAVES_AS_IT_STOPS = 'aipager still has it open, and saves all of it as it stops';

function awayMessage({ databaseFile }: Place): string {
  const [state, command] = fs.existsSync(databaseFile) ? ['replaced by another file', ' --force'] : ['missing', ''];
  const remedy = `Run \`aipager restore${command}\` now: ${SAVES_AS_IT_STOPS}.`;
  return `The database ${databaseFile} is ${state}. ${remedy}`;
}

/** Opens the main database. An error that comes of damage, now or later, names the file and the remedy. */
export function openStore(paths: Place): Store {
  let met: string | null = null;
  /** The file can come back, unlike a damaged page. Another file in its place is not the one that is open. */
  let isAway = false;
  let dueAfterWrite: NodeJS.Timeout | undefined;
  let hasWritten = false;
  let listener = (): void => {};

  const fileId = (): bigint | undefined =>
    fs.statSync(paths.databaseFile, { throwIfNoEntry: false, bigint: true })?.ino;
  // A change comes in the middle of a query, so the listener runs afterwards.
  const announce = (): void => void setImmediate(() => listener());

  function noteDamage(how: string): DatabaseDamaged {
    const damaged = damagedError(paths, how);
    if (met === null) announce();
    met = `${damaged.message} Until then, sessions may show an old state.`;
    return damaged;
  }

  function lookForFile(): void {
    const wasAway = isAway;
    isAway = fileId() !== openedId;
    if (isAway !== wasAway) announce();
    if (!isAway && met === null && !hasContent(paths)) noteDamage('it has been emptied');
  }

  function afterWrite(): void {
    dueAfterWrite = undefined;
    orNull(lookForFile);
    // A note that cannot be written stays behind the database, which does no harm.
    if (met === null) noteLastWrite(paths, db).catch(() => {});
  }

  function noteWrite(): void {
    hasWritten = true;
    dueAfterWrite ??= setTimeout(afterWrite, AFTER_WRITE_MS).unref();
  }

  function explained<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw isDamage(error) ? noteDamage(messageOf(error)) : error;
    }
  }

  /** Leaves everything in the one file, unless another process is using it. Closing alone leaves the log as it is. */
  function settle(): void {
    noteLastWriteNow(paths, db);
    db.run('PRAGMA busy_timeout = 0');
    db.run('PRAGMA wal_checkpoint(TRUNCATE)');
  }

  requireCurrent(paths);
  if (!hasContent(paths)) forgetLastWrite(paths);
  const db = explained(() => openDatabase(paths.databaseFile));
  const openedId = fileId();
  const store: Store = {
    ...db,
    run(...query) {
      noteWrite();
      return explained(() => db.run(...query));
    },
    get: (row, ...query) => store.all(row, ...query)[0],
    all(row, sql, ...values) {
      if (sql.includes('RETURNING')) noteWrite();
      return explained(() => db.all(row, sql, ...values));
    },
    damage() {
      lookForFile();
      return isAway ? awayMessage(paths) : met;
    },
    isAway() {
      lookForFile();
      return isAway;
    },
    close() {
      clearTimeout(dueAfterWrite);
      if (hasWritten && met === null) orNull(settle);
      db.close();
    },
    onDamage(given) {
      listener = given;
    },
  };
  return store;
}
