import path from 'node:path';
import type { World } from '../harness/start-world.ts';
import { bash, type Move, type Step, type Use } from '../stand-ins/model.ts';
import type { Chance } from './chance.ts';
import type { CallKind, Ledger } from './ledger.ts';

export const RULES = { allow: ['Bash(./mark free *)'], deny: ['Bash(./mark barred *)'] };
/** Each call leaves a file named for its mark, with a line for every time that it ran, and another when it has ended. */
export const MARK_PROGRAM = `#!/bin/sh
echo ran >> "ran/$2"
sleep "$3"
: > "ended/$2"
exit "\${4:-0}"
`;
const SERVER_SECONDS = 86_400;

type Turn = { world: World; ledger: Ledger; chance: Chance; session: { name: string; folder: string } };

/** Scripts the turn that a message begins. A reply that Claude asks for again has calls with new marks. */
export function scriptTurn({ world, ledger, chance, session }: Turn, message: string): void {
  function newMark(kind: CallKind): string {
    const mark = `c${ledger.calls.size + 1}x`;
    ledger.calls.set(mark, kind);
    ledger.reach('call', session.name, `${mark} ${kind}`);
    return mark;
  }
  const command = (kind: CallKind, seconds = 0) => bash(`./mark ${kind} ${newMark(kind)} ${seconds}`) as Use;
  const write = () => ({
    tool: 'Write',
    input: { file_path: path.join(session.folder, 'ran', newMark('asked')), content: 'ran\n' },
  });
  function background(kind: CallKind, seconds: number, exitCode?: number): Move {
    const mark = newMark(kind);
    ledger.shells.set(mark, { session: session.name, at: Date.now(), exitCode, isStopped: false });
    return bash(`./mark ${kind} ${mark} ${seconds} ${exitCode ?? 0}`, { run_in_background: true });
  }
  const [seconds, exitCode] = [chance.between(1, 4), chance.pick([0, 0, 3])];
  const shellKind = chance.pick(['asked', 'free'] as const);
  function delegate(): Move {
    const prompt = `Errand e${ledger.messages.size}-${ledger.calls.size}x`;
    world.model.script(prompt, [() => command('asked')]);
    return { tool: 'Agent', input: { description: 'Run an errand', prompt, subagent_type: 'general-purpose' } };
  }
  const moves: (() => Move)[] = [
    () => command('asked'),
    () => ({ text: 'One moment.', ...command('asked') }),
    () => command('asked', 1),
    () => command('free'),
    () => command('barred'),
    () => ({ tools: [command('asked'), command('asked')] }),
    write,
    delegate,
    () => background(shellKind, seconds, exitCode),
    () => background(shellKind, SERVER_SECONDS),
  ];

  const steps: Step[] = [
    ...Array.from({ length: chance.between(1, 2) }, () => chance.pick(moves)),
    () => {
      ledger.reach('reply', session.name, message);
      return `Finished ${message}.`;
    },
  ];
  world.model.script(`Task ${message}`, steps);
}
