import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { startWorld, type World } from '../harness/start-world.ts';
import { type Figure, median, timed } from './figure.ts';
import { bareNodeMs, runNode } from './processes.ts';

async function startMs(world: World): Promise<number> {
  const start = performance.now();
  const daemon = spawn(process.execPath, [world.program, 'start'], { env: world.env, stdio: 'ignore' });
  const answers = () =>
    world
      .api()
      .call('GET', '/api/sessions')
      .catch(() => null);
  while (!(await answers())) await sleep(10);
  const took = performance.now() - start;
  daemon.kill('SIGKILL');
  await once(daemon, 'exit');
  return took;
}

export default async function (): Promise<Figure[]> {
  const world = await startWorld();
  try {
    const [starts, statuses] = [[], []];
    while (starts.length < 9) starts.push(await startMs(world));
    await world.start();
    while (statuses.length < 30) statuses.push(await timed(() => runNode([world.program, 'status'], world.env)));
    const against = { baseline: await bareNodeMs(), baselineName: 'node -e 0', unit: 'ms' };
    return [
      { what: 'aipager status', ours: median(statuses), ...against, target: { atMost: 5 } },
      { what: 'aipager start, until it answers', ours: median(starts), ...against, target: { atMost: 25 } },
    ];
  } finally {
    await world.close();
  }
}
