import { pastes } from '../../server/claude/terminal/typing.ts';
import { expect, test } from '../harness/world.ts';
import { bash } from '../stand-ins/model.ts';

const never = new Promise(() => {});

/** Sends, answers from the phone, steers and stops. */
async function steerAndStop(world, session): Promise<void> {
  world.model.script('Count', [bash('touch counted'), { text: ['Counting.\n', never] }]);
  const task = await session.send('Count\nthe apples');
  const card = await session.request();
  await session.send('And the pears', { steer: true });
  await session.allow(card);
  await session.event(({ type }) => type === 'reply');
  expect(JSON.stringify(world.model.lastRequest().messages.slice(-2))).toContain('And the pears');
  await world.api().post(`/api/sessions/${session.id}/stop`, {});
  expect(await session.turnOf(task)).toMatchObject({ outcome: 'interrupted' });
  expect(world.exists('counted')).toBe(true);
}

test('with keys rebound in its own config folder, and edited while it runs, a session is steered', async ({
  world,
}) => {
  const folder = `${world.home}/other-claude`;
  world.env.CLAUDE_CONFIG_DIR = folder;
  world.write(`${folder}/.claude.json`, JSON.stringify({ hasCompletedOnboarding: true }));
  const Select = { enter: 'select:next', 'ctrl+y': 'select:accept' };
  function bind(Chat: object): void {
    const bindings = Object.entries({ Chat, Select }).map(([context, bindings]) => ({ context, bindings }));
    world.write(
      `${folder}/keybindings.json`,
      `\ufeff${JSON.stringify({ bindings }, null, 2).replaceAll('\n', '\r\n')}`,
    );
  }
  const taken = { enter: 'chat:newline', 'ctrl+x enter': null, escape: null };
  bind({ ...taken, 'ctrl+j': 'chat:submit' });
  const session = await world.session({ name: 'shop', ready: false });
  await session.allow(await session.request());
  await steerAndStop(world, session);
  await session.status('idle');

  bind(taken);
  const { id } = await session.send('Nothing sends this');
  const failed = await session.event(({ messageId, state }) => messageId === id && state === 'failed');
  expect(failed.error).toContain('Bind one to chat:submit');
  bind({ ...taken, 'ctrl+k ctrl+s': 'chat:submit' });
  await session.run('Once more');
  const desk = world.desk('session', 'shop');
  await desk.shows('Once more');
  desk.press('From the desk');
  await desk.shows('From the desk');
  desk.press('\x0b\x13');
  expect(await session.event(({ text }) => text === 'From the desk')).toMatchObject({ author: { via: 'desk' } });
});

test('in screen-reader mode, which stays on at the desk, a session is trusted, steered and answered', async ({
  world,
}) => {
  world.write(`${world.home}/.claude/settings.json`, JSON.stringify({ axScreenReader: true }));
  const cwd = world.makeProject('new', { trusted: false });
  await world.configure({ projects: [cwd] });
  world.write(`${cwd}/.mcp.json`, JSON.stringify({ mcpServers: { a: { command: 'cat' }, b: { command: 'cat' } } }));
  const session = await world.session({ name: 'new', cwd, ready: false });
  await session.allow(await session.request());
  await session.allow(await session.request(({ subject }) => subject.kind === 'dialog'), { items: ['b'] });
  await steerAndStop({ ...world, exists: (file) => world.exists(`${cwd}/${file}`) }, session);
  expect(JSON.parse(world.read(`${cwd}/.claude/settings.local.json`))).toMatchObject({ enabledMcpjsonServers: ['b'] });
  const long = Array.from({ length: 60 }, (_, at) => `Line ${at}`).join('\n');
  await session.run(long);

  world.model.script('From the desk', [bash('touch unwanted')]);
  const desk = world.desk('session', 'new');
  await desk.shows('claude: ');
  await desk.submit('From the desk');
  const card = await session.request();
  await desk.shows('Select with numbers');
  // Claude Code undoes the keys of a dialog's first moments, and the screen does not show when those are over.
  await session.wait('the dialog to take keys', () => Date.now() > card.createdAt + 2000);
  await expect(async () => {
    if (!desk.text().includes('cancel: 2')) desk.press('2');
    await expect.poll(session.screen, { timeout: 8000 }).toContain('cancel: 2');
  }).toPass();
  await desk.confirm('cancel: 2');
  await expect
    .poll(() => world.api().get(`/api/approvals/${card.id}`))
    .toMatchObject({ outcome: { result: 'denied', by: { via: 'desk' } } });
  expect(await session.event(({ text }) => text === 'From the desk')).toMatchObject({ author: { via: 'desk' } });
});

test('outside full-screen mode, a text that is taller than the terminal is sent, steers, and is a draft', async ({
  world,
}) => {
  world.write(`${world.home}/.claude/settings.json`, JSON.stringify({ tui: 'default' }));
  const tall = (word: string, lines = 60) => Array.from({ length: lines }, (_, at) => `${word} ${at}`).join('\n\n');
  const session = await world.session({ name: 'shop' });
  await session.run(tall('Row', 400));
  expect(world.model.prompts().at(-1)).toBe(tall('Row', 400));

  world.model.script('Count', [{ ...bash('touch counted'), text: tall('Said') }, { text: ['Counting.\n', never] }]);
  const task = await session.send('Count');
  const card = await session.request();
  await session.send(tall('Pear'), { steer: true });
  await session.allow(card);
  await session.event(({ text }) => text?.startsWith('Counting'));
  expect(JSON.stringify(world.model.lastRequest().messages.slice(-2))).toContain('Pear 59');
  await world.api().post(`/api/sessions/${session.id}/stop`, {});
  await session.turnOf(task);

  // A Stop before the model's first words puts the whole prompt back, and the next message must clear it.
  world.model.script('Early 0', [() => never]);
  const early = await session.send(tall('Early'));
  await session.wait('the model to be asked', () => world.model.prompts().at(-1).startsWith('Early 0'));
  await world.api().post(`/api/sessions/${session.id}/stop`, {});
  await session.event(({ promptId, outcome }) => promptId === early.id && outcome === 'interrupted');
  await session.run('Only this');
  expect(world.model.prompts().at(-1)).toBe('Only this');

  const desk = world.desk('session', 'shop');
  await desk.shows('Only this');
  desk.press(pastes(tall('Draft')));
  await expect.poll(session.get).toMatchObject({ status: 'idle', deskDraft: true });
  await desk.shows('Draft 59');
  desk.press('\r');
  expect(await session.event(({ text }) => text?.startsWith('Draft 0'))).toMatchObject({ author: { via: 'desk' } });
  expect((await session.events('message')).filter(({ state }) => state !== 'delivered')).toMatchObject([
    { messageId: early.id },
  ]);
});
