import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { Decision, ToolCall, ToolInput } from '../../contract/decision.ts';
import type { EntryOf } from '../../contract/timeline.ts';
import type { Redactor } from '../../guards/redactor.ts';
import type { Database } from '../../store/database.ts';
import { bodyRow } from '../../store/json.ts';
import type { Records } from '../records.ts';
import type { Authors } from '../turns/authors.ts';
import { previewInput, summarise } from './preview.ts';
import type { Timeline, TimelineEventOf } from './timeline.ts';

/** A tool call, from the gate until its result. */
export const CallRecord = z.object({
  /** The agent's id for it. */
  id: z.string(),
  tool: z.string(),
  /** Of its input as the gate saw it. */
  digest: z.string(),
  /** The key of its authorship. */
  by: z.string(),
  /** The id of its wait at the gate. */
  wait: z.string(),
  /** A person has already allowed it at the gate, with a code. */
  granted: z.boolean().optional(),
  /** A subagent has been attributed to it. */
  launched: z.boolean().optional(),
});
export type CallRecord = z.infer<typeof CallRecord>;

type CallEntry = EntryOf<'tool'>;

export type Calls = {
  /** Records a call with the gate's decision, and adds it to the timeline. */
  add(sessionId: string, call: ToolCall & Pick<CallRecord, 'id' | 'by' | 'wait'>, decision: Decision): void;
  /** Adds a line for a call that ended before it reached the gate, or whose record from there is lost. */
  addUngated(
    sessionId: string,
    call: ToolCall & Pick<CallRecord, 'id' | 'by'>,
    end: Pick<CallEntry, 'state' | 'output'> & { decision?: Decision },
    position?: number | 'end',
  ): void;
  /** Moves its line. */
  move(sessionId: string, id: string, position: number | 'end'): void;
  save(sessionId: string, call: CallRecord, open?: boolean): void;
  find(sessionId: string, id: string): CallRecord | undefined;
  /** Those without a result yet, oldest first. */
  open(sessionId: string): CallRecord[];
  /** The sessions that have one. */
  sessionsWithOpen(): string[];
  entry(sessionId: string, id: string): TimelineEventOf<'tool'> | undefined;
  /** Changes the call's line in the timeline. A final state closes the call. */
  update(sessionId: string, id: string, change: Partial<CallEntry>): void;
  /** Changes the line of a call that has returned, as the task that it started goes on. */
  follow(sessionId: string, id: string, change: Pick<CallEntry, 'taskId' | 'state' | 'output'>): void;
  /** Closes the open calls of one turn or subagent, or of all. */
  interrupt(sessionId: string, by?: string): void;
};

const callKey = (id: string): string => `tool:${id}`;
export const isOpen = (state: CallEntry['state']): boolean => state === 'asked' || state === 'running';

/** The same for two inputs that differ only in the order of their fields. */
export function digestOf(input: ToolInput): string {
  const fields = Object.entries(input).sort(([a], [b]) => a.localeCompare(b));
  return createHash('sha256').update(JSON.stringify(fields)).digest('base64url');
}

const Row = bodyRow(CallRecord);
const SessionIdRow = z.object({ session_id: z.string() }).transform((row) => row.session_id);

/** The layer of a call that the gate never saw. */
export const UNGATED = 'not_run';
const NOT_RUN: Decision = {
  verdict: 'deny',
  layer: UNGATED,
  reason: 'Claude Code did not run it, so it never reached the policy.',
  risk: 'low',
  rules: 'none',
};

const STATES = { allow: 'running', ask: 'asked', deny: 'denied' } as const;

type CallsDeps = { db: Database; redactor: Redactor; records: Records; timeline: Timeline; authors: Authors };

export function createCalls({ db, redactor, records, timeline, authors }: CallsDeps): Calls {
  function shown(
    sessionId: string,
    { id, tool, input, by }: ToolCall & Pick<CallRecord, 'id' | 'by'>,
  ): Omit<CallEntry, 'state' | 'decision'> {
    const summary = summarise({ tool, input }, records.get(sessionId).checkout, redactor.redact);
    const { parent } = authors.of(sessionId, by);
    return { type: 'tool', toolUseId: id, tool, summary, input: previewInput(input, redactor.redact), parent };
  }

  function changeLine(sessionId: string, id: string, change: Partial<CallEntry>): void {
    const before = calls.entry(sessionId, id);
    if (before) timeline.put(sessionId, callKey(id), { ...before, ...change });
  }

  const calls: Calls = {
    add(sessionId, call, decision) {
      const { id, tool, input, by, wait } = call;
      const state = STATES[decision.verdict];
      const entry = { ...shown(sessionId, call), state, decision };
      calls.save(sessionId, { id, tool, digest: digestOf(input), by, wait }, isOpen(state));
      timeline.put(sessionId, callKey(id), entry);
      if (records.get(sessionId).turn)
        records.update(sessionId, { activity: `${tool} ${entry.summary}`.trim(), updatedAt: Date.now() });
    },
    addUngated: (sessionId, call, end, position) =>
      void timeline.put(
        sessionId,
        callKey(call.id),
        { ...shown(sessionId, call), decision: NOT_RUN, ...end },
        position,
      ),
    move(sessionId, id, position) {
      const entry = calls.entry(sessionId, id);
      if (entry) timeline.put(sessionId, callKey(id), entry, position);
    },
    save(sessionId, call, open = true) {
      const sql =
        'INSERT INTO calls VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET open = excluded.open, body = excluded.body';
      db.run(sql, sessionId, call.id, Number(open), Date.now(), JSON.stringify(call));
    },
    find: (sessionId, id) => db.get(Row, 'SELECT body FROM calls WHERE session_id = ? AND id = ?', sessionId, id),
    open(sessionId) {
      const sql = 'SELECT body FROM calls INDEXED BY calls_open WHERE session_id = ? AND open ORDER BY rowid';
      return db.all(Row, sql, sessionId);
    },
    sessionsWithOpen: () =>
      db.all(SessionIdRow, 'SELECT DISTINCT session_id FROM calls INDEXED BY calls_open WHERE open'),
    entry: (sessionId, id) => timeline.find(sessionId, callKey(id), 'tool'),
    follow: changeLine,
    update(sessionId, id, change) {
      changeLine(sessionId, id, change);
      if (change.state && !isOpen(change.state))
        db.run('UPDATE calls SET open = 0 WHERE session_id = ? AND id = ?', sessionId, id);
    },
    interrupt(sessionId, by) {
      for (const call of calls.open(sessionId))
        if (by === undefined || call.by === by) calls.update(sessionId, call.id, { state: 'interrupted' });
    },
  };
  return calls;
}
