import { on, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { chanceOf } from '../faults/chance.ts';
import { startWorld, type World } from '../harness/start-world.ts';
import { until } from '../harness/until.ts';
import { type Figure, median, quantile } from './figure.ts';
import { startNode } from './processes.ts';
import { type Replayed, replayedSession, useQuietClaude } from './replay.ts';

const SESSIONS = 50;
const APPS = 10;
/** Each session makes a call this often on average, which is faster than a real model answers. */
const PACE_MS = 1000;
const OPENINGS = 201;

const BARE_SERVER = `
const hello = require('fs').readFileSync(0, 'utf8');
const server = new (require('ws').WebSocketServer)({ host: '127.0.0.1', port: 0 }, () => console.log(server.address().port));
server.on('connection', (socket) => socket.once('message', () => socket.send(hello)));`;

/** Opens a socket and signs in, as the app does, and times that until the `hello` has been parsed. */
async function greet(port: number, auth: object) {
  const start = performance.now();
  const socket = new WebSocket(`ws://127.0.0.1:${port}/api/live`);
  socket.once('open', () => socket.send(JSON.stringify(auth)));
  for await (const [data] of on(socket, 'message', { signal: AbortSignal.timeout(60_000) })) {
    const frame = JSON.parse(String(data));
    if (frame.type !== 'hello') continue;
    const ms = performance.now() - start;
    socket.close();
    await once(socket, 'close');
    if (frame.sessions.length !== SESSIONS) throw new Error(`The hello lists ${frame.sessions.length} sessions.`);
    return { ms, text: String(data) };
  }
}

async function listFigure(world: World): Promise<Figure> {
  const auth = { type: 'auth', initData: world.initData(), tab: 'bench', slim: true };
  const { text } = await greet(world.port, auth);
  const bare = await startNode(BARE_SERVER, text);
  const [ours, theirs] = [[], []];
  try {
    while (ours.length < OPENINGS) {
      ours.push((await greet(world.port, auth)).ms);
      theirs.push((await greet(Number(bare.line), auth)).ms);
    }
  } finally {
    bare.stop();
  }
  return {
    what: `From opening the app's socket to its list of ${SESSIONS} sessions (${Math.round(text.length / 1000)} KB)`,
    ours: median(ours),
    baseline: median(theirs),
    baselineName: 'a bare WebSocket server',
    unit: 'ms',
    target: { within: 10 },
  };
}

/** The gate's times while these sessions each make so many calls, with seeded random pauses between them. */
async function replay(sessions: Replayed[], calls: number): Promise<number[]> {
  const times: number[] = [];
  await Promise.all(
    sessions.map(async (session, at) => {
      const chance = chanceOf(calls, `session ${at}`);
      for (let call = 0; call < calls; call++) {
        await sleep(chance.between(0, 2 * PACE_MS));
        times.push(await session.step());
      }
    }),
  );
  return times;
}

export default async function (): Promise<Figure[]> {
  const world = await startWorld();
  try {
    await useQuietClaude(world);
    const sessions: Replayed[] = [];
    while (sessions.length < SESSIONS) sessions.push(await replayedSession(world));
    for (const session of sessions) await session.beginTurn();
    const apps = await Promise.all(Array.from({ length: APPS }, () => world.api().live()));
    const finished = apps.map(({ socket }) => {
      const seen = { count: 0 };
      // Counted as text: parsing each frame ten times over would load the machine more than the daemon does.
      socket
        .removeAllListeners('message')
        .on('message', (data) => (seen.count += Number(data.includes('"state":"done"'))));
      return seen;
    });

    const warmUp = await replay(sessions, 10);
    const alone = await replay(sessions.slice(0, 1), 200);
    const together = await replay(sessions, 40);
    const calls = warmUp.length + alone.length + together.length;
    await until(
      'every call in every app',
      () => finished.every(({ count }) => count === calls),
      () => JSON.stringify({ calls, finished }),
    );

    const what = `Gate p99, ${SESSIONS} sessions and ${APPS} apps, with all ${calls} calls reaching each app`;
    const p99 = { ours: quantile(together, 0.99), baseline: quantile(alone, 0.99), baselineName: 'one session' };
    return [{ what, ...p99, unit: 'ms', target: { atMost: 3 } }, await listFigure(world)];
  } finally {
    await world.close();
  }
}
