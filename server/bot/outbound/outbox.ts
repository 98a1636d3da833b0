import * as z from 'zod';
import { Person } from '../../contract/rights.ts';
import type { Seen } from '../../sessions/presence.ts';
import type { Database, Value } from '../../store/database.ts';
import { jsonColumn } from '../../store/json.ts';
import { Incoming } from '../inbound/incoming.ts';
import { Content } from '../render/content.ts';

/** Within a chat, the lowest goes first. */
export const PRIORITY = { request: 0, reply: 1, notice: 2 } as const;

/** What a later tap on a message, or a reply to it, needs to know. */
const Memo = z.object({
  /** For one of Claude's questions: its place in the request, and what has been chosen in this chat so far. */
  question: z
    .object({
      index: z.number(),
      picked: z.array(z.string()),
      done: z.boolean(),
      /** Whose own words are among `picked`. In a group, someone else may give the last answer. */
      writer: Person.optional(),
    })
    .optional(),
  /** For a question of the bot's own: the message that waits for the choice, and what each button stands for. */
  choice: z.object({ incoming: Incoming, values: z.array(z.string()) }).optional(),
  /** For an answer: the paths that its buttons send. */
  files: z.array(z.string()).optional(),
  /** For an answer: by this an app confirms that it has shown it. */
  turnEnd: z.object({ sessionId: z.string(), turnId: z.string(), at: z.number() }).optional(),
  /** The person who turned to this post's session with it. */
  addressedBy: z.number().optional(),
  /** For a hint: the request that a reply to it answers. */
  aboutRequest: z.string().optional(),
  /** For a voice note's text: the message that it becomes with Send. */
  heard: Incoming.optional(),
});
export type Memo = z.infer<typeof Memo>;

/** Who may get a post: `members` while device pairing is off, members even while it is on (`unpaired`), or `anyone`. */
const Readers = z.enum(['members', 'unpaired', 'anyone']);

export type Post = {
  chatId: number;
  /** Names the post within its chat, so that it is sent once. */
  key: string;
  priority: number;
  content: Content;
  readers: z.infer<typeof Readers>;
  sessionId?: string;
  requestId?: string;
  memo?: Memo;
  /** Until then it stays back, and `release` decides whether it is still wanted. */
  heldUntil?: number;
};

const OutboxRow = z.object({
  id: z.number(),
  chatId: z.number(),
  key: z.string(),
  content: jsonColumn(Content),
  /** The content as stored, to tell whether it changed while it was being sent. */
  stored: z.string(),
  readers: Readers,
  sessionId: z.string().nullable(),
  requestId: z.string().nullable(),
  memo: jsonColumn(Memo),
  messageId: z.number().nullable(),
  /** The bot that sent it or, with no `messageId`, that may have: a crash or an outage can swallow Telegram's reply. */
  botId: z.number().nullable(),
});
export type OutboxRow = z.infer<typeof OutboxRow>;

const COLUMNS = `id, chat_id AS chatId, key, content, content AS stored, readers, session_id AS sessionId,
  request_id AS requestId, coalesce(memo, '{}') AS memo, message_id AS messageId, bot_id AS botId`;
const DAY_MS = 24 * 60 * 60 * 1000;
const KEPT_DAYS = 30;

export type Outbox = ReturnType<typeof createOutbox>;

/** The stored record of what each chat should show. `onPost` is called when there may be something to send. */
export function createOutbox(db: Database, onPost: () => void) {
  const sending = new Set<number>();
  const rows = (where: string, ...values: Value[]): OutboxRow[] =>
    db.all(OutboxRow, `SELECT ${COLUMNS} FROM outbox WHERE ${where}`, ...values);
  const chats = (where: string, ...values: Value[]): number[] =>
    db
      .all(z.object({ chat_id: z.number() }), `SELECT DISTINCT chat_id FROM outbox WHERE ${where}`, ...values)
      .map((row) => row.chat_id);

  function insert(post: Post, onConflict: string): void {
    db.run(
      `INSERT INTO outbox (chat_id, key, priority, readers, content, session_id, request_id, memo, held_until, created_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO ${onConflict}`,
      post.chatId,
      post.key,
      post.priority,
      post.readers,
      JSON.stringify(Content.parse(post.content)),
      post.sessionId ?? null,
      post.requestId ?? null,
      post.memo ? JSON.stringify(post.memo) : null,
      post.heldUntil ?? null,
      Date.now(),
    );
    onPost();
  }

  return {
    /** Adds a post, unless its chat has had one with that key. */
    add(post: Post): void {
      // A session's notices keep their order: one that is sent at once releases the held ones before it.
      if (post.priority === PRIORITY.notice && post.heldUntil === undefined) {
        const sql = 'UPDATE outbox SET held_until = 0 WHERE held_until IS NOT NULL AND chat_id = ? AND session_id = ?';
        db.run(sql, post.chatId, post.sessionId ?? null);
      }
      insert(post, 'NOTHING');
    },
    /** Makes the chat show this: a new message, an edit of the one with that key, or nothing if it is the same. */
    show: (post: Post): void =>
      insert(
        post,
        'UPDATE SET due = due OR content != excluded.content, content = excluded.content, memo = excluded.memo',
      ),
    /** Removes a post that has not gone out. False when it has, or is on its way. */
    cancel: ({ id }: OutboxRow): boolean =>
      !sending.has(id) && db.run('DELETE FROM outbox WHERE id = ? AND message_id IS NULL', id).changes > 0,
    /** Also forgets its memo. */
    removeButtons({ id }: OutboxRow): void {
      const sql = `UPDATE outbox SET content = json_set(content, '$.buttons', json('[]')), memo = NULL, due = 1
                   WHERE id = ? AND json_array_length(content, '$.buttons') > 0`;
      db.run(sql, id);
      onPost();
    },
    ofRequest: (requestId: string): OutboxRow[] => rows('request_id = ? ORDER BY id', requestId),
    /** The requests whose messages still have buttons. */
    openRequests(): string[] {
      const sql = `SELECT DISTINCT request_id AS id FROM outbox
                   WHERE request_id IS NOT NULL AND (due OR json_array_length(content, '$.buttons') > 0)`;
      return db.all(z.object({ id: z.string() }), sql).map((row) => row.id);
    },
    ofMessage: (chatId: number, messageId: number): OutboxRow | undefined =>
      rows('chat_id = ? AND message_id = ?', chatId, messageId)[0],
    chatsWith: (key: string): number[] => chats('key = ?', key),
    /** The session that a person last turned to in a chat. */
    lastAddressed: (chatId: number, personId: number): string | null | undefined =>
      rows("chat_id = ? AND memo ->> 'addressedBy' = ? ORDER BY id DESC LIMIT 1", chatId, personId)[0]?.sessionId,
    /** Ends the holds that have run out. What was seen is dropped, and what is no news loses its sound. Returns when the next one ends. */
    release(seenOf: (row: OutboxRow) => Seen | null): number | null {
      for (const row of rows('held_until <= ?', Date.now())) {
        const seen = seenOf(row);
        const content = seen ? JSON.stringify({ ...row.content, silent: true }) : row.stored;
        const sql = 'UPDATE outbox SET held_until = NULL, due = ?, content = ? WHERE id = ?';
        db.run(sql, Number(seen !== 'answer'), content, row.id);
      }
      const sql = 'SELECT min(held_until) AS next FROM outbox WHERE held_until IS NOT NULL';
      return db.get(z.object({ next: z.number().nullable() }), sql)?.next ?? null;
    },
    dueChats: (): number[] => chats('due AND held_until IS NULL'),
    next: (chatId: number): OutboxRow | undefined =>
      rows('due AND held_until IS NULL AND chat_id = ? ORDER BY priority, id LIMIT 1', chatId)[0],
    /** Runs a delivery, during which the row cannot be cancelled. */
    async whileSending({ id }: OutboxRow, work: () => Promise<void>): Promise<void> {
      sending.add(id);
      await work().finally(() => sending.delete(id));
    },
    /** Notes the bot that is about to send a new message, or with null that Telegram did not take it. */
    noteAttempt: ({ id }: OutboxRow, botId: number | null): void =>
      void db.run('UPDATE outbox SET bot_id = ? WHERE id = ?', botId, id),
    /** Records that the row, as it was read, needs no more sending. */
    settle({ id, stored }: OutboxRow, sent?: { botId: number; messageId: number | null }): void {
      const sql = `UPDATE outbox SET due = content != ?, bot_id = coalesce(?, bot_id), message_id = coalesce(?, message_id)
                   WHERE id = ?`;
      db.run(sql, stored, sent?.botId ?? null, sent?.messageId ?? null, id);
    },
    /** Moves what is unsent to a group's new id. */
    move(chatId: number, to: number): void {
      db.run('UPDATE OR IGNORE outbox SET chat_id = ? WHERE chat_id = ? AND due AND message_id IS NULL', to, chatId);
      db.run('DELETE FROM outbox WHERE chat_id = ?', chatId);
      onPost();
    },
    /** Message ids mean nothing to another bot, so what an earlier one sent is forgotten. */
    adopt: (botId: number): void =>
      void db.run('DELETE FROM outbox WHERE bot_id != ? AND NOT (due AND message_id IS NULL)', botId),
    prune: (): void =>
      void db.run("DELETE FROM outbox WHERE created_at < ? AND key != 'menu'", Date.now() - KEPT_DAYS * DAY_MS),
  };
}
