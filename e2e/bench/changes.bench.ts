import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { startWorld, type World } from '../harness/start-world.ts';
import { type Figure, median, timed } from './figure.ts';
import { replayedSession, useQuietClaude } from './replay.ts';

const FILES = 20_000;
const SMALL_TURNS = 21;
const LARGE_TURNS = 7;
const DIFFS_PER_TURN = 5;

const nameOf = (at: number) => `pkg${at % 40}/dir${at % 1000}/file${at}.ts`;
const source = (seed: string, lines: number) =>
  Array.from({ length: lines }, (_, at) => `export const value${at} = compute('${seed}', ${at});\n`).join('');

export default async function (): Promise<Figure[]> {
  const world = await startWorld();
  try {
    return await measure(world);
  } finally {
    await world.close();
  }
}

/** Draws the input box, and then the window titles that are added to a file. A turn closes when its title is at rest. */
async function useTitledClaude(world: World) {
  const titles = world.write(`${world.root}/titles`, '');
  await useQuietClaude(world, `exec tail -f '${titles}'`);
  return (title: string) => fs.appendFileSync(titles, `\x1b]0;${title}\x07`);
}

async function measure(world: World): Promise<Figure[]> {
  const git = (...args: string[]) => promisify(execFile)('git', args, { cwd: world.project, env: world.env });
  const commit = () => git('-c', 'gc.auto=0', 'commit', '-qam', 'More');
  // git reads a file again while it is as new as the index, which would flatter us.
  for (let at = 0; at < FILES; at++) fs.utimesSync(world.write(nameOf(at), source(`file ${at}`, 20)), 1e9, 1e9);
  await git('add', '-A');
  await commit();

  const setTitle = await useTitledClaude(world);
  const session = await replayedSession(world, () => world.session({ ready: false, level: 'full' }));
  const get = (route: string, query: Record<string, string>) =>
    world.api().get(`/api/sessions/${session.id}/${route}?${new URLSearchParams(query)}`);
  await get('changes', { scope: 'session' });

  let added = 0;
  function append(files: number[], text: (at: number) => string): void {
    for (const at of files) {
      fs.appendFileSync(path.join(world.project, nameOf(at)), text(at));
      added += text(at).split('\n').length - 1;
    }
  }

  /** A turn with one call that may write. Gives the time from its prompt until the gate lets that call go. */
  async function turn(work: () => void) {
    const tool_input = { file_path: path.join(world.project, 'notes.md'), content: '' };
    const call = { tool_use_id: `toolu_${randomUUID()}`, tool_name: 'Write', tool_input };
    const ended = (await session.events('turn')).length;
    setTitle('◐ Working');
    const waited = await timed(async () => {
      await session.beginTurn();
      const { hookSpecificOutput } = await session.post('PreToolUse', call);
      if (hookSpecificOutput.permissionDecision !== 'allow') throw new Error(JSON.stringify(hookSpecificOutput));
    });
    work();
    await session.post('PostToolUse', call);
    await session.post('SessionStart', { hook_event_name: 'Stop', last_assistant_message: 'Done.' });
    setTitle('✳ Idle');
    const { turnId } = await session.wait('the end of the turn', async () => (await session.events('turn'))[ended]);
    await session.wait('the count of its lines', async () => (await session.get()).added === added);
    return { waited, turnId };
  }

  const [waits, statuses] = [[], []];
  for (let round = 0; round < SMALL_TURNS; round++) {
    const ten = Array.from({ length: 10 }, (_, at) => round * 10 + at);
    append(ten, (at) => source(`small ${round} ${at}`, 5));
    waits.push((await turn(() => {})).waited);
    statuses.push(await timed(() => git('status', '--porcelain')));
  }

  const many = Array.from({ length: 300 }, (_, at) => at * 61);
  const [indexes, numstats, diffs, gitDiffs] = [[], [], [], []];
  for (let round = 0; round < LARGE_TURNS; round++) {
    await commit();
    const secret = `const token = '${world.token}';\n`;
    const { turnId } = await turn(() => append(many, (at) => source(`large ${round} ${at}`, 66) + secret));
    const range = { scope: 'turn', turn: turnId };
    let files = [];
    indexes.push(await timed(async () => ({ files } = await get('changes', range))));
    if (files.length !== many.length) throw new Error(`The index lists ${files.length} files.`);
    numstats.push(await timed(() => git('diff', '--numstat')));
    for (const { path: name, version } of files.slice(0, DIFFS_PER_TURN)) {
      let diff = '';
      diffs.push(
        await timed(async () => (diff = JSON.stringify(await get('changes/diff', { ...range, path: name, version })))),
      );
      if (!diff.includes('const token') || diff.includes(world.token)) throw new Error(`Not redacted: ${name}`);
      gitDiffs.push(await timed(() => git('diff', '--', name)));
    }
  }

  const figure = (what: string, ours: number[], baselineName: string, theirs: number[], target: Figure['target']) => ({
    ...{ what, ours: median(ours), baselineName, baseline: median(theirs) },
    ...{ unit: 'ms', target },
  });
  return [
    figure('From a prompt to its first write, with a snapshot of 20,000 files', waits, 'git status', statuses, {
      atMost: 3,
    }),
    figure('Index of a 300-file, 20,100-line turn', indexes, 'git diff --numstat', numstats, { atMost: 3 }),
    figure('One redacted diff of that turn', diffs, 'git diff of that file', gitDiffs, { within: 50 }),
  ];
}
