import type { Update } from 'grammy/types';
import { createAnswers } from './answers.ts';
import { createCommands } from './commands.ts';
import type { Line } from './connection.ts';
import type { BotCore } from './core.ts';
import { createDoor } from './door.ts';
import { createInbox, type Inbox } from './inbox.ts';
import { incomingOf } from './incoming.ts';
import { createMessageHandler } from './messages.ts';
import type { Requests } from './requests.ts';
import type { Sender } from './sender.ts';
import { createTapHandler } from './taps.ts';

export type Updates = { inbox: Inbox; receive(update: Update, line: Line): void };

/** Sorts what Telegram sends: messages through the door to the inbox, taps to their handler. */
export function createUpdates(core: BotCore, requests: Requests, sender: Sender): Updates {
  const answers = createAnswers(core, requests);
  const inbox = createInbox(core, createMessageHandler(core, createCommands(core, requests), answers));
  const handleTap = createTapHandler(core, answers, inbox);
  const admits = createDoor(core);

  function receive({ message, callback_query: tap, my_chat_member: membership }: Update, line: Line): void {
    // A tap is not stored: if it is lost, its button is still there. Telegram takes its answer only for some seconds.
    if (tap)
      void handleTap(tap, line).then((popUp) => line.api.answerCallbackQuery(tap.id, popUp).catch(() => undefined));
    if (membership && core.audience.mayRead(membership.chat.id)) {
      const isOut = ['kicked', 'left'].includes(membership.new_chat_member.status);
      if (isOut) sender.markClosed(membership.chat.id, 'blocked');
      else sender.retry(membership.chat.id);
    }
    if (!message) return;
    if (message.migrate_to_chat_id) followGroup(core, message.chat.id, message.migrate_to_chat_id);
    const incoming = incomingOf(message, line.botId);
    if (incoming && admits(incoming, line.username)) inbox.accept(line, incoming);
    sender.retry(message.chat.id);
  }

  return { inbox, receive };
}

/** A group that becomes a supergroup gets a new id. */
export function followGroup({ people, outbox }: BotCore, from: number, to: number): void {
  people.groups.migrate(from, to);
  outbox.move(from, to);
}
