import fs from 'node:fs';
import { bash, expect, OWNER, test, until, type World } from '../harness/world.ts';
import { atDesk } from './answering.ts';
import { hostAndClaude, liftFileSizeLimit, limitFileSize, signal } from './processes.ts';
import { fillDisk, withSmallDisk } from './small-disk.ts';

// The short run seldom hits these moments, so they are staged.

const allowAtDesk = (world: World, id: string) =>
  until('the command to run', async () => {
    await atDesk(world, id, (screen) => (screen.includes('Do you want to proceed') ? '\r' : undefined));
    return world.exists('made.txt');
  });

test('a Yes at the desk is recorded even if the host and the daemon are both killed', async ({ world }) => {
  world.model.script('Make the file', [bash('touch made.txt && sleep 600')]);
  const session = await world.session();
  await session.send('Make the file');
  const request = await session.request();
  await world.kill();

  await allowAtDesk(world, session.id);
  signal(hostAndClaude(session.id).host, 'SIGKILL');
  await world.start();

  await session.status('ended');
  const { outcome } = await world.api().get(`/api/approvals/${request.id}`);
  expect(outcome).toMatchObject({ result: 'allowed', by: { via: 'desk' } });
  expect(await session.events('tool')).toMatchObject([{ state: 'interrupted' }]);
});

test('a Yes at the desk is recorded even if the disk is full and the host is killed before the screen shows it', async ({
  world,
}) => {
  const folder = `${world.paths.stateDir}/sessions`;
  fs.mkdirSync(folder, { recursive: true });
  await world.start(withSmallDisk(folder, 2));
  world.model.script('Make the file', [bash('touch made.txt && sleep 600')]);
  const session = await world.session();
  await session.send('Make the file');
  const request = await session.request();
  const { host } = hostAndClaude(session.id);
  fillDisk(`/proc/${host}/root${folder}`);

  const watcher = fs.watch(world.project, (_, name) => name === 'made.txt' && signal(host, 'SIGKILL'));
  await allowAtDesk(world, session.id).finally(() => watcher.close());
  signal(host, 'SIGKILL');

  await session.status('ended');
  const { outcome } = await world.api().get(`/api/approvals/${request.id}`);
  expect(outcome).toMatchObject({ result: 'allowed', by: { via: 'desk' } });
});

test('a key in one dialog is no answer to a subagent’s request when Claude then dies', async ({ world }) => {
  const errand = { description: 'Run an errand', prompt: 'The errand', subagent_type: 'general-purpose' };
  world.model.script('The errand', [bash('touch errand.txt')]);
  world.model.script('Delegate', [{ tool: 'Agent', input: errand }, bash('touch made.txt && sleep 600')]);
  const session = await world.session();
  await session.send('Delegate');
  const hidden = await session.request(({ agent }) => agent);

  await allowAtDesk(world, session.id);
  signal(hostAndClaude(session.id).claude, 'SIGKILL');

  await session.status('ended');
  const { outcome } = await world.api().get(`/api/approvals/${hidden.id}`);
  expect(outcome).toMatchObject({ result: 'withdrawn', by: null });
});

test('a message that a task’s notification overtakes waits for that turn, and does not hold it up', async ({
  world,
}) => {
  const waitFor = (file: string) => `until test -e ${file}; do sleep 0.05; done`;
  const command = `if grep -q task-notification; then touch begun; ${waitFor('release')}; fi`;
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] };
  world.write(`${world.home}/.claude/settings.json`, JSON.stringify({ hooks }));
  world.model.script('<task-notification>', [bash('touch made.txt')]);
  const session = await world.session();
  await session.run('Serve', [bash(waitFor('end'), { run_in_background: true })]);
  await session.status('idle');

  // The message is pasted, the notification's hooks begin, and only then Enter is pressed.
  const { host, claude } = hostAndClaude(session.id);
  signal(claude, 'SIGSTOP');
  const message = await session.send('And then this');
  await session.event(({ state }) => state === 'typing');
  await session.screen();
  signal(host, 'SIGSTOP');
  signal(claude, 'SIGCONT');
  world.write('end', '');
  await until('the notification', () => world.exists('begun'));
  signal(host, 'SIGCONT');
  await expect.poll(session.screen).toContain('Queued');
  world.write('release', '');

  const request = await session.request();
  expect((await session.events('message')).at(-1)).toMatchObject({ state: 'typing' });
  await session.allow(request);
  await session.turnOf(message);
  expect(world.model.prompts().filter((prompt) => prompt.startsWith('And then this'))).toHaveLength(1);
  expect(JSON.stringify(world.telegram.messages())).not.toContain('not delivered');
});

test('on a full disk a message is refused and never shown, and one from the chat waits', async ({ world }) => {
  const session = await world.session();
  const api = world.api();
  const live = await api.live();
  await live.frame(({ type }) => type === 'hello');
  await until('the bot', () => world.log().includes('Connected as'));

  limitFileSize(world.daemon().pid, 0);
  expect(await api.call('POST', `/api/sessions/${session.id}/messages`, { text: 'No room' })).toMatchObject({
    status: 503,
    body: { error: { message: expect.stringContaining('Free some space') } },
  });
  world.telegram.user(OWNER).send('From the chat');
  await until('the bot to notice', async () => (await world.cli('status')).stdout.includes('cannot be stored'));
  liftFileSizeLimit(world.daemon().pid);

  await live.frame(({ event }) => event?.text === 'From the chat' && event.state === 'delivered');
  expect(JSON.stringify(live.frames)).not.toContain('No room');
  expect(await session.events('message')).toHaveLength(1);
});

test('a card that may have arrived unconfirmed is followed by its outcome, also after a crash', async ({ world }) => {
  world.model.script('Make the file', [bash('touch made.txt')]);
  const session = await world.session();
  await until('the bot', () => world.log().includes('Connected as'));
  world.telegram.setDown(true);
  await session.send('Make the file');
  const request = await session.request();
  await until('a try at the card', () => world.log().includes(`"key":"request ${request.id}`));
  await world.kill();

  await allowAtDesk(world, session.id);
  await world.start();
  await session.event(({ type }) => type === 'turn');
  world.telegram.setDown(false);

  const card = await world.telegram.user(OWNER).waitFor('touch made.txt');
  expect(card.text.split('\n')[0]).toContain('Allowed');
});
