import { card, finished, gate, send, sheet, tap, timeline, title } from '../app/steps.ts';
import { makeBusy } from '../guards/busy.ts';
import { bash, expect, OWNER, until } from '../harness/world.ts';
import { test } from './linked.ts';

test('a laptop that sleeps shows as offline, goes on, and catches up with nothing lost or repeated', async ({
  world,
  addRemote,
  openApp,
}) => {
  const laptop = await addRemote('laptop');
  const { world: there, network } = laptop;
  const phone = world.telegram.user(OWNER);
  await world.configure({ notifications: { hold_seconds: 0 } });
  await laptop.link();
  const session = await laptop.session();
  const app = await openApp({ route: `session/${session.id}`, meetsOutages: true });
  const queue = app.page.getByRole('list', { name: 'Messages not delivered yet' });
  const thinking = gate();
  there.model.script('Think', [() => thinking.then(() => 'Thought it over.')]);
  await send(app, 'Think');
  await session.event(({ text, state }) => text === 'Think' && state === 'delivered');

  await test.step('while it is away, messages wait where they can be seen and taken back', async () => {
    await network.stopSshd();
    const since = await laptop.offline();
    await expect(title(app)).toContainText('Offline');
    await expect(timeline(app)).toContainText('laptop: offline since');
    thinking.open();
    await until('the turn to end there', async () => /api +idle/.test((await there.cli('status')).stdout));

    for (const text of ['First', 'Never mind']) await send(app, text);
    await expect(queue).toContainText('It is sent when laptop is back.');
    await app.check('session-offline');
    await queue
      .getByRole('listitem')
      .filter({ hasText: 'Never mind' })
      .getByRole('button', { name: 'Remove message' })
      .click();
    await expect(queue).not.toContainText('Never mind');
    phone.send('Second');
    await phone.waitFor('Queued for laptop/api, which has been offline since');
    phone.send('/new shop');
    await phone.waitFor('In which project? Those on laptop cannot be reached now.');
    expect(await world.api().get('/api/search?q=Think')).toMatchObject({ hits: [], unreached: ['laptop'] });

    await world.kill();
    await world.start();
    expect(await session.get()).toMatchObject({ offlineSince: since, queued: 2 });
  });

  await test.step('when it is back, each arrives once and in order, and so does what it did meanwhile', async () => {
    await network.startSshd();
    await finished(app, 3);
    await expect(queue).toBeHidden();
    await expect(timeline(app).getByText('First', { exact: true })).toHaveCount(1);
    await expect(timeline(app)).toContainText('Thought it over.');
    expect(there.model.prompts()).toEqual(['Think', 'First', 'Second']);
    await phone.waitFor('Thought it over.');
  });

  await test.step('a request outlives a restart of its machine, and cannot be answered meanwhile', async () => {
    there.model.script('Mark', [bash('touch marked'), 'Marked.']);
    await send(app, 'Mark');
    const request = await session.request();
    await there.kill();
    await expect(card(app)).toContainText('Answer when it is back.');
    const early = await world.api().call('POST', `/api/approvals/${request.id}`, { decision: 'allow' });
    expect(early).toMatchObject({ status: 503, body: { error: { message: expect.stringContaining('offline') } } });
    await app.back();
    await expect(app.page.getByText('Its sessions are shown as last seen.')).toBeVisible();
    await app.check('home-offline');
    await there.start();
    await expect(card(app)).not.toContainText('Answer when it is back.');
    await tap(card(app), 'Allow');
    await phone.waitFor('Marked.');
    expect(phone.messages().filter(({ text }) => text.includes('Thought it over.'))).toHaveLength(1);
  });

  await test.step('the e-stop names it until it has stopped, and its resume follows it too', async () => {
    await there.configure({ autonomy: { level: 'full' } });
    const running = await makeBusy(there, session);
    await network.stopSshd();
    await laptop.offline();
    await app.button('E-stop').click();
    await tap(sheet(app), 'Stop everything');
    await expect(app.button(/^E-stop engaged/)).toContainText('Not confirmed yet: laptop.');
    await phone.waitFor(/E-stop engaged.*Not confirmed yet.*laptop/s);
    await app.check('estop-unconfirmed');
    expect(running()).toBe(5);
    await network.startSshd();
    await expect(app.button(/^E-stop engaged/)).toContainText('Nothing runs.');
    await expect.poll(running).toBe(0);
    await until('the chat to follow', () => !phone.messages().some(({ text }) => text.includes('Not confirmed')));
    expect((await world.api().call('POST', '/api/estop/resume?machine=laptop')).status).toBe(409);
    await there.cli('estop', 'resume');
    await expect(app.button(/^E-stop engaged/)).toContainText('Not confirmed yet: laptop.');
    const key = await world.api().call('POST', `/api/sessions/${session.id}/terminal`, { key: 'enter' });
    expect(key.body.error.message).toContain('The e-stop is engaged');
    await world.cli('estop');
    await expect(app.button(/^E-stop engaged/)).toContainText('Nothing runs.');

    await network.stopSshd();
    await laptop.offline();
    await world.api().post('/api/estop/resume');
    await network.startSshd();
    await until('its stop to be lifted', async () => !(await laptop.state()).estop.engaged);
  });
});

test('a machine that hangs holds up no other, and an allow that it gets too late does nothing', async ({
  world,
  addRemote,
}) => {
  const [slow, quick] = [await addRemote('slow'), await addRemote('quick')];
  quick.network.setRoundTrip(100);
  await slow.link();
  await quick.link();
  const [asking, other] = await Promise.all([slow.session(), quick.session()]);
  slow.world.model.script('Mark', [bash('touch marked')]);
  const message = await asking.send('Mark');
  const request = await asking.request();

  const phone = world.telegram.user(OWNER);
  let behindNew: { id: number };
  async function chatGoesOn() {
    const note = { name: 'note.txt', content: 'A note' };
    phone.send('/diff slow/api');
    phone.send(`/new slow:${slow.world.project}`);
    behindNew = phone.send('For the new one');
    phone.send('/status');
    await phone.tap(await phone.waitFor('Requests waiting'), 'Switch to slow/api');
    await phone.waitFor('your messages now go to slow/api');
    phone.send('Read this', { file: note });
    phone.send('/diff quick/api');
    quick.world.model.script('Find the stork', ['Found the stork.']);
    phone.send('Find the stork', { replyTo: await phone.waitFor('quick/api has changed nothing') });
    await phone.waitFor('Found the stork.');
  }

  await test.step('with the cable cut, the hub does not know yet, and the other machine works on', async () => {
    await world.configure({ links: { silence_seconds: 600 } });
    await asking.events();
    slow.network.cut();
    const waiting = await asking.send('Afterwards');
    await other.run('Find the heron');
    const search = () => world.api().get('/api/search?q=heron');
    await expect.poll(search).toMatchObject({ hits: [{ machine: 'quick' }], unreached: ['slow'] });
    await chatGoesOn();
    expect([waiting.state, (await slow.state()).offlineSince]).toEqual(['queued', null]);
    // It is on its way, so taking it back here would be a false promise.
    expect((await world.api().call('DELETE', `/api/sessions/${asking.id}/messages/${waiting.id}`)).status).toBe(409);
    slow.network.mend();
    slow.network.reset();
    await slow.online();
    await asking.event(({ messageId, id }) => messageId === waiting.id && id > 0);
    await phone.waitFor('slow has not started the session, so this was not passed on');
    expect(world.telegram.hasReaction(behindNew)).toBe(false);
    expect([...slow.world.model.prompts(), ...quick.world.model.prompts()].join()).not.toContain('For the new one');
  });

  await test.step('an allow for a frozen daemon is not confirmed, and is refused when that wakes', async () => {
    // A tick that is due keeps the old length, so the new one takes a new link.
    await world.configure({ links: { silence_seconds: 6 } });
    slow.network.reset();
    await until(
      'the new link',
      async () => (await world.api().call('GET', `/api/sessions/${asking.id}/tasks`)).status === 200,
    );
    process.kill(slow.world.daemon().pid, 'SIGSTOP');
    const reply = await world.api().call('POST', `/api/approvals/${request.id}`, { decision: 'allow' });
    expect(reply).toMatchObject({
      status: 503,
      body: { error: { message: expect.stringContaining('may not have reached it') } },
    });
    await world.configure({ links: { silence_seconds: 60 } });
    process.kill(slow.world.daemon().pid, 'SIGCONT');
    await Promise.all([slow.online(), quick.online()]);
    await asking.deny(await asking.request(({ cannotDeny }) => !cannotDeny));
    await asking.turnOf(message);
    expect(slow.world.exists('marked')).toBe(false);
    await asking.wait('the message that waited', () => slow.world.model.prompts().includes('Afterwards'));
    expect(await asking.events('message')).toHaveLength(2);
  });
});
