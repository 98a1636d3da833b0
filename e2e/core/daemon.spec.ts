import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { apiClient } from '../harness/api.ts';
import { startNowhere } from '../harness/machine.ts';
import { expect, test } from '../harness/world.ts';

const oneSentenceWith = (text: string) => ({
  code: 1,
  stderr: expect.stringMatching(new RegExp(`^[^\\n]*${text}[^\\n]*\\n$`)),
});

test('with no bot, start prints a link that does the job, also under a very long home', async ({ world }) => {
  const config = fs.readFileSync(world.paths.configFile);
  world.env.AIPAGER_HOME = path.join(world.root, 'a long folder name'.repeat(8));
  world.write(world.paths.configFile, config);
  await world.start();
  const link = new URL(/http\S+/.exec(world.daemon().printed)[0]);
  const api = apiClient(
    () => link.origin,
    () => new URLSearchParams(link.hash.slice(1)).get('tgWebAppData'),
  );
  const { id } = await api.post('/api/sessions', { name: 'shop', cwd: '~/shop', prompt: 'Hello' });
  await expect.poll(async () => (await api.get(`/api/sessions/${id}/events`)).events.at(-1).type).toBe('turn');

  expect((await world.api().call('GET', '/api/sessions')).status).toBe(401);
  expect(world.telegram.calls).toEqual([]);
  const modeOf = (file) => (fs.statSync(file).mode & 0o777).toString(8);
  const { stateDir, runDir, databaseFile, logFile, controlSocket } = world.paths;
  expect([stateDir, runDir, databaseFile, logFile, controlSocket].map(modeOf)).toEqual([
    '700',
    '700',
    '600',
    '600',
    '600',
  ]);
  expect(
    world
      .log()
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).msg),
  ).toContain('started');
});

test('there is one daemon per home, on loopback alone, with no control routes on its port', async ({ world }) => {
  expect(await world.cli('status', '--json')).toMatchObject({ code: 1, stdout: '{"running":false}\n' });
  expect(await world.cli('start', '--background')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(world.appUrl),
  });
  expect(await world.cli('start')).toMatchObject(oneSentenceWith('already running'));
  expect(JSON.parse((await world.cli('status', '--json')).stdout)).toMatchObject({
    running: true,
    port: world.port,
    sessions: [],
  });

  for (const route of ['/control/link', '/control/stop', '/hook'])
    expect((await world.api().call('POST', route)).status).toBe(404);
  expect(await (await fetch(`${world.appUrl}/healthz`)).json()).toEqual({ ok: true });
  const reached = await new Promise((resolve) =>
    net
      .connect(world.port, '127.0.0.2')
      .on('connect', () => resolve(true))
      .on('error', () => resolve(false)),
  );
  expect(reached).toBe(false);

  expect(await world.cli('stop')).toMatchObject({ code: 0 });
  expect(await world.cli('approve')).toMatchObject(oneSentenceWith('aipager start'));
  expect((await world.cli('status', '--wrong')).code).toBe(2);
});

test('a busy port and a broken config each get one sentence, and a broken edit keeps the last good settings', async ({
  world,
}) => {
  const other = await startNowhere();
  await world.configure({ miniapp: { port: other.port } });
  expect(await world.cli('start')).toMatchObject(oneSentenceWith(`Port ${other.port} is in use.*--port`));
  other.close();

  await world.configure({ miniapp: { port: world.port }, autonomy: { level: 'read_only' } });
  await world.start();
  const { frame } = await world.api().live();
  await frame(({ type }) => type === 'hello');
  world.write(world.paths.configFile, 'version: 1\nautonomy:\n  levle: full\n');
  expect((await frame(({ problems }) => problems?.length > 0)).problems[0]).toMatch(/line 3.*level/);
  expect((await world.api().get('/api/me')).defaults.level).toBe('read_only');
  expect((await world.cli('status')).stdout).toContain('line 3');
  await world.stop();
  expect(await world.cli('start', '--background')).toMatchObject(oneSentenceWith('line 3'));
});

test('a session that cannot start is refused with the fix, and leaves nothing behind', async ({ world }) => {
  await world.start();
  const api = world.api();
  async function refusal(body) {
    const reply = await api.call('POST', '/api/sessions', { name: 'shop', cwd: world.project, ...body });
    return `${reply.status} ${reply.body.error.message}`;
  }
  expect(await refusal({ cwd: `${world.home}/nowhere` })).toMatch(/^400 There is no folder .*nowhere\. Create it/);
  expect(await refusal({ cwd: 'shop' })).toMatch(/^400 .*full path/);
  expect(await refusal({ name: ' ' })).toMatch(/^400 name: Give the session a name/);
  expect(await refusal({ model: '--bare' })).toMatch(/^400 model:/);

  await world.configure({ claude: { path: `${world.home}/missing` } });
  expect(await refusal({})).toMatch(/^503 Claude Code .* was not found\. Install it/);
  const old = world.write(`${world.home}/old`, '#!/bin/sh\necho 2.1.100\n');
  fs.chmodSync(old, 0o755);
  await world.configure({ claude: { path: old } });
  expect(await refusal({})).toMatch(/^503 .*too old.*claude update/);
  await world.configure({ claude: { path: 'claude' } });
  expect(await world.cli('session', 'shop', { env: { PATH: world.bin } })).toMatchObject(
    oneSentenceWith('Install curl'),
  );
  expect(await api.get('/api/sessions')).toEqual({ sessions: [] });

  const both = await Promise.all(
    ['shop', 'Shop'].map((name) => api.call('POST', '/api/sessions', { name, cwd: world.project })),
  );
  expect(both.map(({ status }) => status).sort()).toEqual([200, 409]);
  const broken = await fetch(`${world.appUrl}/api/sessions`, {
    method: 'POST',
    headers: { authorization: `tma ${world.initData()}`, 'content-type': 'application/json' },
    body: '{"name":',
  });
  expect([broken.status, (await broken.json()).error.code]).toEqual([400, 'bad_input']);
});

test('a socket that comes back is given the events that it missed', async ({ world }) => {
  const session = await world.session();
  const first = await world.api().live();
  const { rev } = await first.frame(({ type }) => type === 'hello');
  first.socket.terminate();
  await session.run('While away', ['Missed me?']);
  // A reply is stored again for each witness, and the stream and the transcript can come after the turn's end.
  await session.event(({ witnesses }) => witnesses?.length === 3);

  const { missed } = await (await world.api().live({ after: rev })).frame(({ type }) => type === 'hello');
  expect(missed).toEqual(expect.arrayContaining(await session.events()));
  expect(missed).toHaveLength(3);
});

test('a daemon that was started from inside a session does not end with it', async ({ world }) => {
  const session = await world.session({ name: 'shop' });
  await world.stop();
  await world.cli('start', '--background', { env: { AIPAGER_SESSION: session.id } });
  expect(await world.cli('session', 'kill', 'shop')).toMatchObject({ code: 0 });
  expect(await session.get()).toMatchObject({ status: 'ended' });
});

test("the daemon's young heap stays small, however much garbage it has made", async ({ world }) => {
  const report = path.join(world.root, 'heap.json');
  const probe = world.write(
    path.join(world.root, 'probe.cjs'),
    `process.on('exit', () => require('fs').writeFileSync('${report}', JSON.stringify(require('v8').getHeapSpaceStatistics())));`,
  );
  await world.start(['sh', '-c', 'node=$1; shift; exec "$node" --require "$0" "$@"', probe]);
  for (let request = 0; request < 20; request++) await world.api().get('/api/sessions');
  await world.stop();

  const young = JSON.parse(fs.readFileSync(report, 'utf8')).find((space) => space.space_name === 'new_space');
  expect(young.space_size).toBeLessThanOrEqual(8 * 2 ** 20);
});
