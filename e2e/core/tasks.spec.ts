import { bash, expect, OWNER, test } from '../harness/world.ts';

const agent = (prompt: string) => ({
  tool: 'Agent',
  input: { description: prompt, prompt, subagent_type: 'general-purpose' },
});
const background = (command: string) => bash(command, { run_in_background: true });
const untilFile = (name: string) => `until test -e ${name}; do sleep 0.05; done`;
const tasksOf = (world, session) => async () => (await world.api().get(`/api/sessions/${session.id}/tasks`)).tasks;

test('a subagent shows as work until its report is in, and a task that fails or is killed has no tick', async ({
  world,
}) => {
  const session = await world.session({ level: 'full' });
  world.model.script('Look around', [bash(untilFile('go')), 'I found **three** things.']);
  world.model.script('Break down', [{ error: 400 }]);
  await session.run('Delegate', [agent('Look around'), 'Under way.']);
  const row = (summary: string) => async () => (await session.events('tool')).find((one) => one.summary === summary);
  await expect
    .poll(tasksOf(world, session))
    .toMatchObject([{ kind: 'subagent', title: 'Look around', state: 'running', output: `Bash ${untilFile('go')}` }]);
  expect(await row('Look around')()).toMatchObject({ state: 'running' });
  expect(await session.get()).toMatchObject({ status: 'working', turn: null, tasks: { subagents: 1, shells: 0 } });

  world.write('go', '');
  await expect.poll(row('Look around')).toMatchObject({ state: 'done', output: 'I found **three** things.' });
  await session.status('idle');

  await session.run('Fail', [agent('Break down'), background('echo oops; exit 3'), 'Under way.']);
  await expect.poll(row('Break down')).toMatchObject({ state: 'failed', output: expect.stringContaining('400') });
  await expect
    .poll(row('echo oops; exit 3'))
    .toMatchObject({ state: 'failed', output: expect.stringContaining('oops') });

  const stopIt = ({ results }) => ({ tool: 'TaskStop', input: { task_id: /ID: (\w+)/.exec(results[0].text)[1] } });
  await session.run('Kill', [background('sleep 600'), stopIt]);
  expect(await row('sleep 600')()).toMatchObject({ state: 'interrupted' });
  expect((await session.status('idle')).tasks).toEqual({ subagents: 0, shells: 0 });
});

test('Stop ends subagents in the same command, Claude does not take their work up, and a server runs on', async ({
  world,
}) => {
  const session = await world.session({ level: 'full', name: 'shop' });
  const serve = `node -e "require('http').createServer().listen(4173, () => console.log('Ready'))"`;
  world.model.script('Do the errand', [bash(`echo >> began; ${untilFile('go')}; touch late`), bash('touch next')]);
  world.model.script('<task-notification>', [bash('touch taken-up')]);
  await session.run('Delegate', [background(serve), agent('Do the errand'), agent('Do the errand'), 'Under way.']);
  await session.wait('both errands', () => world.exists('began') && world.read('began').length === 2);

  const owner = world.telegram.user(OWNER);
  owner.send('/stop');
  await owner.waitFor('Stopped 2 subagents in shop. Still running in the background: 1 shell.');
  await session.event(({ summary, state }) => summary === 'touch taken-up' && state === 'denied');
  await session.status('idle');
  world.write('go', '');
  await expect.poll(tasksOf(world, session)).toMatchObject([
    { kind: 'shell', title: serve, state: 'running', ports: [4173], output: expect.stringContaining('Ready') },
    { kind: 'subagent', state: 'stopped', stoppedBy: OWNER.name },
    { kind: 'subagent', state: 'stopped' },
  ]);
  // A subagent's own request is the latest until its end has woken Claude.
  await expect.poll(() => JSON.stringify(world.model.lastRequest())).toContain('Dev stopped \\"Do the errand\\"');

  const [server] = await tasksOf(world, session)();
  await world.api().post(`/api/sessions/${session.id}/tasks/${server.id}/stop`);
  await session.event(({ taskId, state }) => taskId === server.id && state === 'interrupted');
  await session.run('Go on', [bash('touch afterwards')]);
  expect(['late', 'next', 'taken-up', 'afterwards'].filter(world.exists)).toEqual(['afterwards']);
});

test('Stop holds when it comes during the user’s own hook for a task’s news, which Claude Code submits again', async ({
  world,
}) => {
  const command = 'if grep -q task-notification && ! test -e begun; then touch begun; sleep 600; fi';
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] };
  world.write(`${world.home}/.claude/settings.json`, JSON.stringify({ hooks }));
  world.model.script('<task-notification>', [bash('touch taken-up')]);
  const session = await world.session({ level: 'full' });
  await session.run('Serve', [background(untilFile('end'))]);
  world.write('end', '');
  await session.event(({ type }) => type === 'notice');
  await session.wait('the hook', () => world.exists('begun'));

  await world.api().post(`/api/sessions/${session.id}/stop`);
  await session.event(({ summary, state }) => summary === 'touch taken-up' && state === 'denied');
  expect((await session.events('turn'))[1]).toMatchObject({ outcome: 'interrupted' });
  await session.run('Go on', [bash('touch afterwards')]);
  expect(['taken-up', 'afterwards'].filter(world.exists)).toEqual(['afterwards']);
});

test("one subagent's Stop takes its request away and spares the other, also after a restart of the daemon", async ({
  world,
}) => {
  await world.configure({ permissions: { ask: ['Bash(touch asked)'] } });
  const session = await world.session({ level: 'full' });
  world.model.script('Ask first', [bash('touch asked'), bash('touch next')]);
  world.model.script('Wait quietly', [bash(`${untilFile('go')}; touch spared`), 'Waited.']);
  await session.run('Delegate', [agent('Ask first'), agent('Wait quietly'), 'Under way.']);
  await session.request();
  await world.stop();
  await world.start();

  const asking = (await tasksOf(world, session)()).find(({ title }) => title === 'Ask first');
  await world.api().post(`/api/sessions/${session.id}/tasks/${asking.id}/stop`);
  await expect
    .poll(tasksOf(world, session))
    .toMatchObject([{ title: 'Wait quietly', state: 'running' }, { state: 'stopped' }]);
  expect(await session.requests()).toEqual([]);
  world.write('go', '');
  await session.event(({ summary, state }) => summary === 'Wait quietly' && state === 'done');
  expect(['asked', 'next', 'spared'].filter(world.exists)).toEqual(['spared']);
});
