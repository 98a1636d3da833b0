import { makeBusy } from '../guards/busy.ts';
import { startWorld } from '../harness/start-world.ts';
import { until } from '../harness/until.ts';
import { type Figure, timed } from './figure.ts';

const RUNS = 5;
const IDLE = 4;

/** From the start of `aipager estop`, or of the request, until `ps` lists none of a session's five commands. */
export default async function measure(): Promise<Figure[]> {
  const world = await startWorld();
  const ways = {
    'from the app': () => world.api().post('/api/estop'),
    'from the CLI': () => world.cli('estop'),
    'from the CLI with the daemon down': () => world.cli('estop'),
  };
  try {
    const figures: Figure[] = [];
    for (let idle = 0; idle < IDLE; idle++) await world.session();
    for (const [way, stop] of Object.entries(ways)) {
      const times = [];
      for (let run = 0; run < RUNS; run++) {
        const session = await world.session({ level: 'full' });
        const running = await makeBusy(world, session);
        if (way.endsWith('down')) await world.kill();
        const stopping = [];
        times.push(
          await timed(() => {
            stopping.push(stop());
            return until('the commands to end', () => running() === 0);
          }),
        );
        await Promise.all(stopping);
        await world.cli('estop', 'resume');
        await world.start();
        await world.api().delete(`/api/sessions/${session.id}`);
        await session.status('ended');
      }
      const what = `e-stop ${way}, beside ${IDLE} idle sessions, slowest of ${RUNS}`;
      const second = { baseline: 1000, baselineName: 'one second', unit: 'ms' };
      figures.push({ what, ours: Math.max(...times), ...second, target: { atMost: 1 } });
    }
    return figures;
  } finally {
    await world.close();
  }
}
