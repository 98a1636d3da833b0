import { takeFlag } from '../../server/claude/flags.ts';
import { transcriptsIn } from '../../server/claude/records/history.ts';
import { conversationOpenedBy } from '../../server/claude/records/opened-by-flags.ts';
import { createRunning } from '../../server/host/outside/running.ts';

/** Alone, or among other short flags as in `-cp`. */
const CONTINUING = /^(--continue|-[cdp]*c[cdp]*)$/;
const WRITES_ELSEWHERE = ['--fork-session', '--no-session-persistence'];

type Line = { args: string[]; isPrinting: boolean; folder: string; claudeHome: string };

async function conversationOf({ args, isPrinting, folder, claudeHome }: Line): Promise<string | undefined> {
  const options = args.slice(0, [...args, '--'].indexOf('--'));
  if (options.some((arg) => WRITES_ELSEWHERE.includes(arg))) return undefined;
  const named = takeFlag(options, '--resume').taken?.value;
  if (named) return conversationOpenedBy([`--resume=${named}`], folder, claudeHome);
  if (!options.some((arg) => CONTINUING.test(arg))) return undefined;
  // Only print mode continues a conversation that a script began.
  if (isPrinting) return conversationOpenedBy(['--continue'], folder, claudeHome);
  for await (const { id } of transcriptsIn(claudeHome, folder)) return id;
  return undefined;
}

/** The id of the session of aipager's whose conversation the real program would write to, given these arguments. */
export async function sessionWrittenBy(line: Line): Promise<string | undefined> {
  const hosted = createRunning(() => [line.claudeHome])
    .all()
    .filter(({ hostedAs }) => hostedAs);
  if (hosted.length === 0) return undefined;
  const opened = await conversationOf(line);
  return hosted.find(({ conversationId }) => conversationId === opened)?.hostedAs;
}
