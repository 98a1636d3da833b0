import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startWorld, type World } from '../harness/start-world.ts';
import { until } from '../harness/until.ts';
import { type Remote, startRemote } from '../machines/linked.ts';
import { type Figure, median } from './figure.ts';
import { type Replayed, replayedSession, useQuietClaude } from './replay.ts';

const ROUNDS = 40;
const ROUND_TRIP_MS = 40;
const [MACHINES, SESSIONS] = [10, 20];
const STEPS = 1000;
const STEP_MS = 25;

/** Of all its threads, from the scheduler's own count. */
const processorMs = (pid: number) =>
  fs
    .readdirSync(`/proc/${pid}/task`)
    .reduce(
      (sum, task) => sum + Number.parseInt(fs.readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'), 10) / 1e6,
      0,
    );

let names = 0;

async function sessionOn(hub: World, remote: Remote): Promise<Replayed> {
  const body = { name: `work-${++names}`, cwd: remote.world.project, machine: remote.name };
  const session = await replayedSession(remote.world, async () =>
    remote.handle((await hub.api().post('/api/sessions', body)).id),
  );
  await session.beginTurn();
  return session;
}

async function cardMs(live, session: Replayed): Promise<number> {
  await sleep(200);
  const arrived = new Promise<number>((resolve) =>
    live.socket.on('message', function look(data) {
      if (!String(data).startsWith('{"type":"approval",')) return;
      resolve(performance.now());
      live.socket.off('message', look);
    }),
  );
  const start = performance.now();
  void session.post('PermissionRequest', { tool_name: 'Bash', tool_input: { command: `npm test -- ${start}` } });
  const ms = (await arrived) - start;
  await session.deny(await session.request());
  return ms;
}

/** Microseconds of the hub's processor time for each event that reaches an app, at a fixed rate spread over the sessions. */
async function workPerEvent(hub: World, live, sessions: Replayed[]): Promise<number> {
  live.frames.length = 0;
  const before = processorMs(hub.daemon().pid);
  for (let step = 0; step < STEPS; step++)
    await Promise.all([sessions[(step * 21) % sessions.length].step(), sleep(STEP_MS)]);
  const events = () => live.frames.filter(({ type }) => type === 'event');
  await until(
    'every call to reach the app',
    () =>
      new Set(
        events()
          .filter(({ event }) => event.state === 'done')
          .map(({ event }) => event.toolUseId),
      ).size === STEPS,
  );
  return (1000 * (processorMs(hub.daemon().pid) - before)) / events().length;
}

export default async function (): Promise<Figure[]> {
  const hub = await startWorld();
  const remotes: Remote[] = [];
  async function addMachine(): Promise<Replayed[]> {
    const remote = await startRemote(hub, `machine-${remotes.length + 1}`);
    remotes.push(remote);
    await useQuietClaude(remote.world);
    await remote.link();
    const sessions: Replayed[] = [];
    while (sessions.length < SESSIONS) sessions.push(await sessionOn(hub, remote));
    return sessions;
  }
  try {
    await useQuietClaude(hub);
    const local = await replayedSession(hub);
    await local.beginTurn();
    const sessions = await addMachine();
    const live = await hub.api().live();
    const figures: Figure[] = [];

    for (const roundTrip of [ROUND_TRIP_MS, 0]) {
      const [first] = remotes;
      first.network.setRoundTrip(roundTrip);
      first.network.reset();
      await first.offline();
      await first.online();
      const [ours, theirs] = [[], []];
      for (let round = 0; round < ROUNDS; round++) {
        ours.push(await cardMs(live, sessions[0]));
        theirs.push(await cardMs(live, local));
      }
      const what = `A linked machine's card reaching an app, with ${roundTrip} ms added to a round trip`;
      figures.push({
        what,
        ours: median(ours),
        baseline: median(theirs),
        baselineName: "the hub's own",
        unit: 'ms',
        target: { within: roundTrip + 25 },
      });
    }

    // The first pass lets V8 compile the path.
    await workPerEvent(hub, live, sessions);
    const baseline = await workPerEvent(hub, live, sessions);
    while (remotes.length < MACHINES) sessions.push(...(await addMachine()));
    const what = `The hub's work for an event, with ${MACHINES} machines of ${SESSIONS} sessions`;
    const ours = await workPerEvent(hub, live, sessions);
    live.socket.terminate();
    return [
      ...figures,
      { what, ours, baseline, baselineName: 'with one machine', unit: 'µs', target: { atMost: 1.5 } },
    ];
  } finally {
    for (const remote of remotes) await remote.close();
    await hub.close();
  }
}
