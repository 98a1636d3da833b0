import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { version } from '../../../package.json' with { type: 'json' };
import type { Paths } from '../../config/paths.ts';
import { readOrCreateKey } from '../../config/private-file.ts';
import { MachineName } from '../../contract/machines.ts';
import { parseJson } from '../../store/json.ts';
import { LinkFailure } from './failure.ts';
import { greetingLine, MARK } from './opening.ts';
import type { Pipe } from './pipe.ts';
import { PROTOCOL } from './protocol.ts';

/** Every version reads this much of another's greeting. */
const Versions = z.object({ speaks: z.number(), oldest: z.number(), version: z.string().max(50) });

/** The dialling end sends one, and the other answers with its own or with a refusal. */
const Greeting = Versions.extend({
  /** Random, and kept for good. */
  id: z.string().min(1).max(100),
  /** What the sender calls itself. */
  name: MachineName,
  /** What the hub calls the machine. */
  machine: MachineName,
  /** A person has just asked for this link. Without it, only a link that both ends still know comes up. */
  isNew: z.boolean(),
  /** From a hub that knows a machine by that name already: its id. */
  expects: z.string().optional(),
});
export type Greeting = z.infer<typeof Greeting>;

const Refused = z.object({ kind: z.enum(['offline', 'failed', 'unlinked']), refusal: z.string().max(2000) });

/** A shell's start-up files may print before the link begins. */
const NOISE_BYTES = 64 * 1024;
export const GREETING_MS = 30_000;

export const hostName = (): string =>
  MachineName.safeParse(os.hostname().split('.')[0]?.slice(0, 32)).data ?? 'machine';

export function ownGreeting(paths: Paths, { machine, isNew }: Pick<Greeting, 'machine' | 'isNew'>): Greeting {
  const id = readOrCreateKey(path.join(paths.stateDir, 'machine-id'));
  return { ...PROTOCOL, version, id, name: hostName(), machine, isNew };
}

/** The other end's greeting, or null if none comes. What follows it stays in the pipe. Throws its refusal. */
export async function readGreeting(pipe: Pipe): Promise<Greeting | null> {
  const text = await readLine(pipe).catch(() => null);
  const refused = parseJson(Refused, text);
  if (refused) throw new LinkFailure(refused.kind, refused.refusal);
  const theirs = parseJson(Versions, text);
  if (theirs && (theirs.speaks < PROTOCOL.oldest || theirs.oldest > PROTOCOL.speaks)) {
    const older = theirs.speaks < PROTOCOL.speaks ? theirs.version : version;
    const fix = `Run \`aipager update\` where ${older} is installed.`;
    throw new LinkFailure('failed', `aipager ${version} and ${theirs.version} are too far apart to link. ${fix}`);
  }
  return parseJson(Greeting, text);
}

async function readLine({ input }: Pipe): Promise<string | null> {
  let seen = Buffer.alloc(0);
  for await (const chunk of input.iterator({ destroyOnReturn: false })) {
    seen = Buffer.concat([seen, chunk]);
    const start = seen.indexOf(MARK);
    const end = start < 0 ? -1 : seen.indexOf('\n', start);
    if (end >= 0) {
      input.unshift(seen.subarray(end + 1));
      return seen.toString('utf8', start + MARK.length, end);
    }
    if (seen.length > NOISE_BYTES) break;
  }
  return null;
}

/** For the end that was dialled. `admit` returns the greeting to answer with, or throws. Null if no link came of it. */
export async function answerGreeting(pipe: Pipe, admit: (theirs: Greeting) => Greeting): Promise<Greeting | null> {
  const deadline = setTimeout(pipe.close, GREETING_MS).unref();
  try {
    const theirs = await readGreeting(pipe);
    if (!theirs) throw new LinkFailure('failed', 'That is no greeting of aipager.');
    pipe.output.write(greetingLine(admit(theirs)));
    clearTimeout(deadline);
    return theirs;
  } catch (error) {
    const { kind, message } = LinkFailure.of(error);
    pipe.output.end(greetingLine({ kind, refusal: message }), pipe.close);
    return null;
  }
}
