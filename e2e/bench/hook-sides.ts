import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hostPathsOf } from '../../server/host/paths.ts';
import { openDesk } from '../harness/desk.ts';
import { CLAUDE } from '../harness/machine.ts';
import type { World } from '../harness/start-world.ts';
import { until } from '../harness/until.ts';
import { bash, type Move } from '../stand-ins/model.ts';

/** A real Claude Code with a project of its own. */
export type Side = {
  world: World;
  project: string;
  send(prompt: string): Promise<unknown>;
  ended(answer: string): Promise<unknown>;
};

const CALLS: Record<string, (file: string, at: number) => Move> = {
  Read: (file, at) => ({ tool: 'Read', input: { file_path: `${file}.${at}` } }),
  Edit: (file_path, at) => ({ tool: 'Edit', input: { file_path, old_string: `=${at};`, new_string: `=${at + 1};` } }),
  // It fails outside the sandbox, and counts as a command that may write.
  Bash: (file) => bash(`test -n "$SANDBOX_RUNTIME" && touch ${path.basename(file)}`),
};

/** A session with the default guards, and the settings that it was launched with. No call of `CALLS` is asked. */
export async function gatedSide(world: World) {
  const unasked = { permissions: { allow: ['Edit(**)'] }, autonomy: { auto_allow_sandboxed: true } };
  // The stand-in registry is on loopback, so each command would start a relay to it, which a public one does not need.
  const security = { sandbox: { package_registries: false } };
  await world.configure({ ...unasked, security, notifications: { answers: false } });
  const session = await world.session();
  const settings = fs.readFileSync(hostPathsOf(world.paths, session.id).settings, 'utf8');
  const side: Side = {
    world,
    project: world.project,
    send: (prompt) => session.send(prompt),
    ended: () => session.status('idle'),
  };
  return { side, settings };
}

/** Claude Code alone, with the sandbox of those settings and only these hooks. */
export async function bareSide(world: World, project: string, settings: string, hooks = {}) {
  const { sandbox, permissions } = JSON.parse(settings.replaceAll(world.project, project));
  const own = { sandbox, permissions: { ...permissions, allow: ['Bash', 'Edit'] }, hooks };
  const file = world.write(`${project}.json`, JSON.stringify(own));
  const desk = openDesk([CLAUDE, '--permission-mode=manual', `--settings=${file}`], project, world.env);
  await desk.shows('❯');
  return { world, project, send: desk.submit, ended: desk.shows };
}

let turns = 0;

/** Plays a turn of calls. Returns the time from each reply of the model to the next request, which is one whole call. */
export async function timeCalls(side: Side, tool: string, count: number, thinkMs = 0): Promise<number[]> {
  const { world, project } = side;
  const [prompt, answer] = [`Turn ${++turns} of calls`, `Finished turn ${turns}.`];
  const file = world.write(`${project}/turn-${turns}.txt`, 'count=0;\n');
  if (tool === 'Read') for (let at = 0; at < count; at++) world.write(`${file}.${at}`, 'A line.\n');
  const gaps: number[] = [];
  let repliedAt: number | undefined;
  const step = (move: Move | string) => async () => {
    if (repliedAt) gaps.push(performance.now() - repliedAt);
    if (thinkMs > 0) await sleep(thinkMs);
    repliedAt = performance.now();
    return move;
  };
  const moves = Array.from({ length: count }, (_, at) => CALLS[tool](file, at));
  // A file has to be read before it is edited. The first call also waits for the turn's own snapshot.
  const opening = [{ tool: 'Read', input: { file_path: file } }, bash(`touch ${path.basename(file)}.begun`)];
  world.model.script(prompt, [...opening, ...[...moves, answer].map(step)]);
  await side.send(prompt);
  for (let call = 1; call <= count; call++) await until('a call', () => gaps.length >= call);
  const failed = world.model.results(prompt).find(({ isError }) => isError);
  if (failed) throw new Error(`A call failed: ${failed.text}`);
  await side.ended(answer);
  return gaps;
}
