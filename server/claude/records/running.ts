import path from 'node:path';
import * as z from 'zod';
import type { OutsideSession } from '../../contract/outside.ts';
import { namesIn, readObject } from '../settings/layers.ts';

/** What a Claude Code says of itself. One that was killed leaves this behind, so it proves no process. */
export type RunningRecord = Pick<
  OutsideSession,
  'conversationId' | 'cwd' | 'status' | 'runsIn' | 'pid' | 'hasBackgroundCommand'
> & {
  claudeHome: string;
  /** The name that `--resume` finds it by. */
  name?: string;
  startedAt: number;
  /** When it began on this conversation. */
  since: number;
  statusAt: number;
  promptedAt: number;
  /** On Linux: when its process began, in ticks since the boot, and the namespace in which `pid` holds. */
  processStart?: string;
  pidDomain?: string;
};

const optional = <Value>(schema: z.ZodType<Value>) => schema.optional().catch(undefined);
const Stored = z.object({
  pid: z.int().min(1),
  sessionId: z.uuid(),
  cwd: z.string(),
  startedAt: z.number(),
  kind: optional(z.string()),
  entrypoint: optional(z.string()),
  name: optional(z.string()),
  status: optional(z.string()),
  procStart: optional(z.string()),
  pidDomain: optional(z.string()),
  sessionSince: optional(z.number()),
  statusUpdatedAt: optional(z.number()),
  promptedAt: optional(z.number()),
});

/** `shell` is idle with a command in the background. A subagent in the background counts as `busy`. */
const STATUSES = new Map<string, OutsideSession['status']>([
  ['idle', 'idle'],
  ['shell', 'idle'],
  ['busy', 'working'],
  ['waiting', 'waiting'],
]);

function placeOf({ kind = 'interactive', entrypoint = 'cli' }: z.infer<typeof Stored>): OutsideSession['runsIn'] {
  if (kind !== 'interactive') return 'background';
  if (entrypoint === 'cli') return 'terminal';
  return /^(sdk-|mcp$)|github-action/.test(entrypoint) ? 'script' : 'editor';
}

/** The record of one process. `claude agents --json` lists the same files, but leaves out when each process began. */
export function readRunningRecord(claudeHome: string, pid: number): RunningRecord | undefined {
  const file = path.join(claudeHome, 'sessions', `${pid}.json`);
  // Claude Code may be in the middle of writing it.
  const stored = Stored.safeParse(readObject(file)).data ?? Stored.safeParse(readObject(file)).data;
  if (stored?.pid !== pid) return undefined;
  const { sessionId: conversationId, cwd, name, startedAt, status = '', pidDomain } = stored;
  return {
    ...{ pid, conversationId, cwd, claudeHome, name, startedAt, runsIn: placeOf(stored), pidDomain },
    status: STATUSES.get(status) ?? 'unknown',
    hasBackgroundCommand: status === 'shell',
    since: stored.sessionSince ?? startedAt,
    statusAt: stored.statusUpdatedAt ?? startedAt,
    promptedAt: stored.promptedAt ?? 0,
    processStart: stored.procStart,
  };
}

export function readRunningRecords(claudeHome: string): RunningRecord[] {
  return namesIn(path.join(claudeHome, 'sessions'))
    .filter((name) => /^\d+\.json$/.test(name))
    .flatMap((name) => readRunningRecord(claudeHome, Number.parseInt(name, 10)) ?? []);
}

/** Where Claude Code puts the transcript, unless the folder's name is very long or Claude has entered a worktree. */
export const usualTranscriptOf = ({ claudeHome, cwd, conversationId }: RunningRecord): string =>
  path.join(claudeHome, 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'), `${conversationId}.jsonl`);
