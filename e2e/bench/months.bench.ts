import { execFileSync } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Browser, chromium } from '@playwright/test';
import { executablePath } from '../../playwright.config.ts';
import { openDatabase } from '../../server/store/database.ts';
import { CountRow } from '../../server/store/json.ts';
import { openPage } from '../harness/page.ts';
import { startWorld, type World } from '../harness/start-world.ts';
import { until } from '../harness/until.ts';
import { type Figure, timed } from './figure.ts';
import { AUDIT_PER_SESSION, DAY_MS, DAYS, storeMonths } from './months.ts';
import { replayedSession, useQuietClaude } from './replay.ts';

const SESSIONS = Number(process.env.MONTHS_SESSIONS ?? 2000);
const HOLD_MS = 50;
const ROUNDS = 45;
const TENTH = 'at a tenth of the size';

const reading = (world: World) => ({ tool_name: 'Read', tool_input: { file_path: `${world.project}/README.md` } });

function isCompacting({ paths: { stateDir } }: World): boolean {
  const files = (store: string) =>
    ['gc-due', 'prune-due'].map((name) => `${stateDir}/changes/${store}/snapshots/${name}`);
  return fs.readdirSync(`${stateDir}/changes`).flatMap(files).some(fs.existsSync);
}

async function inWorld<Result>(work: (world: World) => Promise<Result>): Promise<Result> {
  const world = await startWorld();
  try {
    await useQuietClaude(world);
    return await work(world);
  } finally {
    await world.close();
  }
}

/** `computed` leaves out waits for the disk, and `took` is the whole work's time. */
type Hold = { held: number; computed: number; took: number };

/** The longest time for which the daemon's thread did nothing else while the work ran. */
async function longestHold(world: World, work: () => Promise<unknown>): Promise<Hold> {
  const from = Date.now();
  const took = await timed(work);
  await sleep(100);
  const holds = world
    .read(`${world.home}/holds.jsonl`)
    .trim()
    .split('\n')
    .map((one) => JSON.parse(one));
  const longest = (column: number): number =>
    Math.max(1, ...holds.flatMap((one) => (one[0] - one[1] >= from - 5 ? one[column] : [])));
  return { took, held: longest(1), computed: longest(2) };
}

async function helloBytes(world: World, slim: boolean): Promise<number> {
  const { frame, socket } = await world.api().live({ slim });
  const hello = await frame(({ type }) => type === 'hello');
  socket.close();
  return Buffer.byteLength(JSON.stringify(hello));
}

/** A daemon with months of history, a session that reads ten files a second, and an open app. */
async function withHistory(world: World, sessions: number) {
  await storeMonths(world, sessions);
  await world.configure({ history: { retention_days: DAYS + 1 }, security: { audit: { enabled: true } } });
  const probe = `${import.meta.dirname}/holds.cjs`;
  await world.start(['sh', '-c', 'node=$1; shift; exec "$node" --require "$0" "$@"', probe]);
  const api = world.api();
  const indexed = async (): Promise<void> => {
    while ((await api.get('/api/search?q=quokka')).isIndexing) await sleep(500);
  };
  await indexed();
  const session = await replayedSession(world);
  await session.beginTurn();
  const hello = { slim: await helloBytes(world, true), whole: await helloBytes(world, false) };
  await api.live({ slim: true, follow: session.id });
  const db = openDatabase(world.paths.databaseFile);
  const count = (sql: string, ...values: number[]): number =>
    db.get(CountRow, `SELECT count(*) AS count ${sql}`, ...values);

  async function keep(days: number): Promise<void> {
    const cutoff = Date.now() - days * DAY_MS;
    const old = (): number => count("FROM sessions WHERE body ->> 'updatedAt' < ?", cutoff);
    if (old() === 0) throw new Error(`Nothing is older than ${days} days.`);
    await world.configure({ history: { retention_days: days } });
    const hasOrphans = (): boolean => count('FROM baselines WHERE session_id NOT IN (SELECT id FROM sessions)') > 0;
    while (old() > 0 || hasOrphans() || isCompacting(world)) await sleep(100);
    await indexed();
    if (count('FROM events WHERE at < ?', cutoff) > 0) throw new Error('Old events were left.');
  }

  async function audit(query: string): Promise<void> {
    if ((await api.get(`/api/audit${query}`)).entries.length === 0) throw new Error('The audit page is empty.');
  }

  const acts = {
    'opening Audit': () => Promise.all([audit(''), api.get('/api/audit/verify')]),
    'an old audit page': () => audit(`?before=${AUDIT_PER_SESSION}`),
    'opening the app after a month, and filtering its ended sessions': async () => {
      await helloBytes(world, true);
      await api.get(`/api/recap?since=${Date.now() - 30 * DAY_MS}`);
      for (const search of ['', 'task-1', 'quokka']) await api.get(`/api/ended-sessions?search=${search}`);
    },
    'one day’s expiry': () => keep(DAYS - 1),
    'a retention of 30 days in place of 89': () => keep(30),
  };
  let isCalling = true;
  const calls = (async () => {
    while (isCalling) await Promise.all([session.step(reading(world)), sleep(100)]);
  })();
  const holds: Record<string, Hold> = {};
  await sleep(2000);
  for (const [what, act] of Object.entries(acts)) holds[what] = await longestHold(world, act);
  isCalling = false;
  await calls;
  db.close();
  return { hello, holds };
}

async function history(): Promise<Figure[]> {
  const small = await inWorld((world) => withHistory(world, SESSIONS / 10));
  const large = await inWorld((world) => withHistory(world, SESSIONS));
  const both = (what: string, unit: string, of: (side: typeof small) => number): Figure => ({
    ...{ what, unit, ours: of(large), baseline: of(small), baselineName: TENTH },
  });
  return [
    ...Object.keys(large.holds).flatMap((what) => [
      {
        ...both(`Longest hold of the thread during ${what}`, 'ms', ({ holds }) => holds[what].held),
        target: { under: HOLD_MS },
      },
      both('The same, in processor time alone', 'ms', ({ holds }) => holds[what].computed),
    ]),
    both('One day’s expiry, in the background', 'ms', ({ holds }) => holds['one day’s expiry'].took),
    { ...both('The app’s hello', 'bytes', ({ hello }) => hello.slim), target: { atMost: 1.01 } },
    both('The hello of a client that does not ask for slim frames', 'bytes', ({ hello }) => hello.whole),
  ];
}

/** All that two real apps receive while a reply streams a line at a time, and is then confirmed by the turn's answer. */
async function streaming(world: World, browser: Browser): Promise<Figure[]> {
  const session = await replayedSession(world);
  await session.beginTurn();
  const bytes = [0, 0, 0];
  const apps = [];
  for (const [at, route] of [`session/${session.id}`, ''].entries()) {
    const app = await openPage(browser, world.appUrl, world.initData(), { route });
    app.page.on('websocket', (socket) =>
      socket.on('framereceived', ({ payload }) => (bytes[at] += Buffer.byteLength(payload))),
    );
    await app.page.reload();
    await app.page.locator(route ? '.timeline .message' : '.session-row').waitFor();
    apps.push(app);
  }
  (await world.api().live()).socket.on('message', (data: Buffer) => (bytes[2] += data.length));
  await sleep(1000);
  bytes.fill(0);

  const lines = Array.from(
    { length: 400 },
    (_, at) => `${`Line ${at} of the answer, which goes on a while`.padEnd(49, '.')}\n`,
  );
  const [message_id, text] = [randomUUID(), lines.join('')];
  for (const [index, delta] of lines.entries())
    await session.post('MessageDisplay', { message_id, index, delta, final: index === lines.length - 1 });
  await session.post('SessionStart', { hook_event_name: 'Stop', last_assistant_message: text });
  await until('the whole reply', async () => (await apps[0].page.locator('.reply').innerText()).trim() === text.trim());
  await sleep(1000);
  await Promise.all(apps.map((app) => app.close()));
  const reply = { baseline: text.length, baselineName: 'the reply', unit: 'bytes' };
  return [
    { what: 'A streamed reply, to an app that shows it', ours: bytes[0], ...reply, target: { atMost: 3 } },
    { what: 'A streamed reply, to an app on Home', ours: bytes[1], ...reply, target: { atMost: 0.1 } },
    { what: 'A streamed reply, to a client that does not ask for slim frames', ours: bytes[2], ...reply },
  ];
}

/** In the page: resolves with the number of its elements, a frame after its last reply is this text. */
function shown(text: string): Promise<number> {
  return new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if ([...document.querySelectorAll('.reply')].at(-1)?.textContent !== text) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(document.getElementsByTagName('*').length)));
    }).observe(document.body, { childList: true, subtree: true, attributeFilter: ['data-look'] });
    // It may be there already.
    document.body.toggleAttribute('data-look');
  });
}

/** A page that has been sent so many events, with its processor four times slower from then on. */
async function liveTimeline(world: World, browser: Browser, events: number) {
  const session = await replayedSession(world);
  await session.beginTurn();
  const { page } = await openPage(browser, world.appUrl, world.initData(), { route: `session/${session.id}` });
  await page.locator('.timeline .message').waitFor();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const busyMs = async (): Promise<number> =>
    (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value * 1000;

  /** Two replies and a call. */
  async function threeEvents(): Promise<{ ms: number; elements: number }> {
    const [before, delta] = [await busyMs(), `Mark ${randomUUID().slice(0, 8)}.`];
    await session.step(reading(world));
    await session.post('MessageDisplay', { message_id: randomUUID(), delta });
    const elements = await page.evaluate(shown, delta);
    return { elements, ms: (await busyMs()) - before };
  }

  for (let sent = 3; sent < events; sent += 2) await session.step(reading(world));
  await threeEvents();
  return { threeEvents, slowDown: () => devtools.send('Emulation.setCPUThrottlingRate', { rate: 4 }) };
}

/** The pages take turns, over a stretch in which each lets old events go. */
async function longTimeline(world: World, browser: Browser): Promise<Figure[]> {
  const pages = [await liveTimeline(world, browser, 3000), await liveTimeline(world, browser, 300)];
  const [long, short] = pages.map(() => ({ ms: 0, elements: 0 }));
  for (const { slowDown } of pages) await slowDown();
  for (let round = 0; round < ROUNDS; round++)
    for (const [at, sum] of [long, short].entries()) {
      const { ms, elements } = await pages[at].threeEvents();
      Object.assign(sum, { ms: sum.ms + ms / ROUNDS / 3, elements: Math.max(sum.elements, elements) });
    }
  await Promise.all(browser.contexts().map((context) => context.close()));
  const target = { baselineName: 'at 300', target: { atMost: 1.5 } };
  return [
    { what: 'A new event at 3,000 live events', ours: long.ms, baseline: short.ms, unit: 'ms', ...target },
    {
      what: 'The page at 3,000 live events',
      ours: long.elements,
      baseline: short.elements,
      unit: 'elements',
      ...target,
    },
  ];
}

/** Each call is followed by a snapshot. Views and reverts need the file as it was before the turn, and after it. */
async function rewrites(world: World): Promise<Figure[]> {
  const data = randomBytes(10e6);
  world.write('dev.sqlite', data);
  const session = await replayedSession(world);
  const listed = () => world.api().get(`/api/sessions/${session.id}/changes?scope=turn`);
  await session.beginTurn();
  for (let count = 0; count < 8; count++) {
    const call = { tool_use_id: `toolu_${count}`, tool_input: { command: 'npm test' } };
    await session.post('PreToolUse', call);
    randomBytes(100).copy(data, count * 4096);
    world.write('dev.sqlite', data);
    await session.post('PostToolUse', call);
    if ((await listed()).files.length !== 1) throw new Error('The rewrite is not listed.');
  }
  await world.api().delete(`/api/sessions/${session.id}`);
  await sleep(1000);
  while (isCompacting(world)) await sleep(100);
  const ours = Number.parseInt(String(execFileSync('du', ['-sk', `${world.paths.stateDir}/changes`])), 10) * 1024e-6;
  const what = 'Snapshots after eight rewrites of a 10 MB file in one turn';
  return [{ what, ours, baseline: 20, baselineName: 'the turn’s two ends', unit: 'MB', target: { atMost: 1.1 } }];
}

/** `MONTHS=history,rewrites` measures only those parts. */
export default async function (): Promise<Figure[]> {
  const browser = await chromium.launch({ executablePath });
  const parts = {
    history,
    streaming: () => inWorld((world) => streaming(world, browser)),
    timeline: () => inWorld((world) => longTimeline(world, browser)),
    rewrites: () => inWorld(rewrites),
  };
  try {
    const figures: Figure[] = [];
    for (const name of process.env.MONTHS?.split(',') ?? Object.keys(parts)) figures.push(...(await parts[name]()));
    return figures;
  } finally {
    await browser.close();
  }
}
