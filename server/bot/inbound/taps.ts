import { randomInt } from 'node:crypto';
import type { CallbackQuery } from 'grammy/types';
import { Refusal } from '../../contract/errors.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Session } from '../../contract/sessions.ts';
import type { Redactor } from '../../guards/redactor.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { TAPS, type TapName } from '../actions.ts';
import type { Audience } from '../audience.ts';
import type { BotConnection } from '../connection.ts';
import { type Outbox, PRIORITY } from '../outbound/outbox.ts';
import type { Uploads } from '../outbound/uploads.ts';
import { clip, rich } from '../render/rich.ts';
import { failureOf } from '../telegram.ts';
import { type AnswerContext, type Answers, NO_SUCH_BUTTON } from './answers.ts';
import type { Inbox } from './inbox.ts';
import { PAIRING_REQUIRED, refusalText } from './messages.ts';

type Tap = {
  threadId?: number;
  actor: Actor;
  chatId: number;
  messageId: number;
  connection: BotConnection;
  args: string[];
};

type TapHandlerDeps = Pick<Infrastructure, 'db' | 'log'> & {
  sessions: Pick<Sessions, 'get' | 'restart'>;
  redactor: Redactor;
  audience: Audience;
  outbox: Outbox;
  inbox: Inbox;
  answers: Answers;
  uploads: Pick<Uploads, 'send'>;
};

/** The pop-up that answers a tap. A refusal is an alert, which stays until it is dismissed. */
type PopUp = { text: string; show_alert: boolean };

const POP_UP_CHARS = 200;

/** Acts on a tap, by the rights of whoever tapped. */
export function createTapHandler(deps: TapHandlerDeps) {
  const { db, log, sessions, redactor, audience, outbox, inbox, answers, uploads } = deps;
  const contextOf = ({ actor, chatId, args: [requestId = ''] }: Tap): AnswerContext => ({ actor, chatId, requestId });
  const revisionOf = ({ args }: Tap): number => Number(args[1] ?? 0);

  function sessionIn(chatId: number, actor: Actor, sessionId: string): Session {
    const session = sessions.get(actor, sessionId);
    if (audience.mayRead(chatId, sessionId)) return session;
    throw new Refusal('forbidden', 'This chat is not linked to that project.');
  }

  const taps: Record<TapName, (tap: Tap) => string | Promise<string>> = {
    allow: (tap) => answers.decide(contextOf(tap), { decision: 'allow', revision: revisionOf(tap) }),
    auto: (tap) => answers.decide(contextOf(tap), { decision: 'allow', revision: revisionOf(tap), autoAllow: true }),
    session: (tap) => answers.allowForSession(contextOf(tap), revisionOf(tap)),
    deny: (tap) => answers.deny(contextOf(tap)),
    option: (tap) => answers.option(contextOf(tap), Number(tap.args[1]), Number(tap.args[2])),
    done: (tap) => answers.done(contextOf(tap), Number(tap.args[1])),

    choose({ actor, chatId, messageId, connection, args }) {
      const row = outbox.ofMessage(chatId, messageId);
      const choice = row?.memo.choice;
      const chosen = choice?.values[Number(args[0])];
      if (!row || !choice || chosen === undefined) throw new Refusal('conflict', NO_SUCH_BUTTON);
      if (choice.incoming.from.id !== actor.id)
        throw new Refusal('forbidden', 'That choice is for whoever sent the message.');
      db.transaction(() => {
        outbox.removeButtons(row);
        inbox.reprocess(connection, { ...choice.incoming, chosen });
      });
      return '';
    },

    switch({ actor, chatId, threadId, connection, args: [sessionId = ''] }) {
      const { name, status } = sessionIn(chatId, actor, sessionId);
      if (status === 'ended') throw new Refusal('conflict', `${name} has ended.`);
      // No message has a negative id.
      const place = { chatId, threadId, messageId: -randomInt(1, 2 ** 47), from: { id: actor.id, name: actor.name } };
      inbox.accept(connection, { ...place, text: '', files: [], isToBot: true, isWhole: true, switchTo: sessionId });
      return '';
    },

    voice({ actor, chatId, messageId, connection, args: [wish] }) {
      const row = outbox.ofMessage(chatId, messageId);
      const heard = row?.memo.heard;
      if (!row || !heard) throw new Refusal('conflict', NO_SUCH_BUTTON);
      if (heard.from.id !== actor.id) throw new Refusal('forbidden', 'That choice is for whoever spoke.');
      db.transaction(() => {
        if (wish === 'send') inbox.reprocess(connection, heard);
        else if ('body' in row.content)
          outbox.show({
            ...row,
            sessionId: undefined,
            requestId: undefined,
            priority: PRIORITY.reply,
            content: { ...row.content, body: rich('Discarded.') },
          });
        outbox.removeButtons(row);
      });
      return wish === 'send' ? '' : 'Discarded.';
    },

    async file({ actor, chatId, messageId, args }) {
      const row = outbox.ofMessage(chatId, messageId);
      const file = row?.memo.files?.[Number(args[0])];
      if (!row?.sessionId || file === undefined) throw new Refusal('conflict', NO_SUCH_BUTTON);
      await uploads.send(actor, row.sessionId, `./${file}`, { chatId, replyTo: messageId });
      return 'Sending it as it is now.';
    },

    async resume({ actor, chatId, args: [sessionId = ''] }) {
      const { name, status } = sessionIn(chatId, actor, sessionId);
      // An old button must not restart a session that is at work again.
      if (status !== 'ended') throw new Refusal('conflict', `${name} is already running.`);
      await sessions.restart(actor, sessionId).catch((error: unknown) => {
        const isOutside = error instanceof Refusal && ['running_outside', 'busy_outside'].includes(error.code);
        throw isOutside ? new Refusal(error.code, `${error.message} It is on Home in the app.`) : error;
      });
      return `${name} is running again.`;
    },
  };

  async function act({ from, message, data = '' }: CallbackQuery, connection: BotConnection): Promise<string> {
    const actor = audience.actor(from.id);
    if (!actor) throw new Refusal('forbidden', 'You are not a member here. Ask the owner for an invitation.');
    if (audience.requiresPairing()) throw new Refusal('forbidden', PAIRING_REQUIRED);
    const [word, ...args] = data.split(':');
    const name = TAPS.find((known) => known === word);
    if (!name || !message || !audience.mayRead(message.chat.id)) throw new Refusal('bad_input', NO_SUCH_BUTTON);
    const threadId = 'is_topic_message' in message ? message.message_thread_id : undefined;
    return taps[name]({
      threadId,
      actor,
      chatId: message.chat.id,
      messageId: message.message_id,
      connection,
      args,
    });
  }

  const shorten = (text: string): string => clip(redactor.redact(text), POP_UP_CHARS);

  /** Telegram takes a tap's answer only for some seconds. After that a member's refusal comes as a message. */
  function tellLate({ id, from, message }: CallbackQuery, { text, show_alert }: PopUp): void {
    if (!show_alert || !message || !audience.actor(from.id)) return;
    const content = { body: rich(text), replyTo: message.message_id };
    const post = { chatId: message.chat.id, priority: PRIORITY.reply, readers: audience.readers() };
    outbox.add({ ...post, key: `tap ${id}`, content });
  }

  return async (query: CallbackQuery, connection: BotConnection): Promise<void> => {
    const popUp: PopUp = await act(query, connection).then(
      (text) => ({ text: shorten(text), show_alert: false }),
      (error: unknown) => ({ text: shorten(refusalText(log, error)), show_alert: true }),
    );
    await connection.api
      .answerCallbackQuery(query.id, popUp)
      .catch((error: unknown) => {
        log.warn(`Telegram did not take the answer to a tap: ${failureOf(error).detail}`);
        tellLate(query, popUp);
      })
      .catch((error: unknown) => refusalText(log, error));
  };
}
