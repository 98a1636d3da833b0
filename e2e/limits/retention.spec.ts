import fs from 'node:fs';
import path from 'node:path';
import { LIMITS } from '../../server/contract/limits.ts';
import { hostPathsOf } from '../../server/host/paths.ts';
import { openDatabase } from '../../server/store/database.ts';
import { CountRow } from '../../server/store/json.ts';
import { bash, expect, test, until } from '../harness/world.ts';

const DAY_MS = 24 * 60 * 60_000;

test('history past the retention setting is deleted, and what is recent or still waits is kept', async ({ world }) => {
  await world.configure({ history: { retention_days: 0 } });
  const api = world.api();
  const ended = await world.session();
  await ended.run('Long ago');
  await api.post(`/api/sessions/${ended.id}/attachments?name=old.txt`, Buffer.from('old'));
  await api.delete(`/api/sessions/${ended.id}`);
  const live = await world.session();
  await live.run('Also long ago');
  world.model.script('Make the file', [bash('touch made.txt')]);
  await live.send('Make the file');
  const request = await live.request();
  const queued = await live.send('Still to be sent');

  await world.stop();
  const db = openDatabase(world.paths.databaseFile);
  for (const table of ['events', 'messages', 'calls', 'approvals'])
    db.run(`UPDATE ${table} SET at = at - ?`, 40 * DAY_MS);
  db.run("UPDATE sessions SET body = json_set(body, '$.updatedAt', ?)", Date.now() - 40 * DAY_MS);
  await world.start();
  await live.send('Recent');
  const texts = async () => (await live.events('message')).map(({ text }) => text);

  for (const retention_days of [0, 41]) {
    await world.configure({ history: { retention_days } });
    expect(await ended.events('message')).toHaveLength(1);
    expect(await texts()).toHaveLength(4);
  }

  await world.configure({ history: { retention_days: 39 } });
  await expect.poll(async () => (await api.get('/api/sessions')).sessions).toMatchObject([{ id: live.id }]);
  expect(await texts()).toEqual(['Still to be sent', 'Recent']);
  for (const folder of [path.join(world.paths.attachmentsDir, ended.id), hostPathsOf(world.paths, ended.id).folder])
    await expect.poll(() => fs.readdirSync(path.dirname(folder)).join(), folder).not.toContain(ended.id);
  for (const table of ['events', 'messages', 'authorships', 'baselines', 'turn_snapshots']) {
    const sql = `SELECT count(*) AS count FROM ${table} WHERE session_id = ?`;
    await until(`${table} to be emptied`, () => db.get(CountRow, sql, ended.id) === 0);
  }
  db.close();

  await live.allow(request);
  await live.turnOf(queued);
  expect(await live.events('tool')).toMatchObject([{ summary: 'touch made.txt', state: 'done' }]);
});

test('a log that has reached its limit is set aside, in place of the one before', async ({ world }) => {
  const { logFile } = world.paths;
  world.write(`${logFile}.1`, 'the oldest\n');
  world.write(logFile, '\n'.repeat(LIMITS.logBytes + 1));
  await world.start();

  expect(fs.statSync(`${logFile}.1`).size).toBe(LIMITS.logBytes + 1);
  expect(world.log()).toMatch(/^\{.*"started"/s);
});
