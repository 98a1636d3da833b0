import { Refusal } from '../../contract/errors.ts';
import { isOutsideId } from '../../contract/outside-id.ts';
import { fullName } from '../../contract/places.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Session } from '../../contract/sessions.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import { tapData } from '../actions.ts';
import { type Audience, isGroup } from '../audience.ts';
import { type Memo, type Outbox, type OutboxRow, PRIORITY } from '../outbound/outbox.ts';
import type { Button, Message } from '../render/content.ts';
import { clip, rich } from '../render/rich.ts';
import type { Incoming } from './incoming.ts';
import type { InLine, Place } from './machine-lines.ts';

export type ChatContextDeps = { outbox: Outbox; audience: Audience; sessions: Pick<Sessions, 'list'> };

const MAX_CHOICES = 20;
const MAX_SWITCHES = 6;
const NOT_TYPEABLE =
  'That session was started outside aipager, so nothing can be typed into it, and this was not passed on. Take it over in the app first.';

const choicesOf = (live: Session[]) =>
  live.map((one) => ({ label: `${one.name} · ${one.offlineSince ? 'offline' : one.status}`, value: one.id }));

/** One message from a member, and the ways to respond to it. */
export type ChatContext = {
  actor: Actor;
  incoming: Incoming;
  /** The message's idempotency key. It includes the bot's id, since each bot numbers a chat's messages afresh. */
  key: string;
  /** The bot's record of the message that this one replies to. */
  repliedTo: OutboxRow | undefined;
  /** With a session, a reply to the response prompts that session. */
  respond(message: Message | string, sessionId?: string, memo?: Memo): void;
  /** Reacts to the message to show that a session got it. A reply to it goes there too, and with `turnsTo` the sender's next message. */
  acknowledge(sessionId: string, turnsTo?: boolean): void;
  /** Comes before any work there. If it is a linked machine and slow, the chat goes on to its next message meanwhile. */
  lineUpFor(where: { machine?: string }, turnsTo?: { sessionId?: string }): Promise<void>;
  /** Asks the sender to choose. After their tap the message is handled again, with `chosen` set. */
  ask(question: string, choices: { label: string; value: string }[]): void;
  /** The sessions that both the sender and this chat may see. */
  sessions(): Session[];
  /** The session that is meant: named, replied to, or the only live one. Null when the sender had to be asked. */
  session(question: string, name?: string): Session | null;
  /** The session that the sender last turned to here, if this message names none. It may have ended. */
  lastAddressed(): Session | undefined;
  /** As `session`, but it stays with the last one. What was meant for one that has ended never slips into another. */
  sessionForPrompt(): Promise<Session | null>;
  /** A button for each other live session, which makes it the one that the sender's messages go to. */
  switches(from?: string): Button[][];
};

export function createChatContext(
  deps: ChatContextDeps,
  actor: Actor,
  incoming: Incoming,
  botId: number,
  place: Place,
): ChatContext {
  const { outbox, audience } = deps;
  const { chatId, messageId, threadId, replyTo, chosen } = incoming;
  const repliedTo = replyTo === undefined ? undefined : outbox.ofMessage(chatId, replyTo);
  const namesNoSession = chosen === undefined && (replyTo === undefined || (repliedTo && !repliedTo.sessionId));
  let responses = 0;

  function memoOf({ sessionId, memo }: { sessionId?: string; memo?: Memo }): Memo | undefined {
    const isOvertaken = memo?.addressedBy !== undefined && sessionId !== undefined && !place.turnTo(sessionId);
    return isOvertaken ? { ...memo, addressedBy: undefined } : memo;
  }

  function post(message: Message, about: { sessionId?: string; memo?: Memo }): void {
    // Numbered, so that handling the message again after a crash repeats none.
    const key = `reply ${messageId} ${chosen ?? ''}${incoming.isSpoken ? 'spoken' : ''} ${responses++}`;
    const content = {
      ...message,
      threadId,
      replyTo:
        (isGroup(chatId) && !incoming.switchTo) || about.memo?.choice || about.memo?.heard ? messageId : undefined,
    };
    outbox.add({
      ...about,
      memo: memoOf(about),
      chatId,
      key,
      priority: PRIORITY.reply,
      readers: audience.readers(),
      content,
    });
  }

  function ask(question: string, all: { label: string; value: string }[]): void {
    const choices = all.slice(0, MAX_CHOICES);
    const buttons = choices.map(({ label }, index) => [
      { text: clip(label, 60), callback_data: tapData('choose', index) },
    ]);
    const choice = { incoming, values: choices.map(({ value }) => value) };
    post({ body: rich(question), buttons }, { memo: { choice } });
  }

  const sessions = (): Session[] => deps.sessions.list(actor).filter(({ id }) => audience.mayRead(chatId, id));

  const liveSessions = (): Session[] => sessions().filter(({ status }) => status !== 'ended');

  function session(question: string, name?: string): Session | null {
    const [visible, live] = [sessions(), liveSessions()];
    const id = chosen ?? repliedTo?.sessionId;
    if (!name && isOutsideId(id)) throw new Refusal('conflict', NOT_TYPEABLE);
    if (name || id) {
      const isNamed = (full: string, machine?: string): boolean =>
        full.toLowerCase() === fullName(machine, name ?? '').toLowerCase();
      const [onMachine, twin] = live.filter((one) => name && isNamed(one.name, one.machine));
      const found =
        [...live, ...visible].find((one) => (name ? isNamed(one.name) : one.id === id)) ?? (!twin && onMachine);
      if (!found) throw new Refusal('not_found', 'There is no such session here. /status lists them.');
      return found;
    }
    const [first, second] = live;
    if (!first) throw new Refusal('not_found', 'No session is running. Start one with /new.');
    // A reply to something unknown may have been meant for a session that has gone, and any message for one that is starting.
    const isOneStarting = place.deciding() !== undefined && place.deciding()?.sessionId === undefined;
    if (!second && !isOneStarting && (replyTo === undefined || repliedTo)) return first;
    ask(question, choicesOf(live));
    return null;
  }

  async function decidedBy(earlier: InLine): Promise<Session> {
    await place.join(earlier.machine, { sessionId: earlier.sessionId });
    const meant = sessions().find(({ id }) => id === earlier.sessionId);
    if (meant) return meant;
    throw new Refusal('unavailable', `${earlier.machine} has not started the session, so this was not passed on.`);
  }

  const context: ChatContext = {
    actor,
    incoming,
    key: `chat ${botId} ${chatId} ${messageId}`,
    repliedTo,
    respond: (message, sessionId, memo) =>
      post(typeof message === 'string' ? { body: rich(message) } : message, { sessionId, memo }),
    acknowledge(sessionId, turnsTo) {
      const reaction = {
        key: `taken ${messageId}`,
        content: { taken: messageId },
        memo: turnsTo ? memoOf({ sessionId, memo: { addressedBy: actor.id } }) : undefined,
      };
      outbox.add({ ...reaction, chatId, sessionId, priority: PRIORITY.reply, readers: audience.readers() });
    },
    lineUpFor: async ({ machine }, turnsTo) => (machine ? place.join(machine, turnsTo) : undefined),
    ask,
    sessions,
    session,
    lastAddressed() {
      const last = namesNoSession && outbox.lastAddressed(chatId, actor.id);
      return last ? sessions().find(({ id }) => id === last) : undefined;
    },
    async sessionForPrompt() {
      const deciding = namesNoSession && place.deciding();
      const last = deciding ? await decidedBy(deciding) : context.lastAddressed();
      if (!last) return session('Which session is this for?');
      if (last.status !== 'ended' || liveSessions().length === 0) return last;
      ask(`${last.name} has ended. Which session is this for?`, choicesOf(liveSessions()));
      return null;
    },
    switches(from) {
      const live = liveSessions();
      const others = live.length > 1 ? live.filter(({ id }) => id !== from).slice(0, MAX_SWITCHES) : [];
      return others.map(({ id, name }) => [
        { text: `Switch to ${clip(name, 40)}`, callback_data: tapData('switch', id) },
      ]);
    },
  };
  return context;
}
