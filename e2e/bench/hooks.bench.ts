import { hookSettings, lineTarget } from '../../hook/command.ts';
import { type HookCall, serveHooks } from '../../hook/endpoint.ts';
import { serveHookLines } from '../../hook/line-endpoint.ts';
import { findCurl, findSocat } from '../../server/claude/program.ts';
import { startWorld, type World } from '../harness/start-world.ts';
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

/** A call's own three hooks, with a listener that answers at once in place of the host and the daemon. */
function hooksAnsweredAtOnce({ home, env }: World) {
  const [socket, lines] = [`${home}/posts.sock`, `${home}/lines.sock`];
  const hook = (call: HookCall) => call.respond({});
  serveHooks(socket, { hook, status() {} }).unref();
  serveHookLines(lines, hook).unref();
  const all = hookSettings({ curl: findCurl(env), socket }, lineTarget(findSocat(env), lines));
  return { PreToolUse: all.PreToolUse, PostToolUse: all.PostToolUse, PostToolBatch: all.PostToolBatch };
}

/** Four real Claude Codes take turns: under aipager, with no hooks, and with three hooks or one that are answered at once. */
export default async function (): Promise<Figure[]> {
  const world = await startWorld();
  try {
    // A running Claude Code would write over the list of trusted folders.
    const [first, second, third] = ['bare', 'three', 'one'].map((name) => world.makeProject(name));
    const { side: gated, settings } = await gatedSide(world);
    const bare = await bareSide(world, first, settings);
    const hooks = hooksAnsweredAtOnce(world);
    const three = await bareSide(world, second, settings, hooks);
    const one = await bareSide(world, third, settings, { PreToolUse: hooks.PreToolUse });
    const gaps = KINDS.map(() => ({ gated: [], bare: [], three: [], one: [] }));
    const starts: number[] = [];
    for (let round = 0; round <= ROUNDS; round++) {
      for (const [at, { tool, count, thinkMs }] of KINDS.entries()) {
        const sides: Record<string, Side> = tool === 'Read' ? { gated, bare, three, one } : { gated, bare };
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
      { what: 'Time that the same three hooks add to Read, if answered at once', ...added(0, 'three') },
      { what: "Time that the gate's hook alone adds to Read, if answered at once", ...added(0, 'one') },
    ];
  } finally {
    await world.close();
  }
}
