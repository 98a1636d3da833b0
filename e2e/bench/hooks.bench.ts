import { openDesk } from '../harness/desk.ts';
import { CLAUDE } from '../harness/machine.ts';
import { startWorld } from '../harness/start-world.ts';
import { until } from '../harness/until.ts';
import { type Figure, median } from './figure.ts';
import { bareNodeMs } from './processes.ts';

const ROUNDS = 6;
const CALLS = 20;

/** The time from one request to the model to the next is one whole tool call. Turns alternate between the two sides. */
export default async function (): Promise<Figure[]> {
  const world = await startWorld();
  await world.configure({ notifications: { answers: false } });
  const bare = openDesk([CLAUDE, '--permission-mode=manual'], world.project, world.env);
  try {
    const session = await world.session();
    await bare.shows('❯');
    const sides = { gated: (prompt: string) => session.send(prompt), bare: bare.submit };
    const gaps = { gated: [], bare: [] };
    for (let round = 0; round < ROUNDS; round++) {
      for (const [side, submit] of Object.entries(sides)) {
        const prompt = `Read the files, ${side} ${round}`;
        const times: number[] = [];
        const read = (file_path: string) => () =>
          times.push(performance.now()) && { tool: 'Read', input: { file_path } };
        const steps = Array.from({ length: CALLS }, (_, at) =>
          read(world.write(`${side}/${round}-${at}.txt`, 'A line.\n')),
        );
        world.model.script(prompt, [...steps, `Finished ${round}.`]);
        await submit(prompt);
        await until('the turn', () => world.model.results(prompt).length === CALLS);
        if (world.model.results(prompt).some(({ isError }) => isError)) throw new Error('A call was refused.');
        await (side === 'bare' ? bare.shows(`Finished ${round}.`) : session.status('idle'));
        // The first round warms both up.
        if (round > 0) gaps[side].push(...times.slice(1).map((time, at) => time - times[at]));
      }
    }
    const [ours, baseline] = [median(gaps.gated) - median(gaps.bare), await bareNodeMs()];
    const what = `Time that all hooks add to a tool call of ${Math.round(median(gaps.bare))} ms`;
    return [{ what, ours, baseline, baselineName: 'node -e 0', unit: 'ms', target: { atMost: 1.5 } }];
  } finally {
    bare.close();
    await world.close();
  }
}
