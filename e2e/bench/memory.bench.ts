import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { startWorld } from '../harness/start-world.ts';
import { bash } from '../stand-ins/model.ts';
import type { Figure } from './figure.ts';
import { collectedMb, residentMb, startNode } from './processes.ts';
import { replayedSession, useQuietClaude } from './replay.ts';

/** V8 gives memory back only after it has been idle for a while. */
const SETTLE_MS = 40_000;
const HOOKS_PER_STEP = 4;
const LATER_TURNS = 12;

/** The daemon's newest child that is a host. */
function newestHost(daemon: number): number {
  const rows = String(execFileSync('ps', ['axww', '-o', 'pid=,ppid=,command=']))
    .trim()
    .split('\n');
  const hosts = rows
    .map((row) => row.trim().split(/\s+/))
    .filter((row) => Number(row[1]) === daemon && row.at(-1).endsWith('host/main.js'));
  return Number(hosts.at(-1)[0]);
}

export default async function (): Promise<Figure[]> {
  const world = await startWorld();
  const bare = await startNode('console.log(); setInterval(() => {}, 1e6)');
  try {
    await world.configure({ preset: 'unattended' });
    const real = await world.session();
    await real.run('Hello');
    const { pid } = world.daemon();
    await sleep(SETTLE_MS);
    const idle = { daemon: residentMb(pid), host: residentMb(newestHost(pid)), node: residentMb(bare.pid) };
    for (let turn = 0; turn < LATER_TURNS; turn++) {
      await real.run(`Add file ${turn}`, [
        { tool: 'Read', input: { file_path: `${world.project}/README.md` } },
        { tool: 'Write', input: { file_path: `${world.project}/${turn}.txt`, content: 'A line.\n'.repeat(50) } },
        bash('ls'),
      ]);
    }
    await sleep(SETTLE_MS);
    const idleAgain = residentMb(pid);
    await world.api().delete(`/api/sessions/${real.id}`);

    await useQuietClaude(world);
    const session = await replayedSession(world);
    const host = newestHost(pid);
    const peak = { daemon: 0, host: 0 };
    /** Garbage makes memory rise and fall by a third, so only what a collection leaves can show growth. */
    async function after(events: number) {
      for (let step = 0; step < events / HOOKS_PER_STEP; step++) {
        if (step % 500 === 0) await session.beginTurn();
        await session.step();
        if (step % 100 > 0) continue;
        peak.daemon = Math.max(peak.daemon, residentMb(pid));
        peak.host = Math.max(peak.host, residentMb(host));
      }
      return { daemon: await collectedMb(pid), host: await collectedMb(host) };
    }
    const [warm, late] = [await after(20_000), await after(100_000)];

    const node = { baseline: idle.node, baselineName: 'idle Node', unit: 'MB' };
    const flat = { baselineName: 'before them', unit: 'MB', target: { atMost: 1.1 } };
    return [
      { what: 'Idle daemon, with a bot and a session', ours: idle.daemon, ...node, target: { atMost: 2.4 } },
      { what: `The same, after ${LATER_TURNS} turns of work`, ours: idleAgain, ...node, target: { atMost: 2.4 } },
      { what: 'Idle host', ours: idle.host, ...node, target: { atMost: 1.3 } },
      { what: 'Daemon after 100,000 more events', ours: late.daemon, baseline: warm.daemon, ...flat },
      { what: 'Host after 100,000 more events', ours: late.host, baseline: warm.host, ...flat },
      { what: 'Daemon at its peak', ours: peak.daemon, ...node },
      { what: 'Host at its peak', ours: peak.host, ...node },
    ];
  } finally {
    bare.stop();
    await world.close();
  }
}
