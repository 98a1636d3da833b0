import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { LIMITS } from '../../contract/limits.ts';
import { Entry, type EntryOf, EventPosition, type TimelineEvent } from '../../contract/timeline.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { CountRow, jsonColumn } from '../../store/json.ts';
import { restoredAt } from '../../store/restores.ts';

export type TimelineEventOf<Type extends Entry['type']> = Extract<TimelineEvent, { type: Type }>;

/** Each event has a key within its session, so that recording it again changes it and adds nothing. */
export type Timeline = {
  /** A new event goes to the end. With `position`, a new or an old one goes there. */
  put(sessionId: string, key: string, entry: Entry, position?: number | 'end'): TimelineEvent;
  find<Type extends Entry['type']>(sessionId: string, key: string, type: Type): TimelineEventOf<Type> | undefined;
  notice(sessionId: string, level: EntryOf<'notice'>['level'], text: string, detail?: string): void;
  /** The recent events of one type, oldest first; with a turn's id, only those that name it. */
  latest<Type extends Entry['type']>(
    sessionId: string,
    type: Type,
    turnId?: string,
  ): (TimelineEventOf<Type> & { key: string })[];
  /** The place for something that happened at that time and after that position, and is only recorded now. */
  positionFor(sessionId: string, after: number, at: number): number | 'end';
  /** Oldest first. */
  page(sessionId: string, before?: number): { events: TimelineEvent[]; more: boolean };
  /** The page that begins at a position. `more` says that there are later events. */
  pageFrom(sessionId: string, from: number): { events: TimelineEvent[]; more: boolean };
  /** The first events of all sessions that changed after a revision. */
  nextChanged(rev: number, count: number): TimelineEvent[];
  /** The events of all sessions that changed after a revision, or null when they are too many or unknown. */
  changedAfter(rev: number): TimelineEvent[] | null;
  rev(): number;
};

const COLUMNS = 'id, session_id AS sessionId, rev, position, at';
const Row = EventPosition.extend({ body: jsonColumn(Entry) }).transform(
  ({ body, ...place }): TimelineEvent => ({ ...place, ...body }),
);
const KeyedRow = EventPosition.extend({ key: z.string(), body: jsonColumn(Entry) }).transform(
  ({ key, body, ...place }): { key: string; event: TimelineEvent } => ({ key, event: { ...place, ...body } }),
);
const CATCH_UP = 500;
const LATEST = 300;
/** Positions are about the clock's milliseconds, so a number has room for a thousand of these between two. */
const STEP = 2 ** -10;

const isOfType = <Type extends Entry['type']>(event: TimelineEvent, type: Type): event is TimelineEventOf<Type> =>
  event.type === type;

export function createTimeline({ db, bus }: Pick<Infrastructure, 'db' | 'bus'>): Timeline {
  // Never below the clock, so that it also grows across a restart after old events were deleted.
  let rev = Math.max(Date.now(), db.get(CountRow, 'SELECT coalesce(max(rev), 0) AS count FROM events') ?? 0);

  // An app that was last connected before a restore holds events that are gone, under ids that are used again.
  const restored = restoredAt(db);

  function put(sessionId: string, key: string, unchecked: Entry, position?: number | 'end'): TimelineEvent {
    const entry = Entry.parse(unchecked);
    rev++;
    const place = EventPosition.parse(
      db.get(
        EventPosition,
        `INSERT INTO events (session_id, key, position, rev, at, body) VALUES (?, ?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET rev = excluded.rev, body = excluded.body, position = iif(?, excluded.position, position)
         RETURNING ${COLUMNS}`,
        ...[sessionId, key, typeof position === 'number' ? position : rev, rev, Date.now(), JSON.stringify(entry)],
        Number(position !== undefined),
      ),
    );
    const event = { ...place, ...entry };
    bus.publish({ type: 'event', event });
    return event;
  }

  const nextChanged: Timeline['nextChanged'] = (after, count) =>
    db.all(Row, `SELECT ${COLUMNS}, body FROM events WHERE rev > ? ORDER BY rev LIMIT ?`, after, count);

  return {
    put,
    find<Type extends Entry['type']>(sessionId: string, key: string, type: Type) {
      const found = db.all(Row, `SELECT ${COLUMNS}, body FROM events WHERE session_id = ? AND key = ?`, sessionId, key);
      return found.find((event) => isOfType(event, type));
    },
    notice: (sessionId, level, text, detail) =>
      void put(sessionId, `notice:${randomUUID()}`, { type: 'notice', level, text, detail }),
    latest(sessionId, type, turnId) {
      const sql = `SELECT * FROM (SELECT ${COLUMNS}, key, body FROM events WHERE session_id = ? ORDER BY position DESC LIMIT ?)
        WHERE body ->> 'type' = ? AND (? IS NULL OR body ->> 'turnId' = ?) ORDER BY position`;
      const found = db.all(KeyedRow, sql, sessionId, LATEST, type, turnId ?? null, turnId ?? null);
      return found.flatMap(({ key, event }) => (isOfType(event, type) ? [{ ...event, key }] : []));
    },
    positionFor(sessionId, after, at) {
      const next = `SELECT position AS count FROM events INDEXED BY events_by_position
        WHERE session_id = ? AND position > ? AND at >= ? ORDER BY position LIMIT 1`;
      const above = db.get(CountRow, next, sessionId, after, Math.round(at));
      if (above === undefined) return 'end';
      const previous = 'SELECT coalesce(max(position), 0) AS count FROM events WHERE session_id = ? AND position < ?';
      const below = db.get(CountRow, previous, sessionId, above) || above - 1;
      return below + Math.min((above - below) / 2, STEP);
    },
    page(sessionId, before = Number.MAX_SAFE_INTEGER) {
      const sql = `SELECT ${COLUMNS}, body FROM events WHERE session_id = ? AND position < ? ORDER BY position DESC LIMIT ?`;
      const found = db.all(Row, sql, sessionId, before, LIMITS.eventsPerPage + 1);
      return { events: found.slice(0, LIMITS.eventsPerPage).reverse(), more: found.length > LIMITS.eventsPerPage };
    },
    pageFrom(sessionId, from) {
      const sql = `SELECT ${COLUMNS}, body FROM events WHERE session_id = ? AND position >= ? ORDER BY position LIMIT ?`;
      const found = db.all(Row, sql, sessionId, from, LIMITS.eventsPerPage + 1);
      return { events: found.slice(0, LIMITS.eventsPerPage), more: found.length > LIMITS.eventsPerPage };
    },
    nextChanged,
    changedAfter(after) {
      const found = nextChanged(after, CATCH_UP);
      return found.length < CATCH_UP && after <= rev && after >= restored ? found : null;
    },
    rev: () => rev,
  };
}
