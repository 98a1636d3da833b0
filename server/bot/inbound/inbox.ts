import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { messageOf } from '../../contract/errors.ts';
import { isStorageError } from '../../store/database.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { jsonColumn } from '../../store/json.ts';
import type { BotConnection } from '../connection.ts';
import { commandOf, Incoming, ownText } from './incoming.ts';
import { continues, joinParts, partsOf, waitAfter } from './parts.ts';

/** What a handler needs to fetch a message's files. */
export type Downloader = { telegram: BotConnection; signal: AbortSignal };
/** After `stepAside`, the chat goes on to its next message. This one stays stored until it is done. */
export type HandleMessage = (incoming: Incoming, downloader: Downloader, stepAside: () => void) => Promise<void>;

export type Inbox = ReturnType<typeof createInbox>;

/** Telegram keeps an unconfirmed update for one day. */
const KEPT_MS = 2 * 24 * 60 * 60 * 1000;

const STORE_RETRY_MS = 2000;

const keyOf = (botId: number, { chatId, messageId }: Incoming): string => `${botId} ${chatId} ${messageId}`;

const InboxRow = z.object({ payload: jsonColumn(Incoming) }).transform(({ payload }) => payload);

/** Members' messages, handled in order within each chat. A slow download holds up neither other chats nor `/estop`. */
export function createInbox({ db, log }: Pick<Infrastructure, 'db' | 'log'>, handle: HandleMessage) {
  const queues = new Map<string, Promise<void>>();
  /** The work on each message that is being handled. */
  const underWay = new Map<string, Promise<void>>();
  const stopped = new AbortController();
  const queueOf = (incoming: Incoming): string =>
    commandOf(ownText(incoming))?.name === 'estop' ? 'estop' : String(incoming.chatId);

  function unhandled(botId: number, queue?: string): Incoming[] {
    const sql = 'SELECT payload FROM inbox WHERE payload IS NOT NULL AND bot_id = ? ORDER BY rowid';
    return db.all(InboxRow, sql, botId).filter((incoming) => queue === undefined || queueOf(incoming) === queue);
  }

  const unbegun = (botId: number, queue: string): Incoming[] =>
    unhandled(botId, queue).filter((incoming) => !underWay.has(keyOf(botId, incoming)));

  /** Telegram does not say how many parts there are, so they are awaited until none has come for a while. */
  async function gatherParts(botId: number, first: Incoming): Promise<Incoming[]> {
    for (let known = 0; ; ) {
      const others = unbegun(botId, queueOf(first)).filter(({ messageId }) => messageId !== first.messageId);
      const { parts, isClosed } = partsOf(first, others);
      const waitMs = waitAfter(parts.at(-1) ?? first);
      if (isClosed || waitMs === 0 || parts.length === known) return parts;
      known = parts.length;
      await sleep(waitMs, undefined, { signal: stopped.signal });
    }
  }

  async function finish(
    connection: BotConnection,
    first: Incoming,
    parts: Incoming[],
    stepAside: () => void,
  ): Promise<void> {
    await handle(joinParts(first, parts), { telegram: connection, signal: stopped.signal }, stepAside);
    const sql = 'UPDATE inbox SET payload = NULL WHERE bot_id = ? AND chat_id = ? AND message_id = ?';
    db.transaction(() => {
      for (const { chatId, messageId } of parts) db.run(sql, connection.botId, chatId, messageId);
    });
  }

  function keepForLater(connection: BotConnection, queue: string, error: unknown): void {
    if (!stopped.signal.aborted) log.error(`A chat message stays in the inbox: ${messageOf(error)}`);
    if (isStorageError(error)) setTimeout(() => startQueue(connection, queue), STORE_RETRY_MS).unref();
  }

  /** Resolves once the queue may go on: true if the message is done or has stepped aside, and false if it failed. */
  function begin(connection: BotConnection, first: Incoming, parts: Incoming[]): Promise<boolean> {
    const keys = parts.map((part) => keyOf(connection.botId, part));
    return new Promise((goOn) => {
      const work = finish(connection, first, parts, () => goOn(true))
        .finally(() => keys.map((key) => underWay.delete(key)))
        .then(() => goOn(true))
        .catch((error: unknown) => {
          keepForLater(connection, queueOf(first), error);
          goOn(false);
        });
      for (const key of keys) underWay.set(key, work);
    });
  }

  async function drain(connection: BotConnection, queue: string): Promise<void> {
    const { botId } = connection;
    // Yields first, so that the whole batch of updates is stored and this queue is registered.
    await sleep(0);
    try {
      for (let [first] = unbegun(botId, queue); first && !stopped.signal.aborted; [first] = unbegun(botId, queue))
        if (!(await begin(connection, first, await gatherParts(botId, first)))) break;
    } catch (error) {
      keepForLater(connection, queue, error);
    }
    queues.delete(queue);
  }

  function startQueue(connection: BotConnection, queue: string): void {
    if (!queues.has(queue) && !stopped.signal.aborted) queues.set(queue, drain(connection, queue));
  }

  function store(onConflict: 'IGNORE' | 'REPLACE', connection: BotConnection, incoming: Incoming): void {
    const sql = `INSERT OR ${onConflict} INTO inbox VALUES (?, ?, ?, ?, ?)`;
    db.run(sql, connection.botId, incoming.chatId, incoming.messageId, JSON.stringify(incoming), Date.now());
    startQueue(connection, queueOf(incoming));
  }

  return {
    /** Stores a message and has it handled, unless it has been seen before. */
    accept: (connection: BotConnection, incoming: Incoming): void => store('IGNORE', connection, incoming),
    /** Whether a message is a further part of one that still waits. */
    awaits(botId: number, incoming: Incoming): boolean {
      const last = unhandled(botId, queueOf(incoming)).findLast(({ from }) => from.id === incoming.from.id);
      return last !== undefined && continues(last, incoming);
    },
    /** Handles a message again, after its sender has made a choice about it. */
    reprocess: (connection: BotConnection, incoming: Incoming): void => store('REPLACE', connection, incoming),
    /** Handles what was stored but not handled when the daemon last ended. */
    resume(connection: BotConnection): void {
      for (const incoming of unhandled(connection.botId)) startQueue(connection, queueOf(incoming));
    },
    prune: (): void => void db.run('DELETE FROM inbox WHERE payload IS NULL AND received_at < ?', Date.now() - KEPT_MS),
    /** What is still unhandled stays stored. */
    async stop(): Promise<void> {
      stopped.abort();
      await Promise.all([...queues.values(), ...underWay.values()]);
    },
  };
}
