import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openAccess } from '../access/access.fixture.ts';
import { requireOpenable } from './damage.ts';
import { copyDatabase, removeDatabase } from './database.ts';
import { CountRow } from './json.ts';
import { openStore } from './store.ts';

const GONE_BACK = /aipager\.db is older than it was.*`aipager restore`/;

function writeDraft(paths, name: string) {
  const db = openStore(paths);
  db.run("INSERT INTO drafts VALUES (1, ?, '', 0)", name);
  return db;
}

/** The files as a kill would leave them, a moment after a second write. */
async function killedAfterWrite() {
  const { paths } = openAccess();
  const note = () => fs.readFileSync(`${paths.stateDir}/last-write`, 'utf8');
  writeDraft(paths, 'first').close();
  const before = note();
  onTestFinished(writeDraft(paths, 'second').close);
  await vi.waitFor(() => expect(Number(note())).toBeGreaterThan(Number(before)), 20_000);
  const left = { ...paths, databaseFile: `${paths.stateDir}/left/aipager.db` };
  fs.mkdirSync(`${paths.stateDir}/left`);
  copyDatabase(paths.databaseFile, left.databaseFile);
  return left;
}

test('after a kill the database opens with all that was written', async () => {
  const db = openStore(await killedAfterWrite());
  onTestFinished(db.close);
  expect(db.get(CountRow, 'SELECT count(*) AS count FROM drafts')).toBe(2);
});

test.each(['emptied', 'removed', 'overwritten'])('a write-ahead log that was %s is noticed', async (how) => {
  const paths = await killedAfterWrite();
  const log = `${paths.databaseFile}-wal`;
  if (how === 'removed') fs.rmSync(log);
  else fs.writeFileSync(log, how === 'emptied' ? '' : fs.readFileSync(log).fill(7, 200, 216));
  expect(() => openStore(paths)).toThrow(GONE_BACK);
  expect(() => requireOpenable(paths)).toThrow(GONE_BACK);
});

test('a close leaves everything in the one file, and an older copy in its place is noticed', () => {
  const { paths } = openAccess();
  const copyAfter = (name: string): Buffer => {
    writeDraft(paths, name).close();
    return fs.readFileSync(paths.databaseFile);
  };
  const putInPlace = (bytes: Buffer): void => {
    removeDatabase(paths.databaseFile);
    fs.writeFileSync(paths.databaseFile, bytes);
  };
  const [older, latest] = [copyAfter('first'), copyAfter('second')];
  putInPlace(older);
  expect(() => openStore(paths)).toThrow(GONE_BACK);
  putInPlace(latest);
  const db = openStore(paths);
  onTestFinished(db.close);
  expect(db.get(CountRow, 'SELECT count(*) AS count FROM drafts')).toBe(2);
});

test('a database that had no session and no backup can be deleted and begun again', () => {
  const { paths } = openAccess();
  writeDraft(paths, 'first').close();
  removeDatabase(paths.databaseFile);
  openStore(paths).close();
  expect(() => requireOpenable(paths)).not.toThrow();
});
