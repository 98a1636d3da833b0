import { randomUUID } from 'node:crypto';
import { replayedSession, useQuietClaude } from '../bench/replay.ts';
import { newSecret } from '../content/steps.ts';
import { expect, test } from '../harness/app.ts';
import { storePast } from './past.ts';
import { timeline, title } from './steps.ts';

const DAY_MS = 24 * 60 * 60_000;

test('a reply is whole when opened in mid-stream and after a gap, hides a split secret, and skips Home', async ({
  world,
  openApp,
}) => {
  await useQuietClaude(world);
  const session = await replayedSession(world);
  await session.beginTurn();
  const app = await openApp();
  const link = { isUp: true, cut: () => {}, received: [] as string[] };
  await app.page.routeWebSocket('**/api/live', (socket) => {
    if (!link.isUp) return socket.close();
    socket.connectToServer().onMessage((text) => link.received.push(String(text)) && socket.send(text));
    link.cut = () => socket.close();
  });
  await app.page.reload();
  const whole = await world.api().live();
  await whole.frame(({ type }) => type === 'hello');
  const message_id = randomUUID();
  let index = 0;
  const say = (delta: string, final = false) =>
    session.post('MessageDisplay', { message_id, index: index++, delta, final });
  const reply = timeline(app).locator('.reply');
  const timesSent = (word: string) => link.received.filter((text) => text.includes(word)).length;

  await expect(app.page.locator('.session-row')).toBeVisible();
  await say('Alpha ');
  await whole.frame(({ event }) => event?.text === 'Alpha ');
  await app.page.locator('.session-row').click();
  await expect(reply).toHaveText('Alpha');
  await expect.poll(() => timesSent('"following"')).toBe(1);
  expect(timesSent('Alpha')).toBe(0);

  const secret = newSecret();
  await say(`bravo ${secret.slice(0, 10)}`);
  await expect(reply).toContainText('Alpha bravo');
  await say(`${secret.slice(10)} charlie `);
  await expect(reply).toHaveText(/^Alpha bravo \[REDACTED\] charlie ?$/);
  await expect(reply).not.toContainText(secret.slice(4, 10));
  expect([timesSent('Alpha'), timesSent(secret.slice(10))]).toEqual([1, 0]);

  link.isUp = false;
  link.cut();
  await expect(app.page.getByText('Offline. Reconnecting…')).toBeVisible();
  await say('delta ');
  link.isUp = true;
  await expect(reply).toContainText('charlie delta');
  await say('echo ');
  await say('foxtrot.', true);
  await expect(reply).toHaveText(/^Alpha bravo \S+ charlie delta echo foxtrot\.$/);
  await whole.frame(({ event }) => /^Alpha.*foxtrot/.test(event?.text));
});

test('a long live timeline lets go of what is far off screen, never moves what is being read, and loses nothing', async ({
  world,
  openApp,
}) => {
  await useQuietClaude(world);
  const session = await replayedSession(world);
  await session.beginTurn();
  const app = await openApp({ route: `session/${session.id}` });
  const replies = timeline(app).locator('.reply');
  const line = (number: number) => timeline(app).getByText(`Line ${number}.`, { exact: true });
  const numbers = async () => (await replies.allTextContents()).map((text) => Number(/\d+/.exec(text)));
  let said = 0;
  async function sayUpTo(last: number) {
    while (said < last) await session.post('MessageDisplay', { message_id: randomUUID(), delta: `Line ${++said}.` });
  }
  await expect(timeline(app).locator('.message')).toBeVisible();

  await sayUpTo(400);
  await expect(line(400)).toBeInViewport();
  await expect.poll(() => replies.count()).toBeLessThan(330);
  await expect(app.button('Go to the newest')).toBeHidden();

  await line(330).evaluate((row) => row.scrollIntoView());
  await expect(app.button('Go to the newest')).toBeVisible();
  const { y } = await line(330).boundingBox();
  await sayUpTo(700);
  await expect(app.button('Show later')).toBeAttached();
  expect(Math.abs((await line(330).boundingBox()).y - y)).toBeLessThan(2);
  await app.button('Show later').scrollIntoViewIfNeeded();
  await app.check('timeline-narrowed');
  await app.button('Go to the newest').click();
  await expect(line(700)).toBeInViewport();
  await sayUpTo(701);
  await expect(line(701)).toBeInViewport();

  const seen = new Set(await numbers());
  while (!seen.has(1)) {
    const [first] = await numbers();
    await app.button('Show earlier').click();
    await expect(line(first - 1)).toBeAttached();
    await expect(line(first)).toBeInViewport();
    const shown = await numbers();
    expect(shown).toEqual(shown.map((_, at) => shown[0] + at));
    for (const number of shown) seen.add(number);
  }
  expect(seen.size).toBe(701);
  await expect.poll(() => replies.count()).toBeLessThan(400);
  const last = (await numbers()).at(-1);
  await app.button('Show later').click();
  await expect(line(last + 1)).toBeAttached();
  await expect(line(last)).toBeInViewport();
});

test('ended sessions are counted, paged, filtered, found and opened, though no hello carries them', async ({
  world,
  openApp,
}) => {
  const past = Array.from({ length: 120 }, (_, at) => ({
    id: `past${at}`,
    name: at === 119 ? 'shop' : `job-${at}`,
    updatedAt: Date.now() - (at + 0.5) * 0.5 * DAY_MS,
    turns: at === 110 ? 1 : 0,
  }));
  storePast(world, past);
  await world.start();
  for (const slim of [true, false]) {
    const { sessions } = await (await world.api().live({ slim })).frame(({ type }) => type === 'hello');
    expect(sessions).toHaveLength(slim ? 0 : 120);
  }

  const app = await openApp({ route: 'session/past110/changes' });
  const { page } = app;
  const rows = page.locator('.session-row strong');
  await expect(title(app)).toHaveText(/job-110.*Ended/);
  await page.getByText('Timeline', { exact: true }).click();
  await expect(timeline(app)).toContainText('Answer 1.');
  await app.back();

  await app.button('Ended 120').click();
  await expect(rows).toHaveCount(50);
  await app.button('Show older').scrollIntoViewIfNeeded();
  await app.check('home-ended-pages');
  await app.button('Show older').click();
  await expect(rows).toHaveCount(100);
  await app.button('Show older').click();
  await expect(rows).toHaveText(past.map(({ name }) => name));
  await page.getByLabel('Filter sessions').fill('job-117');
  await expect(rows).toHaveText(['job-117']);
  await page.getByLabel('Filter sessions').fill('quokka');
  await expect(page.getByText('No session matches')).toBeVisible();
  await app.check('home-no-match');
  await page.getByLabel('Filter sessions').fill('');

  await app.button('New session').click();
  await expect(page.getByPlaceholder('shop-2')).toBeVisible();
  await app.back();
  await app.button('Search').click();
  await page.getByRole('searchbox').fill('job-118');
  await app.button(/^job-118/).click();
  await expect(title(app)).toHaveText(/job-118/);

  await world.configure({ history: { retention_days: 10 } });
  await expect(page.getByText('No such session')).toBeVisible();
  await app.button('Go to Home').click();
  await expect(app.button('Ended 20')).toBeVisible();
  await expect(rows).toHaveCount(20);
});
