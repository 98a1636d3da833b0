import fs from 'node:fs';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import type * as z from 'zod';
import { Refusal } from '../contract/errors.ts';
import { MIGRATIONS } from './migrations/index.ts';

export type Value = string | number | null | Uint8Array;

/** SQLite, with prepared statements kept and each row parsed by the caller's schema. */
export type Database = {
  run(sql: string, ...values: Value[]): { changes: number };
  get<Row>(row: z.ZodType<Row>, sql: string, ...values: Value[]): Row | undefined;
  all<Row>(row: z.ZodType<Row>, sql: string, ...values: Value[]): Row[];
  /** All or nothing. May be nested. */
  transaction<Result>(work: () => Result): Result;
  /** Runs once the open transaction is stored, and never if it is not. With none open, runs at once. */
  afterCommit(action: () => void): void;
  /** Runs if the open transaction is rolled back, the latest first. */
  onRollback(undo: () => void): void;
  close(): void;
};

class TransactionLost extends Error {}

/** The main database is damaged or gone. Nothing can be stored until it is restored. */
export class DatabaseDamaged extends Refusal {
  constructor(message: string) {
    super('unavailable', message);
  }
}

/** For what must still answer then, such as the status that says so. */
export function unlessDamaged<Result>(read: () => Result, instead: Result): Result {
  try {
    return read();
  } catch (error) {
    if (error instanceof DatabaseDamaged) return instead;
    throw error;
  }
}

export function openDatabase(file: string, migrations = MIGRATIONS): Database {
  if (file !== ':memory:') fs.closeSync(fs.openSync(file, 'a', 0o600));
  const sqlite = new DatabaseSync(file);
  sqlite.exec(
    'PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON',
  );
  // A checkpoint runs on this thread and waits for the disk, so it is kept to a third of its usual size.
  sqlite.exec('PRAGMA wal_autocheckpoint = 333');
  const statements = new Map<string, StatementSyncInstance>();
  const commitActions: (() => void)[] = [];
  const undoActions: (() => void)[] = [];
  let depth = 0;
  let isRunningActions = false;

  function prepared(sql: string): StatementSyncInstance {
    // A full disk rolls the whole transaction back. If that error was caught, what follows must not be stored alone.
    if (depth > 0 && !sqlite.isTransaction) throw new TransactionLost('The database rolled the transaction back.');
    const statement = statements.get(sql) ?? sqlite.prepare(sql);
    statements.set(sql, statement);
    return statement;
  }

  function allOrNothing<Result>(work: () => Result): Result {
    const before = { commit: commitActions.length, undo: undoActions.length };
    // The CLI also writes. SQLite waits for its lock only in a transaction that has not read anything yet.
    const [begin, end] = depth === 0 ? ['BEGIN IMMEDIATE', 'COMMIT'] : ['SAVEPOINT work', 'RELEASE work'];
    prepared(begin).run();
    depth++;
    try {
      const result = work();
      prepared(end).run();
      return result;
    } catch (error) {
      commitActions.splice(before.commit);
      for (const undo of undoActions.splice(before.undo).reverse()) undo();
      if (sqlite.isTransaction) sqlite.exec(depth === 1 ? 'ROLLBACK' : 'ROLLBACK TO work; RELEASE work');
      throw error;
    } finally {
      depth--;
    }
  }

  /** In order, also when an action adds further ones. */
  function runCommitActions(): void {
    if (isRunningActions) return;
    isRunningActions = true;
    try {
      while (commitActions.length > 0) commitActions.shift()?.();
    } finally {
      isRunningActions = false;
    }
  }

  const database: Database = {
    run: (sql, ...values) => ({ changes: Number(prepared(sql).run(...values).changes) }),
    get: (row, sql, ...values) => database.all(row, sql, ...values)[0],
    all: (row, sql, ...values) =>
      prepared(sql)
        .all(...values)
        .map((found: unknown) => row.parse(found)),
    transaction(work) {
      const result = allOrNothing(work);
      if (depth > 0) return result;
      undoActions.length = 0;
      runCommitActions();
      return result;
    },
    afterCommit(action) {
      commitActions.push(action);
      if (depth === 0) runCommitActions();
    },
    onRollback: (undo) => void (depth > 0 && undoActions.push(undo)),
    close: () => sqlite.close(),
  };
  migrate(sqlite, database, file, migrations);
  return database;
}

function migrate(sqlite: DatabaseSyncInstance, database: Database, file: string, migrations: string[]): void {
  const applied = Number(sqlite.prepare('PRAGMA user_version').get().user_version);
  if (applied > migrations.length)
    throw new Refusal('failed', `${file} was written by a newer aipager. Install that version again.`);
  for (const [index, sql] of migrations.entries()) {
    if (index >= applied) database.transaction(() => sqlite.exec(`${sql}; PRAGMA user_version = ${index + 1}`));
  }
}

export function removeDatabase(file: string): void {
  for (const suffix of ['', '-wal', '-shm']) fs.rmSync(file + suffix, { force: true });
}

/** A private copy of a database that nothing writes to, with its write-ahead log. */
export function copyDatabase(from: string, to: string): void {
  removeDatabase(to);
  for (const suffix of ['', '-wal'].filter((one) => fs.existsSync(from + one))) {
    fs.copyFileSync(from + suffix, to + suffix);
    fs.chmodSync(to + suffix, 0o600);
  }
}

/** A failure of the disk or the database, such as a full disk. The same thing may well be stored later. */
export function isStorageError(error: unknown): boolean {
  if (error instanceof DatabaseDamaged) return true;
  if (!(error instanceof Error && 'code' in error)) return error instanceof TransactionLost;
  // The library leaves SQLite's own code out of a query's errors, so the message has to tell.
  if (error.code === 'ERR_SQLITE_ERROR') return /database|disk|out of memory/.test(error.message);
  return ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(String(error.code));
}
