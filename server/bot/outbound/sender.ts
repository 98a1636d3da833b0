import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf, orNull } from '../../contract/errors.ts';
import type { Presence, Seen } from '../../sessions/presence.ts';
import type { Audience } from '../audience.ts';
import type { ClosedChats } from '../closed-chats.ts';
import type { BotConnection } from '../connection.ts';
import { backOffMs, type Failure, failureOf } from '../telegram.ts';
import { deliver } from './deliver.ts';
import type { Outbox, OutboxRow } from './outbox.ts';
import { createRateLimiter } from './rate-limiter.ts';

export type Stall = { failure: Failure; failures: number; until: number };

/** A post that Telegram refused in every form. */
export type Loss = { what: string; detail: string; at: number };

export type Sender = ReturnType<typeof createSender>;

type SenderDeps = {
  outbox: Outbox;
  audience: Audience;
  presence: Pick<Presence, 'hasSeen'>;
  log: Logger;
  connection(): BotConnection | null;
  onMigrated(from: number, to: number): void;
  closedChats: Pick<ClosedChats, 'close' | 'open'>;
  /** Called when a chat stalls or goes on, and when a post is lost. */
  onHealth(): void;
};

const CLOSED_RETRY_MS = 10 * 60_000;
const STORE_RETRY_MS = 1000;
const STOP_TIMEOUT_MS = 5000;

/** Empties the outbox: one call at a time in each chat, in order, at Telegram's pace. */
export function createSender(deps: SenderDeps) {
  const { outbox, audience, presence, log, connection, onMigrated, closedChats, onHealth } = deps;
  const rateLimiter = createRateLimiter();
  const stalls = new Map<number, Stall>();
  let lastLoss: Loss | undefined;
  const busy = new Map<number, Promise<void>>();
  const stopped = new AbortController();
  let timer: NodeJS.Timeout | undefined;

  /** Asked at the last moment: a post may have waited through a removal, or the start of device pairing. */
  function mayReceive({ chatId, sessionId, readers }: OutboxRow): boolean {
    if (readers === 'anyone') return true;
    return audience.mayRead(chatId, sessionId) && (readers === 'unpaired' || !audience.requiresPairing());
  }

  const seenOf = ({ chatId, memo }: OutboxRow): Seen | null =>
    memo.turnEnd ? presence.hasSeen(chatId, memo.turnEnd) : null;

  function wakeIn(ms: number): void {
    clearTimeout(timer);
    if (!stopped.signal.aborted && Number.isFinite(ms)) timer = setTimeout(sendDue, ms);
  }

  function sendDue(): void {
    const current = connection();
    if (!current || stopped.signal.aborted) return;
    try {
      const holdEnds = outbox.release(seenOf) ?? Infinity;
      const soonest = Math.min(holdEnds, ...outbox.dueChats().map((chatId) => sendNext(current, chatId)));
      wakeIn(soonest - Date.now());
    } catch (error) {
      log.error(`The outbox cannot be worked through: ${messageOf(error)}`);
      wakeIn(STORE_RETRY_MS);
    }
  }

  /** Starts the chat's next delivery, or returns the time at which it can start. */
  function sendNext(current: BotConnection, chatId: number): number {
    const row = busy.has(chatId) ? undefined : outbox.next(chatId);
    if (!row) return Infinity;
    if (row.messageId === null && !mayReceive(row)) {
      outbox.cancel(row);
      return Date.now();
    }
    const isRateLimited = 'body' in row.content;
    const readyAt = Math.max(stalls.get(chatId)?.until ?? 0, isRateLimited ? rateLimiter.readyAt(chatId) : 0);
    if (readyAt > Date.now()) return readyAt;
    if (isRateLimited) rateLimiter.note(chatId, Date.now());
    const work = outbox
      .whileSending(row, () => send(current, row))
      .finally(() => {
        busy.delete(chatId);
        sendDue();
      });
    busy.set(chatId, work);
    return Infinity;
  }

  async function send({ api, botId }: BotConnection, row: OutboxRow): Promise<void> {
    const isFirstTry = row.requestId !== null && row.botId === null;
    // A full disk does not keep a request's card back.
    if (isFirstTry) orNull(() => outbox.noteAttempt(row, botId));
    let messageId: number | null;
    try {
      messageId = await deliver(api, row, stopped.signal, (detail) =>
        log.warn({ chatId: row.chatId, key: row.key }, `Telegram refused one form of a message: ${detail}`),
      );
    } catch (error) {
      const failure = failureOf(error);
      if (isFirstTry && failure.kind !== 'outage') orNull(() => outbox.noteAttempt(row, null));
      if (failure.kind === 'closed') closedChats.close(botId, row.chatId, failure.detail);
      return failed(row, failure).finally(onHealth);
    }
    // Only a new message shows that the chat is open. A menu or an edit may be taken all the same.
    if ('body' in row.content && row.messageId === null) closedChats.open(botId, row.chatId);
    if (stalls.delete(row.chatId)) onHealth();
    await store(() => outbox.settle(row, { botId, messageId }));
  }

  async function failed(row: OutboxRow, failure: Failure): Promise<void> {
    const { chatId } = row;
    log.warn({ chatId, key: row.key, kind: failure.kind }, `Telegram did not take a message: ${failure.detail}`);
    if (failure.kind === 'refused') {
      lastLoss = {
        what: 'menu' in row.content ? 'the menu button' : 'a message',
        detail: failure.detail,
        at: Date.now(),
      };
      return store(() => outbox.settle(row));
    }
    if (failure.kind === 'migrated') return store(() => onMigrated(chatId, failure.to));
    stall(chatId, failure);
  }

  function stall(chatId: number, failure: Failure): void {
    const failures = (stalls.get(chatId)?.failures ?? 0) + 1;
    const wait = failure.kind === 'closed' ? CLOSED_RETRY_MS : backOffMs(failure, failures);
    stalls.set(chatId, { failure, failures, until: Date.now() + wait });
  }

  /** On a full disk the chat waits until the record can be made, or the same message would go out again and again. */
  async function store(write: () => void): Promise<void> {
    while (!stopped.signal.aborted) {
      try {
        return write();
      } catch (error) {
        log.error(`A delivery cannot be recorded: ${messageOf(error)}`);
        await sleep(STORE_RETRY_MS);
      }
    }
  }

  return {
    /** Looks for work once the caller's transaction is over. */
    wake: (): void => wakeIn(0),
    /** Tries again at once in this chat, or in all, unless Telegram asked for a pause. */
    retry(only?: number): void {
      for (const [chatId, { failure }] of stalls) {
        const isMeant = only === undefined ? failure.kind !== 'closed' : chatId === only;
        if (isMeant && failure.kind !== 'flood' && stalls.delete(chatId)) onHealth();
      }
      wakeIn(0);
    },
    /** Notes that a chat cannot be written to, before any send has shown it. */
    markClosed: (chatId: number, detail: string): void => stall(chatId, { kind: 'closed', detail }),
    /** The chats whose last delivery failed. */
    stalls: (): Map<number, Stall> => stalls,
    lastLoss: (): Loss | undefined => lastLoss,
    /** Sends what can go at once, and waits for Telegram's replies, so that a restart repeats nothing. */
    async stop(): Promise<void> {
      const timeout = setTimeout(() => stopped.abort(), STOP_TIMEOUT_MS);
      sendDue();
      while (busy.size > 0) await Promise.all(busy.values());
      stopped.abort();
      clearTimeout(timeout);
      clearTimeout(timer);
    },
  };
}
