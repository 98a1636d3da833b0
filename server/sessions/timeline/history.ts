import * as z from 'zod';
import type { Rights } from '../../access/rights.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Recap } from '../../contract/sessions.ts';
import type { TimelineEvent } from '../../contract/timeline.ts';
import type { Database } from '../../store/database.ts';
import { CountRow } from '../../store/json.ts';
import { inSlices, type Steps } from '../../store/slices.ts';
import type { Messages } from '../messages/messages.ts';
import type { Records } from '../records.ts';
import type { Timeline } from './timeline.ts';

/** What has happened, for those who may see it. */
export type History = {
  events(
    actor: Actor,
    id: string,
    range?: { before?: number; from?: number },
  ): { events: TimelineEvent[]; more: boolean; unsent: TimelineEvent[] };
  /** The events that changed after a revision; null when they are too many. */
  missed(actor: Actor, after?: number): { rev: number; missed: TimelineEvent[] | null };
  recap(actor: Actor, since: number): Promise<Recap[]>;
};

const Counts = z.object({ sessionId: z.string(), finished: z.number(), failed: z.number(), blocked: z.number() });
const COUNTS = `SELECT session_id AS sessionId,
    total(body ->> 'outcome' = 'done') AS finished,
    total(body ->> 'outcome' = 'failed' OR body ->> 'level' = 'error') AS failed,
    total(body ->> 'state' = 'denied' AND body ->> 'answeredBy' IS NULL AND body ->> '$.decision.layer' NOT IN ('run_alone', 'stopped', 'not_run')) AS blocked
  FROM events INDEXED BY events_by_time WHERE at > ? AND at <= ? GROUP BY session_id HAVING finished + failed + blocked > 0`;

const COUNTED_AT_ONCE = 500;

/** A long absence has many events, so they are counted a stretch of time at a time. */
function* countSince(db: Database, since: number): Steps<z.infer<typeof Counts>[]> {
  const totals = new Map<string, z.infer<typeof Counts>>();
  const endOfStretch = 'SELECT at AS count FROM events WHERE at > ? ORDER BY at LIMIT 1 OFFSET ?';
  for (let from: number | undefined = since; from !== undefined; yield) {
    const to: number | undefined = db.get(CountRow, endOfStretch, from, COUNTED_AT_ONCE);
    for (const counts of db.all(Counts, COUNTS, from, to ?? Number.MAX_SAFE_INTEGER)) {
      const earlier = totals.get(counts.sessionId);
      for (const kind of ['finished', 'failed', 'blocked'] as const) counts[kind] += earlier?.[kind] ?? 0;
      totals.set(counts.sessionId, counts);
    }
    from = to;
  }
  return [...totals.values()];
}

type HistoryDeps = { db: Database; rights: Rights; records: Records; timeline: Timeline; messages: Messages };

export function createHistory({ db, rights, records, timeline, messages }: HistoryDeps): History {
  function maySee(actor: Actor, { sessionId }: { sessionId: string }): boolean {
    const record = records.find(sessionId);
    return record !== undefined && rights.can(actor, 'view', record.project);
  }
  return {
    events(actor, id, { before, from } = {}) {
      rights.require(actor, 'view');
      rights.require(actor, 'view', records.get(id).project);
      const unsent = (['typing', 'queued', 'failed'] as const).flatMap((state) => messages.inState(id, state));
      return {
        ...(from === undefined ? timeline.page(id, before) : timeline.pageFrom(id, from)),
        unsent: unsent.flatMap((message) => messages.entry(id, message.id) ?? []),
      };
    },
    missed(actor, after) {
      const changed = after === undefined ? [] : timeline.changedAfter(after);
      return { rev: timeline.rev(), missed: changed?.filter((event) => maySee(actor, event)) ?? null };
    },
    async recap(actor, since) {
      rights.require(actor, 'view');
      const counted = (await inSlices(countSince(db, since))).filter((counts) => maySee(actor, counts));
      return counted.map((counts) => ({ ...counts, name: records.get(counts.sessionId).name }));
    },
  };
}
