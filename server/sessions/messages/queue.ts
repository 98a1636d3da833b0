import type { Rights } from '../../access/rights.ts';
import type { AgentDriver } from '../../claude/driver.ts';
import type { Handler } from '../../claude/events.ts';
import { isHarmless } from '../../claude/slash-commands.ts';
import { asPlainMessage } from '../../claude/terminal/typing.ts';
import type { Estop } from '../../guards/estop.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import type { NotifyChat } from '../chat-notices.ts';
import type { Records } from '../records.ts';
import type { TimelineEventOf } from '../timeline/timeline.ts';
import type { Troubles } from '../trouble.ts';
import { type Authors, EVERYONE } from '../turns/authors.ts';
import type { Usage } from '../usage.ts';
import type { Message, Messages, State } from './messages.ts';
import type { Steering } from './steering.ts';

/** Hands each session's stored messages to its agent, one at a time, and records what became of them. */
export type Queue = {
  /** Types the next message if the session is ready for it. */
  advance(id: string): void;
  /**
   * Types the corrections for the running turn, while the agent waits to hear of a step's result. At any other time they
   * would wait inside the agent, where a Stop or a key at the desk could start or lose them.
   */
  steer: Handler<'tool.finished'>;
  /** As `advance`, outside an event. The message is stored, so a failure only delays it. */
  tryAdvance(id: string): void;
  /** Why queued messages wait, where that is not just a running turn. */
  holdReason(id: string): string | null;
  /** As `holdReason`, and also why a message for the running turn has not joined it yet. */
  waitReason(id: string): string | null;
  confirmDelivery: Handler<'turn.started'>;
  recordTyping: Handler<'message.typed'>;
  requeueUntyped: Handler<'agent.connected'>;
  failUnread: Handler<'turn.interrupted'>;
  /** A hook refused, at that time, a prompt that was typed during a turn. */
  failJoining(id: string, at: number): void;
  /** For one that was typed during a turn, when the agent has come to rest without reading it. */
  failNeverRead(id: string, messageId: string): void;
  failUnsent: Handler<'agent.exited'>;
};

type QueueDeps = Pick<Infrastructure, 'db' | 'bus' | 'log'> & {
  rights: Rights;
  estop: Estop;
  agent: AgentDriver;
  records: Records;
  authors: Authors;
  messages: Messages;
  steering: Steering;
  troubles: Pick<Troubles, 'raise'>;
  usage: Pick<Usage, 'holdReason'>;
  notifyChat: NotifyChat;
};

export const ESTOP_HOLD = 'The e-stop is engaged. Messages wait until it is lifted.';

const AGAIN_MS = 300;
const STOPPED_EARLY = 'It was stopped before Claude began on it.';
const REFUSED = "A hook in Claude Code's settings refused it. See the Terminal tab.";
const BACK_IN_BOX = {
  put_back: `${STOPPED_EARLY} It went back to the terminal's input box.`,
  refused: "A hook in Claude Code's settings refused it. It went back to the terminal's input box.",
};

export function createQueue(deps: QueueDeps): Queue {
  const { db, bus, log, rights, estop, agent, records, authors, messages, steering, troubles, notifyChat } = deps;
  const retries = new Map<string, NodeJS.Timeout>();
  const idsIn = (id: string, state: 'queued' | 'typing'): string[] => messages.inState(id, state).map((one) => one.id);

  /** A message, and those that are typed together with it. */
  function withCompanions(id: string, messageId: string): Message[] {
    const message = messages.find(id, messageId);
    const others = (messages.entry(id, messageId)?.sentWith ?? []).flatMap((other) => messages.find(id, other) ?? []);
    return message ? [message, ...others.filter(({ state }) => state === message.state)] : [];
  }

  function set(id: string, messageId: string, state: State, error?: string): void {
    for (const message of withCompanions(id, messageId)) messages.set(id, message.id, state, error);
  }

  /** The one place where a message becomes delivered. A slash command may submit no prompt, so its typing counts too. */
  function markDelivered(id: string, messageId: string): void {
    const { steer } = messages.entry(id, messageId) ?? {};
    for (const other of withCompanions(id, messageId).slice(1)) messages.change(id, other.id, { steer });
    set(id, messageId, 'delivered');
  }

  function fail(id: string, messageId: string, why: string): void {
    db.transaction(() => {
      set(id, messageId, 'failed', why);
      const { author, rev, text: detail } = messages.entry(id, messageId) ?? {};
      const about = { key: `message ${messageId} ${rev}`, sessionId: id, authors: author ? [author] : [] };
      const text = `A message was not delivered. ${why}`;
      notifyChat({ type: 'trouble', ...about, text, detail });
      if (!records.get(id).ended) troubles.raise(id, { kind: 'message', text, messageId });
    });
  }

  function holdReason(id: string): string | null {
    const state = agent.state(id);
    if (estop.state().engaged) return ESTOP_HOLD;
    if (records.get(id).worktreeState === 'preparing')
      return 'The worktree is being set up. Messages wait until that has ended.';
    if (state?.phase === 'dialog') return 'Claude is waiting for an answer. Messages wait until it has one.';
    if (state?.draft) return 'Someone has a draft in the terminal. Messages wait until it is sent or cleared.';
    return deps.usage.holdReason(id);
  }

  /** A message waits under the rights that its author has now, not those they had when they sent it. */
  function failUnauthorised(id: string): void {
    for (const message of messages.inState(id, 'queued')) {
      const { author, command } = messages.entry(id, message.id) ?? {};
      const mayRun = author && (!command || isHarmless(message.typed) || rights.can(author, 'commands'));
      if (!mayRun || !authors.mayWrite(id, author)) fail(id, message.id, 'Its author may no longer send it.');
    }
  }

  /** The queued messages that are meant for the running turn. */
  const corrections = (id: string): TimelineEventOf<'message'>[] =>
    idsIn(id, 'queued')
      .flatMap((messageId) => messages.entry(id, messageId) ?? [])
      .filter(({ steer }) => steer);

  function mayType(id: string): boolean {
    const state = agent.state(id);
    if (!state || state.typing || messages.waiting(id) === 0) return false;
    if (records.get(id).ended || holdReason(id) || idsIn(id, 'typing').length > 0) return false;
    failUnauthorised(id);
    return true;
  }

  function type(id: string, entry: TimelineEventOf<'message'> | undefined, into?: string): void {
    if (!entry?.author) return;
    const together = withCompanions(id, entry.messageId);
    const text = together.map(({ typed }) => typed).join('\n\n');
    const exact = together.map((message) => messages.entry(id, message.id)?.text).join('\n\n');
    authors.join(id, EVERYONE, { authors: [entry.author], atDesk: false });
    set(id, entry.messageId, 'typing');
    agent.send(id, { id: entry.messageId, text, command: entry.command, exact, into });
  }

  function advance(id: string): void {
    if (agent.state(id)?.phase !== 'idle' || !mayType(id)) return;
    // Claude Code may be about to begin on a prompt that waited for the last turn, which this must not join.
    if (records.get(id).joining.length > 0) retryLater(id);
    else type(id, messages.entry(id, idsIn(id, 'queued')[0] ?? ''));
  }

  /** A correction means little without the task that it interrupted, so the two go to Claude as one prompt. */
  function takeBack(id: string, messageId: string): void {
    const [stopped, next] = [messageId, idsIn(id, 'queued')[0] ?? ''].map((one) => messages.entry(id, one));
    const isCorrection =
      next?.interrupts &&
      !next.command &&
      stopped?.author &&
      next.author &&
      !stopped.command &&
      !stopped.sentWith?.length;
    if (isCorrection && steering.isSamePerson(stopped.author, next.author)) {
      messages.set(id, messageId, 'queued');
      messages.change(id, messageId, { sentWith: [next.messageId], turnId: undefined });
      messages.moveFirst(messageId);
      // Whoever stopped the turn is there to see it, so the chat is not told.
    } else set(id, messageId, 'failed', STOPPED_EARLY);
  }

  function retryLater(id: string): void {
    clearTimeout(retries.get(id));
    retries.set(id, setTimeout(() => retries.delete(id) && tryAdvance(id), AGAIN_MS).unref());
  }

  function tryAdvance(id: string): void {
    try {
      db.transaction(() => advance(id));
    } catch (error) {
      log.error({ err: error, session: id }, 'could not type a message');
      setTimeout(tryAdvance, 10 * AGAIN_MS, id).unref();
    }
  }

  bus.subscribe((event) => {
    if (event.type !== 'estop' && !(event.type === 'changed' && event.topic === 'people')) return;
    for (const { id } of records.live()) {
      failUnauthorised(id);
      tryAdvance(id);
    }
  });

  return {
    advance,
    tryAdvance,
    holdReason,
    waitReason(id) {
      const waiting = corrections(id).flatMap(({ author }) => author ?? []);
      const author = waiting.find((one) => steering.steerers(id).includes(one.id)) ?? waiting[0];
      return holdReason(id) ?? (author ? steering.delay(id, author) : null);
    },
    steer(id, { agentId, outcome, waitId = '' }) {
      if (agentId || outcome === 'interrupted' || !agent.isWaiting(id, waitId) || !mayType(id)) return;
      const into = steering.openTurn(id);
      const [first, ...others] = corrections(id).filter(
        ({ author }) => author && steering.steerers(id).includes(author.id),
      );
      if (!into || !first || messages.entry(id, idsIn(id, 'queued')[0] ?? '')?.interrupts) return;
      messages.change(id, first.messageId, { sentWith: others.map(({ messageId }) => messageId) });
      type(id, first, into);
    },
    confirmDelivery: (id, { origin }) => origin.kind === 'message' && markDelivered(id, origin.messageId),
    recordTyping(id, { messageId, result, reason }) {
      if (!idsIn(id, 'typing').includes(messageId)) return advance(id);
      if (result === 'failed') fail(id, messageId, reason ?? 'Claude Code did not take it. See the Terminal tab.');
      else if (result === 'later') set(id, messageId, 'queued');
      else markDelivered(id, messageId);
      retryLater(id);
    },
    requeueUntyped(id) {
      // The agent has reported all that it did, so a message that it knows nothing of never reached it.
      const beingTyped = withCompanions(id, agent.state(id)?.typing ?? '').map((message) => message.id);
      for (const message of idsIn(id, 'typing')) if (!beingTyped.includes(message)) messages.set(id, message, 'queued');
      advance(id);
    },
    failUnread(id, { unread, unreadAtDesk: atDesk }) {
      const messageId = unread?.message ?? (atDesk && messages.typedAtDesk(id, atDesk.prompt));
      if (!messageId) return;
      records.update(id, { joining: records.get(id).joining.filter((one) => one !== messageId) });
      if (atDesk?.inBox) return messages.change(id, messageId, { state: 'failed', error: BACK_IN_BOX[atDesk.why] });
      if (atDesk) messages.adopt(id, messageId, asPlainMessage(atDesk.prompt));
      if ((unread ?? atDesk)?.why === 'put_back') takeBack(id, messageId);
      else fail(id, messageId, REFUSED);
    },
    failJoining(id, at) {
      const { joining } = records.get(id);
      const refused = joining.findLast((messageId) => (messages.entry(id, messageId)?.at ?? at) <= at);
      if (!refused) return;
      records.update(id, { joining: joining.filter((messageId) => messageId !== refused) });
      if (messages.find(id, refused)) fail(id, refused, REFUSED);
      else messages.change(id, refused, { state: 'failed', error: BACK_IN_BOX.refused });
    },
    failNeverRead(id, messageId) {
      if (messages.find(id, messageId)) fail(id, messageId, 'It was taken back in the terminal before Claude read it.');
      // A slash command's line in the transcript is not the text that was typed, so nothing is known of it.
      else if (!messages.entry(id, messageId)?.text.startsWith('/'))
        messages.change(id, messageId, { state: 'failed', error: 'It was taken back before Claude read it.' });
    },
    failUnsent(id) {
      for (const message of records.get(id).joining)
        if (messages.find(id, message)) fail(id, message, 'The session ended before Claude was seen to read it.');
      records.update(id, { joining: [] });
      for (const message of idsIn(id, 'typing'))
        fail(id, message, 'The session ended while it was being typed, so Claude may have begun on it.');
      // Through a restart the session does not end, and its queue stays.
      if (records.get(id).ended)
        for (const message of idsIn(id, 'queued')) fail(id, message, 'The session ended first.');
    },
  };
}
