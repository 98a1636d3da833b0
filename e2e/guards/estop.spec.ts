import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from '../harness/app.ts';
import { bash, OWNER } from '../harness/world.ts';
import { makeBusy } from './busy.ts';

const sentToModel = (world) => JSON.stringify(world.model.requests.map(({ messages }) => messages));

test('the e-stop in the app ends commands, denies requests and holds messages, and work goes on after it', async ({
  world,
  openApp,
}) => {
  await world.configure({ security: { audit: { enabled: true } } });
  const busy = await world.session({ level: 'full' });
  const asking = await world.session();
  const running = await makeBusy(world, busy);
  world.model.script('Touch it', [bash('touch touched')]);
  await asking.send('Touch it');
  const card = await asking.request();
  const queued = await busy.send('Queued behind the build');

  const app = await openApp();
  await app.button('E-stop').click();
  await expect(app.button('Stop everything')).toBeVisible();
  await app.check('estop-engage');
  await app.button('Stop everything').click();
  await expect.poll(running).toBe(0);
  await expect.poll(async () => (await world.api().get(`/api/approvals/${card.id}`)).outcome?.result).toBe('denied');
  await world.telegram.waitFor(OWNER.id, /e-stop/i);
  expect((await world.cli('audit', 'ls')).stdout).toMatch(
    /estop\.engaged.*\n.*request\.denied +Bash: touch touched · .*e-stop/i,
  );
  await busy.event((event) => event.type === 'turn' && event.outcome === 'interrupted');
  expect((await busy.get()).hold).toContain('e-stop');

  // Claude Code reports the killed background shell as a prompt, which must not reach the model.
  await busy.event((event) => event.type === 'notice' && event.text.startsWith("Dev's e-stop stopped"));
  await busy.status('idle');

  // The desk is not held back, but nothing that it asks for runs.
  const desk = world.desk('session', (await asking.status('idle')).name);
  world.model.script('Read it at the desk', [{ tool: 'Read', input: { file_path: `${world.project}/README.md` } }]);
  await desk.shows('Touch it');
  await desk.submit('Read it at the desk');
  await asking.event((event) => event.tool === 'Read' && event.decision.layer === 'estop');
  expect((await busy.event((event) => event.messageId === queued.id)).state).toBe('queued');

  expect(sentToModel(world)).not.toContain('<task-id>');
  expect(await busy.events('turn')).toHaveLength(1);

  await app.button(/E-stop engaged by Dev/).click();
  await expect(app.button('Resume')).toBeVisible();
  await app.check('estop-resume');
  await app.button('Resume').click();
  await busy.turnOf(queued);
  expect(await busy.run('Go on', [bash('echo again')])).toMatchObject([{ text: 'again' }]);
  expect(world.model.prompts().join()).toContain('Build for');
  expect(sentToModel(world)).toContain('It did not finish or fail by itself');
  expect([running(), world.exists('touched')]).toEqual([0, false]);

  const audit = await openApp({ route: 'audit' });
  await expect(audit.button(/^Request denied.*touch touched.*e-stop.*Not by a person/i)).toBeVisible();
  await audit.check('audit-estop');
});

test('the e-stop over an idle session with a background shell and a subagent wakes nobody', async ({ world }) => {
  const session = await world.session({ level: 'full' });
  world.model.script('Watch the logs', [bash('touch watching; sleep 900'), bash('touch late')]);
  await session.run('Start both', [
    bash('sleep 901', { run_in_background: true }),
    { tool: 'Agent', input: { description: 'Watcher', prompt: 'Watch the logs', run_in_background: true } },
    'Both are running.',
  ]);
  await world.telegram.waitFor(OWNER.id, 'Both are running.');
  await expect.poll(() => world.exists('watching')).toBe(true);
  world.model.otherwise('Woken.');

  await world.cli('estop');
  const notices = async () => (await session.events('notice')).map(({ text }) => text).sort();
  await expect.poll(notices).toEqual([`Owner's e-stop stopped "Watcher".`, `Owner's e-stop stopped "sleep 901".`]);
  await session.status('idle');
  const { tasks } = await world.api().get(`/api/sessions/${session.id}/tasks`);
  expect(tasks.map(({ state }) => state)).toEqual(['stopped', 'stopped']);

  await world.cli('estop', 'resume');
  await session.run('Go on', ['Going on.']);
  await world.telegram.waitFor(OWNER.id, 'Going on.');
  expect(await session.events('turn')).toMatchObject([{ outcome: 'done' }, { outcome: 'done' }]);
  expect(JSON.stringify(world.telegram.messages())).not.toContain('Woken.');
  expect(world.exists('late')).toBe(false);
});

test('during the e-stop the Terminal tab takes no keys, and /new says that its message waits', async ({
  world,
  openApp,
}) => {
  const session = await world.session();
  const app = await openApp({ route: `session/${session.id}/terminal` });
  await world.cli('estop');
  for (const input of [{ text: '!touch bang' }, { key: 'enter' }])
    expect(await world.api().call('POST', `/api/sessions/${session.id}/terminal`, input)).toMatchObject({
      status: 409,
      body: { error: { message: expect.stringContaining('aipager estop resume') } },
    });
  await expect(app.page.getByText('so the terminal takes no keys').first()).toBeVisible();
  await expect(app.button('Esc')).toBeDisabled();
  await app.check('estop-terminal');

  world.telegram.user(OWNER).send('/new shop do it');
  await world.telegram.waitFor(OWNER.id, /Started.*Messages wait until it is lifted/s);
  await world.cli('estop', 'resume');
  await expect(app.button('Esc')).toBeEnabled();
  expect(world.exists('bang')).toBe(false);
});

test('a scheduled prompt does not reach the model during the e-stop', async ({ world }) => {
  test.slow();
  const session = await world.session({ level: 'full' });
  const input = { cron: '* * * * *', prompt: 'Tick tock', recurring: true };
  await session.run('Schedule it', [{ tool: 'CronCreate', input }, 'Scheduled.']);
  await world.cli('estop');
  const asked = world.model.prompts().filter((prompt) => prompt.includes('Tick tock'));
  await expect
    .poll(() => session.events('notice'), { timeout: 100_000 })
    .toMatchObject([{ text: expect.stringContaining('scheduled prompt was dropped') }]);
  await session.status('idle');
  expect(world.model.prompts().filter((prompt) => prompt.includes('Tick tock'))).toEqual(asked);

  await world.cli('estop', 'resume');
  await session.run('Go on');
  expect(sentToModel(world)).toContain('during an emergency stop were dropped');
});

test('a killed shell wakes nobody after a resume at once, or after a stop that no daemon saw', async ({ world }) => {
  const session = await world.session({ level: 'full' });
  const stopped = (text) => session.event((event) => event.type === 'notice' && event.text.endsWith(text));
  await session.run('Start one', [bash('sleep 901', { run_in_background: true })]);
  await world.api().post('/api/estop');
  await world.api().post('/api/estop/resume');
  await stopped('e-stop stopped "sleep 901".');

  await session.run('Start another', [bash('sleep 902', { run_in_background: true })]);
  const refusals = () =>
    String(spawnSync('grep', ['-rh', 'does not wake Claude', `${world.home}/.claude/projects`]).stdout);
  const before = refusals();
  await world.stop();
  await world.cli('estop');
  await expect.poll(refusals).not.toBe(before);
  await world.cli('estop', 'resume');
  await world.start();
  await stopped('The e-stop stopped "sleep 902".');
  await session.run('Go on');
  expect(await session.events('turn')).toHaveLength(3);
  expect(sentToModel(world)).not.toContain('<task-id>');
});

test('with no daemon, no sandbox and a broken config, aipager estop still ends every command', async ({ world }) => {
  await world.configure({ security: { sandbox: { mode: 'off' } } });
  const session = await world.session({ level: 'full' });
  const running = await makeBusy(world, session);
  await world.kill();
  const config = fs.readFileSync(world.paths.configFile);
  fs.writeFileSync(world.paths.configFile, 'security: [');

  const stopped = await world.cli('estop');
  expect(stopped).toMatchObject({ code: 0, stdout: expect.stringContaining('1 session was stopped') });
  expect(stopped.stdout).toMatch(/Fix this before you resume: .*config\.yaml/);
  await expect.poll(running).toBe(0);

  const transcripts = path.join(world.home, '.claude/projects');
  await expect.poll(() => spawnSync('grep', ['-rq', 'does not wake Claude', transcripts]).status).toBe(0);
  expect(sentToModel(world)).not.toContain('<task-id>');

  fs.writeFileSync(world.paths.configFile, config);
  await world.start();
  expect(await world.api().get('/api/estop')).toMatchObject({ engaged: true, by: 'Owner' });
  const message = await session.send('After the restart');
  await session.wait('the hold', async () => (await session.get()).hold?.includes('e-stop'));
  expect((await world.cli('estop', 'resume')).code).toBe(0);
  await session.turnOf(message);
});

test('/estop in the chat stops, and state that cannot be read counts as engaged until the owner resumes', async ({
  world,
}) => {
  const session = await world.session({ level: 'full' });
  const running = await makeBusy(world, session);
  world.telegram.user(OWNER).send('/estop');
  await expect.poll(running).toBe(0);

  fs.writeFileSync(path.join(world.paths.stateDir, 'estop.json'), '{"engaged": fal');
  const message = await session.send('Held by the broken file');
  expect((await world.cli('estop', 'status')).stdout).toContain('cannot be read, which counts as engaged');
  expect((await session.get()).hold).toContain('e-stop');
  await world.cli('estop', 'resume');
  await session.turnOf(message);
  expect(JSON.parse((await world.cli('estop', 'status', '--json')).stdout)).toEqual({ engaged: false });
});

test('a session whose host hangs is killed whole, and its conversation can be resumed', async ({ world }) => {
  const session = await world.session({ level: 'full' });
  await session.run('Remember this');
  const running = await makeBusy(world, session);
  const processes = String(execFileSync('ps', ['-Aww', '-o', 'ppid=,args='])).split('\n');
  const host = Number.parseInt(
    processes.find((line) => line.includes(`--settings=${world.paths.stateDir}`)),
    10,
  );
  expect(host).toBeGreaterThan(1);
  process.kill(host, 'SIGSTOP');
  await world.cli('estop').finally(() => process.kill(host, 'SIGCONT'));
  await expect.poll(running).toBe(0);
  await session.status('ended');

  await world.cli('estop', 'resume');
  await world.api().post(`/api/sessions/${session.id}/restart`);
  await session.run('Go on');
  expect(world.model.prompts().join()).toContain('Remember this');
});
