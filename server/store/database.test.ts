import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { openAccess } from '../access/access.fixture.ts';
import { isStorageError, openDatabase } from './database.ts';
import { transactionalMap } from './transactional-map.ts';

const rowsOf = (db) => db.all(z.any(), 'SELECT sender FROM wrong_codes').map(({ sender }) => sender);
const insert = (db, sender) => db.run('INSERT INTO wrong_codes VALUES (?, 0)', sender);

function thrownBy(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
}

test('a failed inner transaction takes its own actions and memory with it, and leaves the outer one whole', () => {
  const db = openDatabase(':memory:');
  const memory = transactionalMap(db);
  const ran = [];
  const step = (number) => {
    insert(db, number);
    memory.set('last', number);
    db.afterCommit(() => ran.push(number));
  };
  db.transaction(() => {
    step(1);
    expect(() => db.transaction(() => [step(2), step(3), db.run('nonsense')])).toThrow('syntax');
    expect(ran).toEqual([]);
  });
  expect([rowsOf(db), memory.get('last'), ran]).toEqual([[1], 1, [1]]);
});

test('actions run in the order in which they were added, also those that an action adds', () => {
  const db = openDatabase(':memory:');
  const ran = [];
  db.transaction(() => {
    db.afterCommit(() => [db.transaction(() => db.afterCommit(() => ran.push(3))), ran.push(1)]);
    db.afterCommit(() => ran.push(2));
  });
  expect(ran).toEqual([1, 2, 3]);
});

test('once a full disk has rolled a transaction back, catching the error does not store the rest alone', () => {
  const db = openDatabase(':memory:');
  const [{ page_count: pages }] = db.all(z.any(), 'PRAGMA page_count');
  db.all(z.any(), `PRAGMA max_page_count = ${pages}`);
  const error = thrownBy(() =>
    db.transaction(() => {
      insert(db, 1);
      expect(isStorageError(thrownBy(() => db.run('INSERT INTO bot_name VALUES (1, ?)', 'x'.repeat(100_000))))).toBe(
        true,
      );
      insert(db, 2);
    }),
  );
  expect([isStorageError(error), rowsOf(db)]).toEqual([true, []]);
});

test('a mistake in a statement is no storage error, since trying again would not help', () => {
  const db = openDatabase(':memory:');
  expect(isStorageError(thrownBy(() => db.run("INSERT INTO bot_name VALUES (2, 'x')")))).toBe(false);
});

test('a transaction that reads first waits for another process that is writing', async () => {
  const file = `${openAccess().paths.stateDir}/shared.db`;
  const db = openDatabase(file);
  onTestFinished(db.close);
  const writer = `
    const db = new (require('@photostructure/sqlite').DatabaseSync)(process.argv[1]);
    db.exec('BEGIN IMMEDIATE; INSERT INTO wrong_codes VALUES (1, 0)');
    console.log('writing');
    setTimeout(() => db.exec('COMMIT'), 300);`;
  await once(spawn(process.execPath, ['-e', writer, file]).stdout, 'data');

  db.transaction(() => insert(db, rowsOf(db).length + 1));
  expect(rowsOf(db)).toEqual([1, 2]);
});
