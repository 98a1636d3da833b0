import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { World } from '../harness/start-world.ts';
import { until } from '../harness/until.ts';
import type { Remote } from '../machines/linked.ts';
import { after, HOUR } from '../usage/subscription.ts';
import type { Answering } from './answering.ts';
import type { Chance } from './chance.ts';
import type { Ledger } from './ledger.ts';
import type { Mirror } from './mirror.ts';
import { hostAndClaude, liftFileSizeLimit, limitFileSize, signal } from './processes.ts';
import { emptyDisk, fillDisk } from './small-disk.ts';
import type { Worker } from './worker.ts';

/** `ms` is how long the fault lasts, `target` the session whose moment it is aimed at, and `disk` the small file system. */
type Scene = {
  world: World;
  remote?: Remote;
  mirror: Mirror;
  answering: Answering;
  chance: Chance;
  ledger: Ledger;
  disk: string;
  target: Worker;
  ms: number;
};

/** Faults of different parts overlap. Those of one part take turns. `strike` resolves when the fault is over. */
type Fault = { part: string; strike(scene: Scene): unknown };

const kill = (which: 'host' | 'claude'): Fault => ({
  part: 'sessions',
  strike: ({ target, ledger }) =>
    until(`a ${which} to kill`, () => {
      const [pids, at] = [hostAndClaude(target.id), Date.now()];
      if (!pids || !signal(pids[which], 'SIGKILL')) return false;
      const cause = which === 'host' ? 'host killed' : 'Claude killed';
      return ledger.deaths.push({ session: target.name, cause, at, claude: pids.claude });
    }),
});

const diskFault = (strike: (scene: Scene) => Promise<void>): Fault => ({
  part: 'daemon',
  async strike(scene) {
    const from = Date.now();
    await strike(scene);
    scene.ledger.diskFaults.push({ from, to: Date.now() });
  },
});

async function fillStateFolder({ world, disk, chance, ms }: Scene): Promise<void> {
  // SQLite reuses the room that its log already has, so that only other files fail. A clean stop gives that room back.
  if (chance.odds(0.5)) await world.stop().then(() => world.start());
  try {
    // Whatever is deleted meanwhile is taken too.
    for (const end = Date.now() + ms; Date.now() < end; await sleep(50)) fillDisk(disk);
  } finally {
    emptyDisk(disk);
  }
}

async function refuseWrites({ world, chance, ms }: Scene): Promise<void> {
  // No write at all, or one that is torn a little way into what the database adds next.
  const room = chance.odds(0.5) ? 0 : fs.statSync(`${world.paths.databaseFile}-wal`).size + chance.between(0, 9999);
  limitFileSize(world.daemon().pid, room);
  await sleep(ms);
  liftFileSizeLimit(world.daemon().pid);
}

/** The limit's time begins with the first request that it refuses. */
async function spendQuota({ target, ms }: Scene): Promise<void> {
  let resetsAt: number;
  const fiveHour = {
    used: 1,
    get resetsAt() {
      resetsAt ??= after(ms);
      return resetsAt;
    },
  };
  target.home.model.setQuota({ fiveHour, sevenDay: { used: 0.1, resetsAt: after(50 * HOUR) } });
  await until('a request to refuse', () => resetsAt);
  await sleep(resetsAt - Date.now());
}

async function restart(world: World, ms: number): Promise<void> {
  await world.kill();
  await sleep(ms);
  await world.start();
}

async function freeze(world: World, ms: number): Promise<void> {
  signal(world.daemon().pid, 'SIGSTOP');
  await sleep(ms);
  signal(world.daemon().pid, 'SIGCONT');
}

/** A run with any of these has its last session on a second machine, behind a real sshd. */
export const LINK_FAULTS: Record<string, Fault> = {
  'link cut': {
    part: 'link',
    async strike({ remote, ms }) {
      remote.network.cut();
      await sleep(ms);
      remote.network.mend();
    },
  },
  'link reset': { part: 'link', strike: ({ remote }) => until('an ssh to kill', remote.network.reset) },
  'link delayed': {
    part: 'link',
    strike({ remote, chance }) {
      remote.network.setRoundTrip(chance.pick([20, 100, 400]));
      remote.network.reset();
    },
  },
  'sshd restarted': {
    part: 'link',
    async strike({ remote, ms }) {
      await remote.network.stopSshd();
      await sleep(ms);
      await remote.network.startSshd();
    },
  },
  'machine killed': { part: 'machine', strike: ({ remote, ms }) => restart(remote.world, ms) },
  'machine frozen': { part: 'machine', strike: ({ remote, ms }) => freeze(remote.world, ms) },
};

export const FAULTS: Record<string, Fault> = {
  'daemon killed': { part: 'daemon', strike: ({ world, ms }) => restart(world, ms) },
  'daemon frozen': { part: 'daemon', strike: ({ world, ms }) => freeze(world, ms) },
  'disk full': diskFault(fillStateFolder),
  'writes refused': diskFault(refuseWrites),
  'host killed': kill('host'),
  'Claude killed': kill('claude'),
  'WebSocket dropped': { part: 'app', strike: ({ mirror }) => until('a socket to drop', mirror.drop) },
  'Bot API 429': {
    part: 'bot',
    strike: ({ world, chance }) => world.telegram.fail({ status: 429, retryAfter: chance.between(1, 3) }),
  },
  'Bot API 409': { part: 'bot', strike: ({ world }) => world.telegram.fail({ status: 409, method: 'getUpdates' }) },
  'Bot API 5xx': {
    part: 'bot',
    strike: ({ world, chance }) =>
      world.telegram.fail({
        status: chance.pick([500, 502] as const),
        method: chance.pick([undefined, 'getUpdates']),
        times: chance.between(1, 2),
      }),
  },
  'Bot API outage': {
    part: 'bot',
    async strike({ world, ms }) {
      world.telegram.setDown(true);
      await sleep(ms);
      world.telegram.setDown(false);
    },
  },
  'model API error': {
    part: 'model',
    strike: ({ target, chance }) => target.home.model.failNext(chance.pick([400, 429, 500, 529])),
  },
  'usage limit': { part: 'quota', strike: spendQuota },
  'racing answers': { part: 'people', strike: ({ answering }) => answering.race() },
  ...LINK_FAULTS,
};
