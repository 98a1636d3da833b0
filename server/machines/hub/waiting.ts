import { createHash, randomUUID } from 'node:crypto';
import { messageOf, Refusal } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Actor } from '../../contract/rights.ts';
import type { NewMessage, Trouble } from '../../contract/sessions.ts';
import type { TimelineEvent } from '../../contract/timeline.ts';
import type { NotifyChat, SessionNotice } from '../../sessions/chat-notices.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import type { Connection } from './connection.ts';
import { createWaitingStore, type Waiting } from './waiting-store.ts';

type Accepted = { id: string; state: string };
export type Outgoing = NewMessage & { quotesOthers?: true };

/**
 * Messages for one machine. Each is stored here until the machine has it, and goes out under one key and one id
 * however often it is tried, so that it arrives once. The caller checks rights.
 */
export type WaitingMessages = {
  /** The machine's own reply if that comes soon. Otherwise the message waits. */
  send(author: Actor, sessionId: string, message: Outgoing): Promise<Accepted>;
  authorOf(sessionId: string, id: string): Actor | undefined;
  withdraw(sessionId: string, id: string): void;
  requeue(sessionId: string, id: string, from: 'failed' | 'removed'): void;
  /** As lines of a timeline. The machine's own line for the same message has a later revision. */
  unsent(sessionId: string): TimelineEvent[];
  /** How many have been seen to wait: for one session, or for all. */
  count(sessionId?: string): number;
  /** The latest that its machine has refused, until someone has seen it. */
  troubleOf(sessionId: string): Trouble | undefined;
  markSeen(sessionId: string): void;
  handOver(): void;
};

type WaitingDeps = Pick<Infrastructure, 'db' | 'log'> & {
  connection: Pick<Connection, 'call' | 'briefly' | 'offlineSince'>;
  notifyChat: NotifyChat;
  onChange(event: TimelineEvent | null, sessionId: string): void;
};

const RETRY_MS = 2000;

function noticeOf({ id, sessionId, body }: Waiting, text: string): SessionNotice {
  return {
    type: 'trouble',
    key: `waited ${id} ${Date.now()}`,
    sessionId,
    authors: [body.author],
    text,
    detail: body.message.text,
  };
}

/** Gives the authors their words back, before a machine is forgotten. */
export function dropWaiting(name: string, { db, notifyChat }: Pick<WaitingDeps, 'db' | 'notifyChat'>): void {
  const text = `${name} is no longer linked, so this message that waited for it will not be sent.`;
  for (const message of createWaitingStore(db, name).onTheirWay())
    notifyChat({ ...noticeOf(message, text), sessionName: name });
}

export function createWaitingMessages(name: string, deps: WaitingDeps): WaitingMessages {
  const { db, log, connection, notifyChat } = deps;
  const store = createWaitingStore(db, name);
  /** The senders who still wait for the machine's reply. */
  const senders = new Map<string, { resolve(accepted: Accepted): void; reject(error: unknown): void }>();
  const troubles = new Map<string, Trouble>();
  let counts = store.counts();
  let isHandingOver = false;
  let rev = 0;

  function eventOf({ seq, id, sessionId, state, error, at, body: { author, message } }: Waiting): TimelineEvent {
    return {
      ...{ id: -seq, sessionId, rev, position: at, at, type: 'message', messageId: id, text: message.text, author },
      ...{ state: state === 'sent' ? 'queued' : state, error: error ?? undefined, command: false },
      attachments: message.attachments?.map(() => 'An attached file') ?? [],
    };
  }

  function announce(message: Waiting, isShown = true): void {
    if (message.state !== 'failed' && troubles.get(message.sessionId)?.messageId === message.id)
      troubles.delete(message.sessionId);
    rev++;
    counts = store.counts();
    deps.onChange(isShown ? eventOf(message) : null, message.sessionId);
  }

  function fail(message: Waiting, error: unknown): void {
    const text = `A message that waited for ${name} was not delivered. ${messageOf(error)}`;
    const failed = db.transaction(() => {
      notifyChat(noticeOf(message, text));
      return store.set(message, 'failed', messageOf(error));
    });
    troubles.set(message.sessionId, { kind: 'message', text, messageId: message.id, earlier: 0, at: Date.now() });
    announce(failed);
  }

  async function handOverOne(message: Waiting): Promise<void> {
    const { id, sessionId, body } = store.set(message, 'sent');
    // The turn that a late message meant to stop or to join may be over.
    const late = senders.has(id) ? {} : { interrupt: undefined, steer: undefined };
    const input = { params: { id: sessionId }, body: { ...body.message, ...late } };
    const reply = await connection.call('POST /link/sessions/:id/messages', body.author, input).catch((error) => {
      if (error instanceof Refusal && error.code !== 'unavailable') return error;
      throw error;
    });
    const sender = senders.get(id);
    if (reply instanceof Refusal && !sender) return fail(message, reply);
    store.remove(message);
    if (reply instanceof Refusal) sender?.reject(reply);
    else sender?.resolve(reply);
    if (counts.has(sessionId)) announce(message, false);
  }

  async function handOver(): Promise<void> {
    if (isHandingOver) return;
    isHandingOver = true;
    try {
      for (let next = store.next(); next && connection.offlineSince() === null; next = store.next())
        await handOverOne(next);
    } catch (error) {
      log.info(`A message still waits for ${name}: ${messageOf(error)}`);
      setTimeout(handOver, RETRY_MS).unref();
    } finally {
      isHandingOver = false;
    }
  }

  function stored(sessionId: string, id: string): Waiting {
    const message = store.find(sessionId, id);
    if (!message) throw new Refusal('not_found', 'There is no such message.');
    return message;
  }

  return {
    async send(author, sessionId, { key: given, ...outgoing }) {
      const key = given || randomUUID();
      const id = createHash('sha256').update(`${sessionId} ${author.id} ${key}`).digest('hex').slice(0, 16);
      const earlier = store.find(sessionId, id);
      if (earlier) return { id, state: earlier.state === 'sent' ? 'queued' : earlier.state };
      if ((counts.get(sessionId) ?? 0) >= LIMITS.queuedPerSession)
        throw new Refusal('too_fast', `${LIMITS.queuedPerSession} messages already wait for ${name}. Remove some.`);
      store.add(sessionId, { author, message: { ...outgoing, id, key } });
      const accepted = await connection
        .briefly(() => {
          const reply = new Promise<Accepted>((resolve, reject) => senders.set(id, { resolve, reject }));
          void handOver();
          return reply;
        })
        .finally(() => senders.delete(id));
      if (accepted) return accepted;
      const waiting = store.find(sessionId, id);
      if (waiting) announce(waiting);
      void handOver();
      return { id, state: 'queued' };
    },
    authorOf: (sessionId, id) => store.find(sessionId, id)?.body.author,
    withdraw(sessionId, id) {
      const message = stored(sessionId, id);
      if (message.state === 'sent')
        throw new Refusal('conflict', `It may have reached ${name} already. Remove it there, once ${name} answers.`);
      announce(store.set(message, 'removed'));
    },
    requeue(sessionId, id, from) {
      const message = stored(sessionId, id);
      if (message.state === from) announce(store.set(message, 'queued'));
      void handOver();
    },
    unsent: (sessionId) =>
      store
        .unsent(sessionId)
        .filter(({ id }) => !senders.has(id))
        .map(eventOf),
    count: (sessionId) => (sessionId ? (counts.get(sessionId) ?? 0) : store.onTheirWay().length),
    troubleOf: (sessionId) => troubles.get(sessionId),
    markSeen(sessionId) {
      troubles.delete(sessionId);
      deps.onChange(null, sessionId);
    },
    handOver: () => void handOver(),
  };
}
