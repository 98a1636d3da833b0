import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { beginsWith } from '../../claude/terminal/typing.ts';
import type { EntryOf } from '../../contract/timeline.ts';
import type { Database } from '../../store/database.ts';
import { CountRow } from '../../store/json.ts';
import type { Timeline, TimelineEventOf } from '../timeline/timeline.ts';

type MessageEntry = EntryOf<'message'>;
export type State = MessageEntry['state'];

/** `typed` is the text for the input box; the timeline keeps what the person wrote. */
export type Message = { id: string; state: State; typed: string };
export type Draft = Pick<
  MessageEntry,
  'text' | 'author' | 'command' | 'attachments' | 'pictures' | 'steer' | 'interrupts' | 'quotesOthers'
> & {
  typed: string;
  key: string | null;
  /** Given by a hub, which may have shown the message before it arrived. */
  id?: string;
};

type Place = 'first' | 'soon' | 'last';

/** The stored messages of each session, kept in step with their lines in its timeline. */
export type Messages = {
  /** `soon` is behind those that are `first`, and before all others. */
  add(sessionId: string, draft: Draft, place: Place): Message;
  /** Makes a prompt that did not come through the queue a message that can be sent again. */
  adopt(sessionId: string, id: string, typed: string): void;
  moveFirst(id: string): void;
  /** Adds a line for a prompt that did not come through the queue. */
  showTyped(sessionId: string, messageId: string, prompt: Pick<MessageEntry, 'text' | 'author' | 'earlier'>): void;
  find(sessionId: string, id: string): Message | undefined;
  /** The id of the latest prompt from the desk with this text, of which the timeline may have only the start. */
  typedAtDesk(sessionId: string, prompt: string): string | undefined;
  withKey(sessionId: string, key: string): Message | undefined;
  /** In the order in which they would be typed. */
  inState(sessionId: string, state: State, limit?: number): Message[];
  /** Those that are queued or being typed. */
  waiting(sessionId: string): number;
  entry(sessionId: string, id: string): TimelineEventOf<'message'> | undefined;
  set(sessionId: string, id: string, state: State, error?: string): void;
  /** Changes its line in the timeline. */
  change(sessionId: string, id: string, change: Partial<MessageEntry>, position?: number | 'end'): void;
};

const Row = z.object({
  id: z.string(),
  state: z.enum(['queued', 'typing', 'delivered', 'failed', 'removed']),
  typed: z.string(),
});
const SELECT = 'SELECT id, state, typed FROM messages WHERE session_id = ?';
const COMPARED_CHARS = 1000;
const eventKey = (id: string): string => `message:${id}`;

/** A revision is about the clock's milliseconds, so each place has a range of its own. */
const rankOf = (place: Place, rev: number): number => ({ first: -rev, soon: rev - 1e12, last: rev })[place];

type MessagesDeps = { db: Database; timeline: Timeline };

export function createMessages({ db, timeline }: MessagesDeps): Messages {
  const entryOf: Messages['entry'] = (sessionId, id) => timeline.find(sessionId, eventKey(id), 'message');
  return {
    add: (sessionId, { typed, key, id = randomBytes(8).toString('hex'), ...draft }, place) =>
      db.transaction(() => {
        const { rev } = timeline.put(sessionId, eventKey(id), {
          type: 'message',
          messageId: id,
          state: 'queued',
          ...draft,
        });
        const sql = "INSERT INTO messages VALUES (?, ?, ?, 'queued', ?, ?, ?)";
        db.run(sql, id, sessionId, key, rankOf(place, rev), typed, Date.now());
        return { id, state: 'queued', typed };
      }),
    adopt: (sessionId, id, typed) =>
      void db.run(
        "INSERT OR IGNORE INTO messages VALUES (?, ?, NULL, 'delivered', ?, ?, ?)",
        id,
        sessionId,
        timeline.rev(),
        typed,
        Date.now(),
      ),
    moveFirst: (id) => void db.run('UPDATE messages SET rank = ? WHERE id = ?', rankOf('first', timeline.rev()), id),
    change(sessionId, id, change, position) {
      const before = entryOf(sessionId, id);
      if (before) timeline.put(sessionId, eventKey(id), { ...before, ...change }, position);
    },
    showTyped(sessionId, messageId, prompt) {
      const entry = { messageId, ...prompt, command: false, attachments: [] };
      timeline.put(sessionId, eventKey(messageId), { type: 'message', state: 'delivered', ...entry });
    },
    find: (sessionId, id) => db.get(Row, `${SELECT} AND id = ?`, sessionId, id),
    typedAtDesk: (sessionId, prompt) =>
      timeline
        .latest(sessionId, 'message')
        .findLast(({ author, text }) => author?.via === 'desk' && beginsWith(prompt, text.slice(0, COMPARED_CHARS)))
        ?.messageId,
    withKey: (sessionId, key) => db.get(Row, `${SELECT} AND key = ?`, sessionId, key),
    inState: (sessionId, state, limit = -1) =>
      db.all(Row, `${SELECT} AND state = ? ORDER BY rank LIMIT ?`, sessionId, state, limit),
    waiting: (sessionId) =>
      db.get(
        CountRow,
        "SELECT count(*) AS count FROM messages WHERE session_id = ? AND state IN ('queued', 'typing')",
        sessionId,
      ) ?? 0,
    entry: entryOf,
    set: (sessionId, id, state, error) =>
      db.transaction(() => {
        db.run('UPDATE messages SET state = ? WHERE id = ?', state, id);
        const before = entryOf(sessionId, id);
        if (!before) return;
        // A command's effects are reported before it is known to have been taken, so it moves to the end earlier.
        const moves = state === (before.command ? 'typing' : 'delivered');
        timeline.put(sessionId, eventKey(id), { ...before, state, error }, moves ? 'end' : undefined);
      }),
  };
}
