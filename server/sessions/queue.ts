import { isHarmless } from '../claude/slash-commands.ts';
import { EVERYONE } from './authors.ts';
import type { Messages } from './messages.ts';
import type { Parts } from './parts.ts';

/** Hands each session's stored messages to its host, one at a time, and only when they can be typed safely. */
export type Queue = {
  /** Types the next message if the session is ready for it. */
  advance(id: string): void;
  /** Why queued messages wait, where that is not just a running turn. */
  hold(id: string): string | null;
};

const AGAIN_MS = 300;

export function createQueue(parts: Parts & { messages: Messages }): Queue {
  const { bus, log, rights, guards, records, hosts, authors, messages } = parts;

  function fail(id: string, messageId: string, why: string): void {
    messages.set(id, messageId, 'failed', why);
    const { author, rev, text } = messages.shown(id, messageId) ?? {};
    const trouble = { sessionId: id, authors: author ? [author] : [], text: `A message was not delivered. ${why}` };
    bus.publish({ type: 'trouble', key: `message ${messageId} ${rev}`, ...trouble, detail: text });
  }

  function hold(id: string): string | null {
    const view = hosts.view(id);
    if (guards.estop.state().engaged) return 'The e-stop is engaged. Messages wait until it is lifted.';
    if (view?.phase === 'dialog') return 'Claude is waiting for an answer. Messages wait until it has one.';
    if (view?.draft) return 'Someone has a draft in the terminal. Messages wait until it is sent or cleared.';
    return null;
  }

  /** A message waits under the rights that its author has now, not those they had when they sent it. */
  function dropUnauthorised(id: string): void {
    for (const message of messages.inState(id, 'queued')) {
      const { author, command } = messages.shown(id, message.id) ?? {};
      const mayRun = author && (!command || isHarmless(message.typed) || rights.can(author, 'commands'));
      if (!mayRun || !authors.mayWrite(id, author)) fail(id, message.id, 'Its author may no longer send it.');
    }
  }

  function advance(id: string): void {
    const view = hosts.view(id);
    if (view?.phase !== 'idle' || view.typing || messages.waiting(id) === 0) return;
    if (records.get(id).ended || hold(id) || messages.inState(id, 'typing', 1).length > 0) return;
    hosts.atomically(() => {
      dropUnauthorised(id);
      const [next] = messages.inState(id, 'queued', 1);
      const shown = next && messages.shown(id, next.id);
      if (!next || !shown?.author) return;
      authors.join(id, EVERYONE, { authors: [shown.author], atDesk: false });
      messages.set(id, next.id, 'typing');
      hosts.send(id, { type: 'type', message: next.id, text: next.typed, command: shown.command });
    });
  }

  /** The message is stored, so a failure to start typing it is only a delay. */
  function tryAdvance(id: string): void {
    try {
      advance(id);
    } catch (error) {
      log.error({ err: error, session: id }, 'could not type a message');
      advanceLater(id, 10 * AGAIN_MS);
    }
  }
  const advanceLater = (id: string, ms = AGAIN_MS): unknown => setTimeout(() => tryAdvance(id), ms).unref();

  hosts.listen((id, heard) => {
    const typing = (): string[] => messages.inState(id, 'typing').map((message) => message.id);
    if (heard.type === 'view') advance(id);
    else if (heard.type === 'connected') {
      // The host's backlog has been taken in, so a message that it knows nothing of never reached it.
      for (const message of typing()) if (hosts.view(id)?.typing !== message) messages.set(id, message, 'queued');
      advance(id);
    } else if (heard.type === 'typed') {
      if (!typing().includes(heard.message)) return advance(id);
      if (heard.result === 'failed') fail(id, heard.message, 'Claude Code did not take it. See the Terminal tab.');
      else messages.set(id, heard.message, heard.result === 'later' ? 'queued' : 'delivered');
      advanceLater(id);
    } else if (heard.type === 'interrupted' && heard.unread) {
      const { message, why } = heard.unread;
      // Whoever stopped the turn is there to see it, so the chat is not told.
      if (why === 'put_back') messages.set(id, message, 'failed', 'It was stopped before Claude began on it.');
      else fail(id, message, "A hook in Claude Code's settings refused it. See the Terminal tab.");
    } else if (heard.type === 'exit' || heard.type === 'lost') {
      for (const message of typing())
        fail(id, message, 'The session ended while it was being typed, so Claude may have begun on it.');
      if (!records.get(id).ended) return;
      for (const message of messages.inState(id, 'queued')) fail(id, message.id, 'The session ended first.');
    }
  });

  bus.subscribe((event) => {
    const peopleChanged = event.type === 'changed' && event.topic === 'people';
    if (!peopleChanged && event.type !== 'estop') return;
    for (const { id } of records.live()) {
      dropUnauthorised(id);
      tryAdvance(id);
    }
  });

  return { advance: tryAdvance, hold };
}
