import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { ToolInput } from '../contract/decision.ts';
import type { EntryOf } from '../contract/timeline.ts';
import type { Base } from '../store/base.ts';
import { bodyRow } from '../store/json.ts';
import type { EventOf, Timeline } from './timeline.ts';

/** A tool call, from the gate until its result. */
export const Call = z.object({
  /** Claude Code's `tool_use_id`. */
  id: z.string(),
  tool: z.string(),
  /** Of its input as the gate saw it. */
  digest: z.string(),
  /** The key of its authorship. */
  by: z.string(),
  /** The host's id for its wait at the gate. */
  wait: z.string(),
  /** A person has already allowed it at the gate, with a code. */
  granted: z.boolean().optional(),
  /** A subagent has been put down to it. */
  launched: z.boolean().optional(),
});
export type Call = z.infer<typeof Call>;

type Shown = EntryOf<'tool'>;

export type Calls = {
  save(sessionId: string, call: Call, open?: boolean): void;
  find(sessionId: string, id: string): Call | undefined;
  /** Those without a result yet, oldest first. */
  open(sessionId: string): Call[];
  shown(sessionId: string, id: string): EventOf<'tool'> | undefined;
  /** Changes the call's line in the timeline. A final state closes the call. */
  show(sessionId: string, id: string, change: Partial<Shown>): void;
};

export const callKey = (id: string): string => `tool:${id}`;
export const isOpen = (state: Shown['state']): boolean => state === 'asked' || state === 'running';

/** The same for two inputs that differ only in the order of their fields. */
export function digestOf(input: ToolInput): string {
  const fields = Object.entries(input).sort(([a], [b]) => a.localeCompare(b));
  return createHash('sha256').update(JSON.stringify(fields)).digest('base64url');
}

const Row = bodyRow(Call);

export function createCalls({ db, timeline }: Base & { timeline: Timeline }): Calls {
  const shown: Calls['shown'] = (sessionId, id) => timeline.find(sessionId, callKey(id), 'tool');
  return {
    save(sessionId, call, open = true) {
      const sql =
        'INSERT INTO calls VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET open = excluded.open, body = excluded.body';
      db.run(sql, sessionId, call.id, Number(open), Date.now(), JSON.stringify(call));
    },
    find: (sessionId, id) => db.get(Row, 'SELECT body FROM calls WHERE session_id = ? AND id = ?', sessionId, id),
    open: (sessionId) =>
      db.all(
        Row,
        'SELECT body FROM calls INDEXED BY calls_open WHERE session_id = ? AND open ORDER BY rowid',
        sessionId,
      ),
    shown,
    show(sessionId, id, change) {
      const before = shown(sessionId, id);
      if (before) timeline.put(sessionId, callKey(id), { ...before, ...change });
      if (change.state && !isOpen(change.state))
        db.run('UPDATE calls SET open = 0 WHERE session_id = ? AND id = ?', sessionId, id);
    },
  };
}
