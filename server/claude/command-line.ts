import { messageOf } from '../contract/errors.ts';
import { type Flags, firstWord, readFlags, takeFlag } from './flags.ts';

/** What `claude ARGS` asks for. `ungated` holds a conversation that aipager cannot host, and `tool` holds none. */
export type CommandLine =
  | { kind: 'tool' }
  | { kind: 'ungated'; reason: string; isPrinting?: boolean }
  | { kind: 'session'; flags: Flags; worktree?: { name?: string } };

/** Those of Claude Code 2.1.358, with the ones that its help leaves out. */
const SUBCOMMANDS = new Set(
  `accept-program agents attach auth auto-mode daemon doctor gateway import install kill logs mcp plugin plugins project
  purge respawn rm setup-token stop ultrareview update upgrade`.split(/\s+/),
);
const REMOTE_CONTROL = ['remote-control', 'rc'];
const INFORMING = ['--help', '-h', '--version', '-v', '-V'];
/** As the first argument, each of these settles that no conversation follows. */
export const TOOL_WORDS = [...SUBCOMMANDS, ...INFORMING];
const PRINTING = /^(--print|-[cd]*p[cd]*)$/;

/** `listsCommand` is asked about a word that could be a subcommand of a later Claude Code. */
export async function readCommandLine(
  args: string[],
  listsCommand: (word: string) => Promise<boolean>,
): Promise<CommandLine> {
  const options = args.slice(0, [...args, '--'].indexOf('--'));
  const word = firstWord(args) ?? '';
  if (SUBCOMMANDS.has(word) || options.some((arg) => INFORMING.includes(arg))) return { kind: 'tool' };
  if (REMOTE_CONTROL.includes(word)) return { kind: 'ungated', reason: 'Remote Control starts its own sessions.' };
  if (options.some((arg) => PRINTING.test(arg)))
    return { kind: 'ungated', reason: 'Print mode cannot be hosted.', isPrinting: true };
  if (/^[a-z][a-z-]*$/.test(word) && (await listsCommand(word))) return { kind: 'tool' };
  const { rest, taken } = takeFlag(args, '--worktree');
  try {
    return { kind: 'session', flags: readFlags(rest), ...(taken && { worktree: { name: taken.value } }) };
  } catch (error) {
    return { kind: 'ungated', reason: messageOf(error) };
  }
}

/** Whether the output of `claude --help` has this subcommand. */
export function helpLists(help: string, word: string): boolean {
  const commands = help.split(/^Commands:$/m)[1] ?? '';
  return [...commands.matchAll(/^ {2}(\S+)/gm)].some(([, names = '']) => names.split('|').includes(word));
}
