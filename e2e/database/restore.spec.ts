import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { orNull } from '../../server/contract/errors.ts';
import { storePast } from '../app/past.ts';
import { dataOf, test } from '../bot/chat.ts';
import { bash, expect, OWNER, until, type World } from '../harness/world.ts';

import { cutShort } from './damage.ts';

const backups = async (world: World) => JSON.parse((await world.cli('backup', 'ls', '--json')).stdout).backups;
const REMEDY = /aipager\.db is .*`aipager restore`/;

/** Damages the file of a stopped daemon, and returns what it now holds. */
function damage(world: World, change: (bytes: Buffer) => Buffer): Buffer {
  const file = world.paths.databaseFile;
  const sqlite = new DatabaseSync(file);
  sqlite.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  sqlite.close();
  const damaged = change(fs.readFileSync(file));
  fs.writeFileSync(file, damaged);
  return damaged;
}

test('a restore takes up running sessions, older and newer than the backup, and repeats and re-admits nothing', async ({
  world,
  owner,
}) => {
  await world.configure({ security: { audit: { enabled: true } }, notifications: { hold_seconds: 0 } });
  world.model.script('Count once', [bash('echo one >> count'), 'Counted.']);
  world.model.script('Write it', [
    { tool: 'Write', input: { file_path: `${world.project}/note.txt`, content: 'new\n' } },
    'Written.',
  ]);
  const api = world.api();
  const old = await world.session({ name: 'old', prompt: 'Count once' });
  const card = await old.request();
  const queued = await old.send('Queued zebra');
  await api.post('/api/invitations', { role: 'developer' });
  await api.post('/api/devices', { key: randomUUID(), name: 'Phone' });
  expect((await world.cli('backup', 'create')).code).toBe(0);

  await old.allow(card);
  await old.turnOf(queued);
  await old.run('Lost giraffe');
  await until('the index', async () => (await api.get('/api/search?q=giraffe')).hits.length > 0);
  const young = await world.session({ name: 'young', prompt: 'Write it' });
  const oldCard = await owner.waitFor('note.txt');
  const oldButton = dataOf(oldCard, 'Allow');
  const { rev } = await (await api.live()).frame(({ type }) => type === 'hello');
  await world.kill();
  const damaged = damage(world, (bytes) => bytes.subarray(0, bytes.length / 2));

  owner.send('/new shop Not confirmed');
  await expect(world.start()).rejects.toThrow(REMEDY);
  expect((await world.cli('status')).stdout).toMatch(REMEDY);
  const doctor = (await world.cli('doctor')).stdout;
  expect(doctor).toMatch(new RegExp(`✗ Database .*${REMEDY.source}`));
  expect(doctor).not.toContain('aipager start');
  const sent = world.telegram.messages(OWNER.id).length;
  const restored = await world.cli('restore');
  expect(restored).toMatchObject({ code: 0, stdout: expect.stringContaining('old, young') });
  expect(fs.readFileSync(/kept as (.*)\./.exec(restored.stdout)[1])).toEqual(damaged);
  await world.start();

  expect(await (await api.live({ after: rev })).frame(({ type }) => type === 'hello')).toMatchObject({ missed: null });
  expect([(await api.get('/api/devices')).devices, (await api.get('/api/people')).invitations]).toEqual([[], []]);
  expect(await old.status('idle')).toMatchObject({ queued: 0 });
  expect(await old.events()).toMatchObject([
    { text: 'Count once' },
    { type: 'tool', state: 'unknown' },
    { text: 'Queued zebra', state: 'failed' },
    { text: expect.stringMatching(/this timeline lacks .* still queued is lost/) },
  ]);
  expect((await api.get('/api/search?q=giraffe')).hits.filter(({ position }) => position)).toEqual([]);

  // The request that still waits is asked again, and a button from before cannot allow what it may not have shown.
  const again = await young.request();
  expect(await owner.press(oldCard, oldButton)).toContain('asked again after a restore');
  await young.allow(again);
  await owner.waitFor('Written.');
  expect(await young.events('tool')).toMatchObject([{ tool: 'Write', state: 'done' }]);
  await owner.waitFor('sent before aipager was restored');
  await old.run('Go on');
  expect([world.read('count'), world.read('note.txt')]).toEqual(['one\n', 'new\n']);
  expect(world.model.prompts()).toEqual(['Count once', 'Queued zebra', 'Lost giraffe', 'Go on']);
  expect(
    world.telegram
      .messages(OWNER.id)
      .slice(sent)
      .filter(({ text }) => /Counted|>> count/.test(text)),
  ).toEqual([]);
  expect((await world.cli('audit', 'verify')).code).toBe(0);
  expect((await world.cli('audit', 'ls')).stdout).toContain('database.restored');
  const ofYoung = JSON.parse((await world.cli('audit', 'ls', '--session', 'Young', '--json')).stdout).entries;
  expect(new Set(ofYoung.map(({ sessionId }) => sessionId))).toEqual(new Set([young.id]));
  const byWord = JSON.parse((await world.cli('audit', 'ls', 'young', '--json')).stdout).entries;
  expect(byWord).toEqual(expect.arrayContaining(ofYoung));
  expect((await api.get('/api/audit?q=YOUNG')).entries.reverse()).toEqual(byWord);
  expect(world.log()).not.toContain('"level":50');
});

test('with the file removed, sessions are taken up at once if there is no backup, and by a restore if there is', async ({
  world,
}) => {
  await world.configure({ permissions: { allow: ['Bash(echo *)'], deny: ['Bash(touch *)'] }, history: { backups: 0 } });
  const session = await world.session({ name: 'shop' });
  const remove = async () => {
    await world.kill();
    fs.rmSync(world.paths.databaseFile);
  };
  await remove();
  await world.start();
  expect(await session.status('idle')).toMatchObject({ name: 'shop', sandbox: { state: 'on' }, stale: null });
  const results = await session.run('Try both', [bash('echo fine'), bash('touch through')]);
  expect(results).toMatchObject([{ text: 'fine' }, { isError: true }]);

  await world.configure({ history: { backups: 1 } });
  await world.cli('backup', 'create');
  expect(await world.cli('restore')).toMatchObject({ code: 1, stderr: expect.stringContaining('--force') });
  await remove();
  await expect(world.start()).rejects.toThrow(REMEDY);
  expect((await world.cli('estop')).stdout).toMatch(/E-stop engaged.*aipager restore/s);
  expect((await world.cli('restore')).code).toBe(0);
  expect((await world.cli('estop', 'resume')).stdout).toContain('Resumed');
  await world.start();
  await session.run('Still there');
  expect(await session.events('message')).toMatchObject([{ text: 'Try both' }, { text: 'Still there' }]);

  // SQLite itself finds nothing wrong with a column under another name.
  await world.stop();
  damage(world, (bytes) => Buffer.from(bytes.toString('latin1').replaceAll('host_seq', 'hostXseq'), 'latin1'));
  await expect(world.start()).rejects.toThrow(REMEDY);
});

test('the daemon rotates backups and follows a shorter retention, and damage under it shows and is mended', async ({
  world,
}) => {
  const expired = { id: 'expired', turns: 1, name: 'Ancient', updatedAt: Date.now() - 10 * 24 * 3_600_000 };
  storePast(world, [expired, { id: 'past', turns: 300 }]);
  await world.configure({ history: { backups: 2, backup_hours: 0.0002 } });
  await world.start();
  const [first] = await until('a backup', async () => (await backups(world)).length > 0 && backups(world));
  const holding = async () =>
    (await backups(world)).map(({ file }) => orNull(() => fs.readFileSync(file, 'latin1').includes('Ancient')));
  await until('the first to be rotated out', () => !fs.existsSync(first.file));
  await expect.poll(holding).toEqual([true, true]);
  await world.configure({ history: { retention_days: 5 } });
  await expect.poll(holding).toEqual([false, false]);
  await world.stop();

  damage(world, (bytes) => bytes.fill(0, bytes.length - 40 * 4096, bytes.length - 20 * 4096));
  await world.start();
  await expect.poll(async () => (await world.cli('status')).stdout).toMatch(REMEDY);
  await expect(world.handle('past').events()).rejects.toThrow(REMEDY);
  expect((await world.cli('restore')).stdout).toContain('aipager is running again');
  expect(await world.handle('past').events('turn')).toHaveLength(300);
  expect(JSON.parse((await world.cli('status', '--json')).stdout).problems).toEqual([]);
});

test('a file that is removed or cut short under the daemon shows in an open app, and one restore mends each', async ({
  world,
}) => {
  const session = await world.session({ name: 'shop' });
  await world.cli('backup', 'create');
  const warned = (live) => live.frame(({ problems }) => problems?.some((problem) => REMEDY.test(problem)));
  const restarted = { code: 0, stdout: expect.stringContaining('aipager is running again') };

  // What the daemon saves as it stops is used even where no other backup could be.
  fs.truncateSync((await backups(world))[0].file, 5000);
  const before = await world.api().live();
  for (const suffix of ['', '-wal', '-shm']) fs.rmSync(world.paths.databaseFile + suffix);
  await session.run('After the removal');
  await warned(before);
  expect(await world.cli('restore')).toMatchObject(restarted);
  expect(await session.events('message')).toMatchObject([{ text: 'After the removal' }]);

  const after = await world.api().live();
  await after.frame(({ type }) => type === 'hello');
  cutShort(world);
  expect(await world.cli('status')).toMatchObject({ code: 0, stdout: expect.stringMatching(REMEDY) });
  await warned(after);
  await warned(await world.api().live());
  expect((await world.cli('doctor')).stdout).not.toMatch(/not running|Another program/);
  expect(await world.cli('restore')).toMatchObject(restarted);
  await session.run('Still there');
});

test('a backup that is copied into place by hand is noticed, and any copy can be restored by its path', async ({
  world,
}) => {
  const api = world.api();
  const session = await world.session({ name: 'shop', level: 'full' });
  await api.post('/api/devices', { key: randomUUID(), name: 'Lost phone' });
  await session.run('Write one', [bash('echo one > one.txt')]);
  const backUp = async () => (await world.cli('backup', 'create')) && 'Backed up.';
  await session.run('Back up meanwhile', [backUp]);
  const [{ file }] = await backups(world);
  await world.cli('devices', 'revoke', (await api.get('/api/devices')).devices[0].id);
  await session.run('Later');
  await world.stop();
  const latest = world.write(`${world.home}/latest.db`, fs.readFileSync(world.paths.databaseFile));
  fs.copyFileSync(file, world.paths.databaseFile);
  fs.truncateSync(file, 5000);

  await expect(world.start()).rejects.toThrow(/older than it was.*`aipager restore`/);
  expect((await world.cli('devices', 'ls')).stderr).toMatch(REMEDY);
  expect(await world.cli('restore')).toMatchObject({ code: 0, stdout: expect.stringContaining('Revoked all') });
  await world.start();
  expect((await world.cli('doctor')).stdout).toContain('its newest backup is not');
  expect((await api.get('/api/devices')).devices).toEqual([]);
  expect(await session.events('message')).toMatchObject([{ text: 'Write one' }, { text: 'Back up meanwhile' }]);
  await api.post(`/api/sessions/${session.id}/reverts`, {});
  expect(world.exists('one.txt')).toBe(false);

  expect((await world.cli('restore', latest, '--force')).stdout).toContain('aipager is running again');
  expect((await session.events('message')).at(-1)).toMatchObject({ text: 'Later' });
  await session.run('Still there');
});
