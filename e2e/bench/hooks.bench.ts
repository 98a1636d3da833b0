import { startWorld } from '../harness/start-world.ts';
import { type Figure, median, timed } from './figure.ts';
import { bareSide, gatedSide, type Side, timeCalls } from './hook-sides.ts';
import { runNode } from './processes.ts';

const ROUNDS = 5;
const target = { atMost: 0.7 };
/** After a pause, as a real model makes, a call that may write waits for a snapshot. */
const KINDS = [
  { what: 'Read', tool: 'Read', count: 16, target },
  { what: 'Edit', tool: 'Edit', count: 16, target },
  { what: 'sandboxed Bash', tool: 'Bash', count: 10, target },
  { what: 'Edit after a pause', tool: 'Edit', count: 5, thinkMs: 500 },
];

const doingNothing = (async: boolean) => [{ hooks: [{ type: 'command', command: ':', async }] }];
const EMPTY_HOOKS = {
  PreToolUse: doingNothing(false),
  PostToolUse: doingNothing(false),
  PostToolBatch: doingNothing(true),
};

/** Three real Claude Codes take turns: under aipager, with no hooks, and with a call's three hooks doing nothing. */
export default async function (): Promise<Figure[]> {
  const world = await startWorld();
  try {
    // A running Claude Code would write over the list of trusted folders.
    const [first, second] = ['bare', 'empty'].map((name) => world.makeProject(name));
    const { side: gated, settings } = await gatedSide(world);
    const bare = await bareSide(world, first, settings);
    const empty = await bareSide(world, second, settings, EMPTY_HOOKS);
    const gaps = KINDS.map(() => ({ gated: [], bare: [], empty: [] }));
    const starts: number[] = [];
    for (let round = 0; round <= ROUNDS; round++) {
      for (const [at, { tool, count, thinkMs }] of KINDS.entries()) {
        const sides: Record<string, Side> = tool === 'Read' ? { gated, bare, empty } : { gated, bare };
        for (const [name, side] of Object.entries(sides)) {
          const times = await timeCalls(side, tool, count, thinkMs);
          // The first round warms them up.
          if (round > 0) gaps[at][name].push(...times);
        }
        for (let run = 0; run < 3; run++) starts.push(await timed(() => runNode(['-e', '0'])));
      }
    }
    const node = { baseline: median(starts), baselineName: 'node -e 0', unit: 'ms' };
    const added = (at: number, name: string) => ({ ours: median(gaps[at][name]) - median(gaps[at].bare), ...node });
    return [
      ...KINDS.map(({ what, target }, at) => ({
        what: `Time that aipager adds to ${what}, of ${Math.round(median(gaps[at].bare))} ms`,
        ...added(at, 'gated'),
        target,
      })),
      { what: 'Time that three empty hooks add to Read', ...added(0, 'empty') },
    ];
  } finally {
    await world.close();
  }
}
