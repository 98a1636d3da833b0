import { GO_ON } from '../../server/usage/continuation.ts';
import { expect, test } from '../harness/app.ts';
import { bash, OWNER } from '../harness/world.ts';
import { addTeam, DEVELOPER, latch } from '../people/team.ts';
import { after, HOUR, subscribe } from './subscription.ts';

const paused = (session, until: number) =>
  session.wait('the wait for the limit', async () => (await session.get()).pausedUntil === until);
const states = async (session) => (await session.events('message')).map(({ state }) => state);

test('queued tasks wait out a limit and a daemon restart, and go on once with their authors’ rights', async ({
  world,
}) => {
  const { setQuota } = subscribe(world);
  await addTeam(world, { roles: { developer: { deny: ['Write'] } } });
  const session = await world.session({ level: 'full' });
  const other = await world.session();
  await Promise.all([session.run('Hello'), other.run('Hello')]);
  await other.wait('its quota', async () => (await other.get()).costUsd);
  const write = (file: string) => [{ tool: 'Write', input: { file_path: `${world.project}/${file}`, content: 'x' } }];
  world.model.script(GO_ON, write('first.txt'));
  world.model.script('Second task', write('second.txt'));

  const queued = latch();
  const read = { tool: 'Read', input: { file_path: world.write('note.txt', 'Seven apples') } };
  // The limit's ten seconds begin with the first request that it refuses, however long the call before it takes.
  let resetsAt: number;
  const fiveHour = {
    used: 1,
    get resetsAt() {
      resetsAt ??= after(10_000);
      return resetsAt;
    },
  };
  world.model.script('First task', [
    async () => {
      await queued.before(read)();
      setQuota({ fiveHour });
      return read;
    },
  ]);

  await world.handle(session.id, DEVELOPER).send('First task');
  await session.send('Second task');
  const last = await session.send('Third task');
  queued.open();
  await session.event(({ text }) => /Work waits until/.test(text ?? ''));
  const elsewhere = await other.send('Another session’s task');
  await world.kill();
  await world.start();

  await Promise.all([session.turnOf(last), other.turnOf(elsewhere)]);
  const outcomes = async (one) => (await one.events('turn')).map(({ outcome }) => outcome);
  expect(await outcomes(session)).toEqual(['done', 'failed', 'done', 'done', 'done']);
  expect(await outcomes(other)).toEqual(['done', 'done']);
  const sent = (await session.events('message')).map(({ text }) => text);
  expect(sent).toEqual(['Hello', 'First task', GO_ON, 'Second task', 'Third task']);
  expect(JSON.stringify(world.model.requests.find((one) => JSON.stringify(one).includes(GO_ON)))).toContain(
    'First task',
  );
  expect([world.exists('first.txt'), world.exists('second.txt')]).toEqual([false, true]);
  expect(world.model.results(GO_ON)[0].text).toContain('Blocked by aipager');
  expect(await session.get()).toMatchObject({ pausedUntil: null, queued: 0 });
  expect(await session.screen()).not.toContain('Continuing automatically');

  for (const person of [OWNER, DEVELOPER]) {
    const chat = world.telegram.user(person);
    await chat.waitFor(/Work waits until \d+ \w+,? (at )?\d\d:\d\d/);
    expect(chat.messages().filter(({ text }) => /turn failed/.test(text))).toEqual([]);
  }
});

test('the phone says until when a weekly limit lasts, and can try sooner or give the work up', async ({
  world,
  openApp,
}) => {
  const { setQuota, sevenDay } = subscribe(world);
  const session = await world.session();
  setQuota({ sevenDay: { ...sevenDay, used: 1 } });
  await session.send('First task');
  const second = await session.send('Second task');
  await paused(session, sevenDay.resetsAt);
  const app = await openApp({ route: `session/${session.id}` });
  await expect(app.page.getByText(/The interrupted work and the queue go on after the reset \(\d+ \w+/)).toBeVisible();
  await app.check('usage-limit');

  await app.button('Try now').click();
  await session.wait('a second refusal', async () => (await session.events('turn')).length === 2);
  await paused(session, sevenDay.resetsAt);
  expect((await states(session)).filter((state) => state === 'queued')).toHaveLength(1);

  setQuota();
  await app.button('Try now').click();
  expect(await session.turnOf(second)).toMatchObject({ outcome: 'done' });
  await expect(app.button('Try now')).toBeHidden();

  const resetsAt = after(HOUR);
  setQuota({ fiveHour: { used: 1, resetsAt } });
  await session.send('Third task');
  await paused(session, resetsAt);
  const chat = world.telegram.user(OWNER);
  await chat.waitFor(/by itself in (1 h|\d+ min)/);
  expect(chat.messages().filter(({ text }) => /by itself in 2 d/.test(text))).toHaveLength(1);
  await session.wait('Claude Code’s own plan', async () => /Continuing automatically/.test(await session.screen()));
  await app.button('Don’t go on').click();
  await app.button('Give up').click();
  await expect(app.page.getByText(/Messages are sent after the reset/)).toBeVisible();
  await session.wait('its end', async () => !/Continuing automatically/.test(await session.screen()));

  await test.step('the chat says that it waits, and its /stop gives the work up too', async () => {
    await session.send('Fourth task');
    await app.button('Try now').click();
    await expect.poll(session.get).toMatchObject({ pause: { continuesWork: true }, status: 'idle', turn: null });
    chat.send('/status');
    await chat.waitFor('waits for a usage limit until');
    chat.send('/stop');
    await chat.waitFor('Stopped the work that waited for the usage limit');
    expect((await session.get()).pause).toMatchObject({ continuesWork: false });
  });
});

test('the menu that a subagent’s limit opens after a good turn does not hold messages up', async ({ world }) => {
  const { setQuota } = subscribe(world);
  const session = await world.session({ level: 'full' });
  const spend = () => setQuota({ fiveHour: { used: 1, resetsAt: after(HOUR) } });
  // At a session's first limit Claude Code opens no menu.
  spend();
  await session.send('First task');
  await session.wait('the wait', async () => (await session.get()).pause?.isResetKnown);
  setQuota();
  await world.api().post(`/api/sessions/${session.id}/limit/retry`);
  await session.event(({ outcome }) => outcome === 'done');

  const errand = { description: 'Run an errand', prompt: 'The errand', subagent_type: 'general-purpose' };
  const read = { tool: 'Read', input: { file_path: `${world.project}/README.md` } };
  world.model.script('The errand', [
    async () => {
      await session.wait('the command', () => world.exists('began'));
      spend();
      return read;
    },
  ]);
  world.model.script('Delegate', [
    { tool: 'Agent', input: errand },
    // Claude Code also opens no menu at a limit in the first moments of a turn.
    bash('sleep 2; touch began; until test -e go; do sleep 0.1; done'),
  ]);
  const delegated = await session.send('Delegate');
  await session.event(({ tool, state }) => tool === 'Agent' && state === 'failed');
  setQuota();
  const live = await world.api().live();
  world.write('go', '');
  await session.turnOf(delegated);

  await live.frame((frame) => frame.session?.unknownDialog);
  expect(await session.turnOf(await session.send('Next task'))).toMatchObject({ outcome: 'done' });
});
