import { setTimeout as sleep } from 'node:timers/promises';
import { listBackups } from '../../server/store/backup-files.ts';
import { EVENTS_PER_TURN, storePast } from '../app/past.ts';
import { startWorld } from '../harness/start-world.ts';
import { until } from '../harness/until.ts';
import { type Figure, timed } from './figure.ts';

const [SESSIONS, EVENTS] = [200, 200_000];

export default async function (): Promise<Figure[]> {
  const world = await startWorld();
  try {
    const turns = EVENTS / SESSIONS / EVENTS_PER_TURN;
    storePast(
      world,
      Array.from({ length: SESSIONS }, (_, count) => ({ id: `past-${count}`, turns })),
    );
    await world.configure({ history: { backups: 0 } });
    await world.start();
    const api = world.api();
    await until('the search index', async () => !(await api.get('/api/search?q=cart')).isIndexing);

    /** The slowest of the writes that are made until `isOver`. */
    async function slowestWrite(isOver: () => boolean): Promise<number> {
      let slowest = 0;
      for (let count = 0; !isOver(); count++, await sleep(50))
        slowest = Math.max(
          slowest,
          await timed(() => api.post('/api/drafts', { name: 'bench', value: String(count) })),
        );
      return slowest;
    }

    const start = performance.now();
    await world.configure({ history: { backups: 1, backup_hours: 0.0003 } });
    const ours = await slowestWrite(() => listBackups(world.paths).length > 0);
    const took = performance.now() - start;
    await world.configure({ history: { backups: 0, backup_hours: 6 } });
    const end = performance.now() + took;
    const baseline = await slowestWrite(() => performance.now() > end);
    const what = `Slowest write during a backup of ${EVENTS} events, done in ${(took / 1000).toFixed(1)} s`;
    return [{ what, ours, baseline, baselineName: 'with no backup', unit: 'ms', target: { within: 50 } }];
  } finally {
    await world.close();
  }
}
