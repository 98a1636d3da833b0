import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { type CommandLine, helpLists, readCommandLine } from '../../server/claude/command-line.ts';
import { takeFlag, valuesOf } from '../../server/claude/flags.ts';
import { SESSION_MARK } from '../../server/claude/group-witness.ts';
import { findPaths, isWithin, realPath } from '../../server/config/paths.ts';
import { shellWord } from '../../server/config/shell-quote.ts';
import { type DeskTarget, openSession, showSession } from '../desk.ts';
import { printError, say } from '../output.ts';
import { currentFolder, rulesAbove, sessionNameOf } from './folder.ts';
import { RUN_REAL_PROGRAM } from './protocol.ts';

type SessionLine = Extract<CommandLine, { kind: 'session' }>;

/** Claude Code soon draws over a line, so one that matters stays for this long first. */
const READING_MS = 1500;

/** Asked of the descriptors, since piped input must be left untouched for the real program. */
const hasTerminal = (): boolean => isatty(0) && isatty(1);

/** Does what `claude ARGS` stands for, and returns its exit code. */
export async function runClaude(args: string[]): Promise<number> {
  const line = await readCommandLine(args, listsCommand);
  if (line.kind === 'tool') return RUN_REAL_PROGRAM;
  if (line.kind === 'ungated') return runUngated(args, line.reason, line.isPrinting);
  const [folder, home] = [currentFolder(), realPath(findPaths().home)];
  if (!hasTerminal()) return runUngated(args, 'Its input or output is not a terminal.');
  if (process.env[SESSION_MARK]) return runUngated(args, 'This shell is inside a session.');
  if (isWithin(home, folder))
    return runUngated(args, 'This folder is no project. `aipager session NAME` starts a session here all the same.');

  const target = await targetOf(args, line, folder);
  if (!target) return 1;
  const above = rulesAbove(folder, home);
  if (above) await warn(`aipager: some rules in ${above} do not hold in a subfolder. Start there to have them all.`);
  if (await isEstopEngaged())
    await warn('aipager: the e-stop is engaged, so nothing runs until `aipager estop resume`.');
  const { session } = await openSession(target);
  // Attaching clears the screen, so what is on it is moved into the scrollback.
  process.stdout.write('\n'.repeat(process.stdout.rows));
  const { name, isDetached, status, failure } = await showSession(session);
  if (failure) printError(failure);
  else if (isDetached) say(`${name} runs on under aipager. Come back with: aipager session ${shellWord(name)}`);
  else say(`${name} has ended. Continue it with: aipager resume ${session.id}`);
  return status === RUN_REAL_PROGRAM ? 1 : (status ?? (failure ? 1 : 0));
}

/** Resuming removes the file, so an ordinary start need not load its reader. */
async function isEstopEngaged(): Promise<boolean> {
  const paths = findPaths();
  if (!fs.existsSync(path.join(paths.stateDir, 'estop.json'))) return false;
  return (await import('../../server/guards/estop-file.ts')).readEstop(paths).engaged;
}

async function listsCommand(word: string): Promise<boolean> {
  const { runProgram } = await import('../../server/config/run-program.ts');
  return helpLists((await runProgram('claude', ['--help'], { timeout: 30_000 })).stdout, word);
}

async function warn(text: string, isDrawnOver = hasTerminal()): Promise<void> {
  printError(text);
  if (isDrawnOver) await sleep(READING_MS);
}

async function runUngated(args: string[], reason: string, isPrinting = false): Promise<number> {
  const { ungatedNotice } = await import('./ungated.ts');
  const text = await ungatedNotice(args, reason, isPrinting);
  if (isatty(2)) await warn(text, hasTerminal() && !isPrinting);
  return RUN_REAL_PROGRAM;
}

/**
 * An earlier conversation is named to the daemon by its id. Left to Claude Code, `--continue` would open one that a
 * session is still writing to. Undefined when the person has picked none.
 */
async function targetOf(args: string[], line: SessionLine, folder: string): Promise<DeskTarget | undefined> {
  const { flags, worktree } = line;
  const name = sessionNameOf(valuesOf(flags.opening, '--name').at(-1) ?? worktree?.name, folder);
  const target = { name, numbered: true, worktree: worktree && true, args: takeFlag(args, '--worktree').rest };
  const { rest, taken } = takeFlag(target.args, '--resume');
  if (flags.opening.includes('--fork-session') || !(taken || flags.opening.includes('--continue'))) return target;
  const { latestConversation, pickConversation } = await import('./conversations.ts');
  const resume = await (taken ? pickConversation(folder, taken.value) : latestConversation(folder));
  return resume ? { ...target, resume, args: withoutContinue(rest) } : undefined;
}

function withoutContinue(args: string[]): string[] {
  const end = [...args, '--'].indexOf('--');
  return args.filter((arg, at) => at > end || !['-c', '--continue'].includes(arg));
}
