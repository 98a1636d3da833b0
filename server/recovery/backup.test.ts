import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { openAccess } from '../access/access.fixture.ts';
import { backupFile, backupFolder, damagedFile, listBackups } from '../store/backup-files.ts';
import { findDamage, requireOpenable, requireSound } from '../store/damage.ts';
import { isStorageError, openDatabase } from '../store/database.ts';
import { bodyRow } from '../store/json.ts';
import { lastWriteIn } from '../store/last-write.ts';
import { openStore } from '../store/store.ts';
import { makeBackup } from './backup.ts';
import { chooseBackup } from './choose.ts';
import { rescueIfRemoved } from './rescue.ts';
import { expireBackups, HOUR_MS, rotateBackups } from './rotation.ts';

const HISTORY = { retention_days: 90, backups: 4, backup_hours: 6 };
const PAGE = 4096;

function openFilled() {
  const { paths } = openAccess();
  const db = openStore(paths);
  db.transaction(() => {
    db.run('INSERT INTO sessions (id, body) VALUES (?, ?)', 'id', '{"name":"shop"}');
    for (let count = 0; count < 400; count++)
      db.run('INSERT INTO drafts VALUES (1, ?, ?, 0)', `n${count}`, `draft ${count} `.repeat(100));
  });
  db.all(z.unknown(), 'PRAGMA wal_checkpoint(TRUNCATE)');
  db.close();
  // As a new file, which the closed connection has never had open.
  const sound = fs.readFileSync(paths.databaseFile);
  for (const suffix of ['', '-wal', '-shm']) fs.rmSync(paths.databaseFile + suffix, { force: true });
  fs.writeFileSync(paths.databaseFile, sound);
  return { paths, sound };
}

const DAMAGES = {
  'cut in half': (bytes: Buffer) => bytes.subarray(0, bytes.length / 2),
  'without its header': (bytes: Buffer) => Buffer.from(bytes).fill(0, 0, PAGE),
  'zeroed in the middle': (bytes: Buffer) => Buffer.from(bytes).fill(0, bytes.length - 40 * PAGE, bytes.length - PAGE),
  emptied: () => Buffer.alloc(0),
  'replaced by a line end': () => Buffer.from('\n'),
};

test.each(Object.entries(DAMAGES))(
  'a database %s is named with its remedy, and displaces no backup',
  async (_, damage) => {
    const { paths, sound } = openFilled();
    const good = await makeBackup(paths, HISTORY);
    fs.writeFileSync(paths.databaseFile, damage(sound));
    const explained = /aipager\.db is .*`aipager restore`.*the backup of/;
    expect(() => requireSound(paths)).toThrow(explained);
    await expect(makeBackup(paths, { ...HISTORY, backups: 1 })).rejects.toThrow(explained);
    expect(fs.readdirSync(backupFolder(paths))).toEqual([path.basename(good)]);
    const failure = await (async () => openStore(paths).all(z.unknown(), 'SELECT * FROM drafts'))().catch(
      (error) => error,
    );
    expect([failure.message, isStorageError(failure)]).toEqual([expect.stringMatching(explained), true]);
  },
);

const overwrite = (text: string, other: string) => (bytes: Buffer) =>
  Buffer.from(bytes.toString('latin1').replaceAll(text, other), 'latin1');

/** The header has the number of migrations in the four bytes from 60. */
const GARBLINGS = {
  record: overwrite('{"name":"shop"}', '{"nameXXXshop"}'),
  "column's name": overwrite('host_seq', 'hostXseq'),
  'format number': (bytes: Buffer) => Buffer.from(bytes).fill(0, 60, 64),
};

test.each(Object.entries(GARBLINGS))('a garbled %s is damage, though every page is sound', async (_, garble) => {
  const { paths, sound } = openFilled();
  const good = await makeBackup(paths, HISTORY);
  fs.writeFileSync(paths.databaseFile, garble(sound));
  const explained = /aipager\.db is damaged .*`aipager restore`/;
  expect(() => requireSound(paths)).toThrow(explained);
  expect(() => requireOpenable(paths)).toThrow(explained);
  await expect(makeBackup(paths, { ...HISTORY, backups: 1 })).rejects.toThrow(explained);
  fs.copyFileSync(paths.databaseFile, backupFile(paths, Date.now(), 90));
  expect(chooseBackup(paths).backup.file).toBe(good);
});

test('a garbled record is reported when it is read', () => {
  const { paths, sound } = openFilled();
  fs.writeFileSync(paths.databaseFile, GARBLINGS.record(sound));
  const db = openStore(paths);
  onTestFinished(db.close);
  expect(() => db.all(bodyRow(z.unknown()), 'SELECT body FROM sessions')).toThrow('`aipager restore`');
  expect(db.damage()).toContain('garbled');
});

test('a record that is nested deeper than SQLite reads, and a table that someone has added, are no damage', () => {
  const { paths } = openFilled();
  const db = openStore(paths);
  onTestFinished(db.close);
  db.run('UPDATE sessions SET body = ?', '['.repeat(1500) + ']'.repeat(1500));
  db.run("CREATE TABLE notes AS SELECT 'plain text' AS body");
  expect(findDamage(paths.databaseFile)).toBeNull();
});

test("bad JSON in a query is no damage, though SQLite's word for it is the same", () => {
  const db = openStore(openAccess().paths);
  onTestFinished(db.close);
  expect(() => db.all(z.unknown(), "SELECT json('{')")).toThrow('malformed JSON');
  expect(db.damage()).toBeNull();
});

test('a file that is moved away is reported until it is back, and one that is put in its place is not taken for it', () => {
  const { paths } = openFilled();
  const file = paths.databaseFile;
  const db = openStore(paths);
  onTestFinished(db.close);
  fs.renameSync(file, `${file}.away`);
  expect(db.damage()).toMatch(/is missing\. Run `aipager restore` now/);
  fs.copyFileSync(`${file}.away`, file);
  expect(db.damage()).toMatch(/is replaced by another file\. Run `aipager restore --force` now/);
  fs.renameSync(`${file}.away`, file);
  expect([db.damage(), db.isAway()]).toEqual([null, false]);
});

test('a file that is emptied while it is open is reported', () => {
  const { paths } = openFilled();
  const db = openStore(paths);
  onTestFinished(db.close);
  fs.truncateSync(paths.databaseFile, 0);
  expect(db.damage()).toMatch(/has been emptied.*`aipager restore`/);
});

test("a backup that is copied over the file after a crash is not mixed with that one's log", async () => {
  const { paths } = openFilled();
  const backup = await makeBackup(paths, HISTORY);
  const db = openStore(paths);
  onTestFinished(db.close);
  db.run("DELETE FROM drafts WHERE name = 'n1'");
  expect(() => requireSound(paths)).not.toThrow();
  fs.copyFileSync(backup, paths.databaseFile);
  expect(() => openStore(paths)).toThrow(/a backup was copied over it.*`aipager restore`/);
  expect(chooseBackup(paths).backup.file).toBe(backup);
});

test('a write to a removed file is announced, though it closely follows another and is the last', async () => {
  const { paths } = openFilled();
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const db = openStore(paths);
  onTestFinished(db.close);
  const announced = vi.fn();
  db.onDamage(announced);
  db.run("DELETE FROM drafts WHERE name = 'n1'");
  fs.rmSync(paths.databaseFile);
  db.run("DELETE FROM drafts WHERE name = 'n2'");
  await vi.advanceTimersByTimeAsync(5000);
  expect(announced).toHaveBeenCalledOnce();
});

test('a backup is private, has what is only in the write-ahead log, and no trace of what was deleted', async () => {
  const { paths } = openFilled();
  const db = openStore(paths);
  onTestFinished(db.close);
  db.run('DELETE FROM drafts');
  db.run("INSERT INTO drafts VALUES (1, 'n', 'just written', 0)");
  const file = await makeBackup(paths, HISTORY);
  const text = fs.readFileSync(file, 'latin1');
  expect([text.includes('just written'), text.includes('draft 7'), findDamage(file)]).toEqual([true, false, null]);
  expect([file, backupFolder(paths)].map((one) => fs.statSync(one).mode & 0o777)).toEqual([0o600, 0o700]);
});

test('a damaged backup is passed over for an older one, and with none left nothing is chosen unasked', async () => {
  const { paths } = openFilled();
  const [older, newer] = [await makeBackup(paths, HISTORY), await makeBackup(paths, HISTORY)];
  fs.truncateSync(newer, 5 * PAGE);
  expect(chooseBackup(paths)).toMatchObject({ backup: { file: older }, skipped: [expect.stringContaining(newer)] });
  fs.truncateSync(older, 0);
  expect(() => chooseBackup(paths)).toThrow(/is empty.*--empty/s);
  expect(() => chooseBackup(paths, 'other.db')).toThrow('aipager backup ls');
});

test('any copy can be named by its path, and what is no copy is refused', async () => {
  const { paths } = openFilled();
  const backup = await makeBackup(paths, HISTORY);
  const [copy, text, other] = ['copy.db', 'notes.txt', 'other.db'].map((name) => path.join(paths.home, name));
  fs.copyFileSync(backup, copy);
  fs.writeFileSync(text, 'Some notes.\n'.repeat(99));
  openDatabase(other, ['CREATE TABLE recipes (name TEXT)']).close();
  expect(chooseBackup(paths, path.basename(backup)).backup.file).toBe(backup);
  expect(chooseBackup(paths, copy).backup).toEqual({ file: copy, at: lastWriteIn(paths.databaseFile) });
  expect(() => chooseBackup(paths, text)).toThrow('not a database');
  expect(() => chooseBackup(paths, other)).toThrow("is not a database of aipager's");
  expect(() => chooseBackup(paths, paths.home)).toThrow('There is no backup');
});

test('after a long pause the older backups stay until a new one is known to be sound', async () => {
  const { paths } = openFilled();
  fs.mkdirSync(backupFolder(paths));
  for (const hours of [50, 56, 62]) fs.writeFileSync(backupFile(paths, Date.now() - hours * HOUR_MS, 90), '');
  await expireBackups(paths, HISTORY);
  expect(listBackups(paths)).toHaveLength(3);
  const file = await makeBackup(paths, HISTORY);
  expect(listBackups(paths)).toMatchObject([{ file }]);
});

test('after the clock is set back, a new backup is kept and is the one that a restore uses', async () => {
  const { paths, sound } = openFilled();
  fs.mkdirSync(backupFolder(paths));
  for (const hours of [30, 36, 42, 48]) fs.writeFileSync(backupFile(paths, Date.now() + hours * HOUR_MS, 90), sound);
  const file = await makeBackup(paths, HISTORY);
  expect(chooseBackup(paths).backup.file).toBe(file);
});

test('what is saved of a removed file is the newest backup, also after the clock is set back', () => {
  const { paths, sound } = openFilled();
  fs.mkdirSync(backupFolder(paths));
  const earlier = backupFile(paths, Date.now() + HOUR_MS, 90);
  fs.writeFileSync(earlier, sound);
  const db = openStore(paths);
  onTestFinished(db.close);
  fs.rmSync(paths.databaseFile);
  rescueIfRemoved({ paths, db, settings: { get: () => ({ history: HISTORY }) }, log: console });
  expect(listBackups(paths)).toMatchObject([{}, { file: earlier }]);
});

test('a lower count deletes no backup until a new one is known to be sound, but 0 deletes all', async () => {
  const { paths } = openFilled();
  const [older, newer] = [await makeBackup(paths, HISTORY), await makeBackup(paths, HISTORY)];
  fs.truncateSync(newer, 5 * PAGE);
  await expireBackups(paths, { ...HISTORY, backups: 1 });
  expect(chooseBackup(paths).backup.file).toBe(older);
  const file = await makeBackup(paths, { ...HISTORY, backups: 1 });
  expect(listBackups(paths)).toMatchObject([{ file }]);
  await expireBackups(paths, { ...HISTORY, backups: 0 });
  expect(listBackups(paths)).toEqual([]);
});

test('rotation keeps the count, the newest while it has anything to give, and no history past its retention', async () => {
  const { paths } = openAccess();
  const now = Date.UTC(2030, 0, 1);
  const made = fc.uniqueArray(fc.tuple(fc.nat(80), fc.constantFrom(0, 0.5, 2, 90)), {
    selector: ([age]) => age,
    maxLength: 7,
  });
  const settings = fc.record({
    retention_days: fc.constantFrom(0, 2, 90),
    backups: fc.nat(4),
    backup_hours: fc.constant(6),
  });
  const check = fc.asyncProperty(made, settings, async (backups, history) => {
    fs.rmSync(backupFolder(paths), { recursive: true, force: true });
    fs.mkdirSync(backupFolder(paths));
    for (const [age, days] of backups) fs.writeFileSync(backupFile(paths, now - age * HOUR_MS, days), '');
    const before = listBackups(paths);
    expect(before).toHaveLength(backups.length);
    await rotateBackups(paths, history, now);
    const after = listBackups(paths);
    const days = history.retention_days;
    if (days === 0) return void expect(after).toEqual(before.slice(0, history.backups));
    expect(after.length).toBeLessThanOrEqual(history.backups);
    expect(after[0]).toEqual(history.backups > 0 && now - before[0]?.at <= days * 24 * HOUR_MS ? before[0] : undefined);
    for (const { at, retentionDays } of after.slice(1))
      expect(at - (retentionDays || Infinity) * 24 * HOUR_MS).toBeGreaterThanOrEqual(now - (days + 1) * 24 * HOUR_MS);
  });
  await fc.assert(check, { seed: 17, numRuns: 150 });
});

test('a damaged copy goes when its history has expired, a draft once it is abandoned, and nothing else', async () => {
  const { paths } = openAccess();
  fs.mkdirSync(backupFolder(paths));
  const ago = (hours: number) => Date.now() - hours * HOUR_MS;
  const kept = [
    damagedFile(paths, ago(47)),
    `${backupFile(paths, ago(0), 2)}.1.draft`,
    `${backupFolder(paths)}/mine.db`,
  ];
  const old = damagedFile(paths, ago(49));
  for (const file of [...kept, old, `${old}-wal`, `${backupFile(paths, ago(2), 2)}.1.draft`])
    fs.writeFileSync(file, '');
  await rotateBackups(paths, { ...HISTORY, retention_days: 2 });
  expect(fs.readdirSync(backupFolder(paths)).sort()).toEqual(kept.map((file) => path.basename(file)).sort());
});
