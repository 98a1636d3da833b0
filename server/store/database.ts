import fs from 'node:fs';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import type * as z from 'zod';
import { Refusal } from '../contract/errors.ts';
import { MIGRATIONS } from './migrations/index.ts';

export type Value = string | number | null | Uint8Array;

/** SQLite, with prepared statements kept and each row parsed by the caller's schema. */
export type Database = {
  run(sql: string, ...values: Value[]): { changes: number; lastId: number };
  get<Row>(row: z.ZodType<Row>, sql: string, ...values: Value[]): Row | undefined;
  all<Row>(row: z.ZodType<Row>, sql: string, ...values: Value[]): Row[];
  /** All or nothing. May be nested. */
  transaction<Result>(work: () => Result): Result;
  /** Runs once the open transaction is stored, and never if it is not. With none open, runs at once. */
  whenStored(action: () => void): void;
  close(): void;
};

export function openDatabase(file: string): Database {
  if (file !== ':memory:') fs.closeSync(fs.openSync(file, 'a', 0o600));
  const sqlite = new DatabaseSync(file);
  sqlite.exec(
    'PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON',
  );
  const statements = new Map<string, StatementSyncInstance>();
  const due: (() => void)[] = [];

  function prepared(sql: string): StatementSyncInstance {
    const statement = statements.get(sql) ?? sqlite.prepare(sql);
    statements.set(sql, statement);
    return statement;
  }

  function allOrNothing<Result>(work: () => Result): Result {
    const dueBefore = due.length;
    prepared('SAVEPOINT work').run();
    try {
      const result = work();
      prepared('RELEASE work').run();
      return result;
    } catch (error) {
      due.splice(dueBefore);
      // A full disk has already rolled the whole transaction back.
      if (sqlite.isTransaction) sqlite.exec('ROLLBACK TO work; RELEASE work');
      throw error;
    }
  }

  const database: Database = {
    run(sql, ...values) {
      const { changes, lastInsertRowid } = prepared(sql).run(...values);
      return { changes: Number(changes), lastId: Number(lastInsertRowid) };
    },
    get: (row, sql, ...values) => database.all(row, sql, ...values)[0],
    all: (row, sql, ...values) =>
      prepared(sql)
        .all(...values)
        .map((found: unknown) => row.parse(found)),
    transaction(work) {
      const result = allOrNothing(work);
      if (!sqlite.isTransaction) for (const action of due.splice(0)) action();
      return result;
    },
    whenStored: (action) => void (sqlite.isTransaction ? due.push(action) : action()),
    close: () => sqlite.close(),
  };
  migrate(sqlite, database, file);
  return database;
}

function migrate(sqlite: DatabaseSyncInstance, database: Database, file: string): void {
  const applied = Number(sqlite.prepare('PRAGMA user_version').get().user_version);
  if (applied > MIGRATIONS.length) {
    throw new Refusal('failed', `${file} was written by a newer aipager. Install that version again.`);
  }
  for (const [index, sql] of MIGRATIONS.entries()) {
    if (index >= applied) database.transaction(() => sqlite.exec(`${sql}; PRAGMA user_version = ${index + 1}`));
  }
}

/** Such as a full disk: the same thing may well be stored later. */
export function isStorageError(error: unknown): boolean {
  return error instanceof Error && /database|disk|SQLITE_(FULL|IOERR|BUSY)|ENOSPC/i.test(error.message);
}
