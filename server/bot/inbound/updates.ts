import type { CallbackQuery, Update } from 'grammy/types';
import type { Audience } from '../audience.ts';
import type { ClosedChats } from '../closed-chats.ts';
import type { BotConnection } from '../connection.ts';
import type { Sender } from '../outbound/sender.ts';
import type { Inbox } from './inbox.ts';
import { type Incoming, incomingOf } from './incoming.ts';

type UpdateHandlerDeps = {
  audience: Audience;
  inbox: Inbox;
  sender: Sender;
  closedChats: ClosedChats;
  admits(incoming: Incoming, botName: string): boolean;
  handleTap(query: CallbackQuery, connection: BotConnection): Promise<void>;
  onMigrated(from: number, to: number): void;
  refuseIfStale(incoming: Incoming, sentAt: number): boolean;
};

/** Routes what Telegram sends: admitted messages to the inbox, taps to their handler. */
export function createUpdateHandler(deps: UpdateHandlerDeps) {
  const { audience, inbox, sender, closedChats, admits, handleTap, onMigrated, refuseIfStale } = deps;

  function reopen({ botId }: BotConnection, chatId: number): void {
    if (audience.mayRead(chatId)) closedChats.open(botId, chatId);
    sender.retry(chatId);
  }

  return ({ message, callback_query: tap, my_chat_member: membership }: Update, connection: BotConnection): void => {
    // A tap is not stored: if it is lost, its button is still there.
    if (tap) void handleTap(tap, connection);
    if (membership && audience.mayRead(membership.chat.id)) {
      const isOut = ['kicked', 'left'].includes(membership.new_chat_member.status);
      if (isOut) {
        closedChats.close(connection.botId, membership.chat.id, 'blocked');
        sender.markClosed(membership.chat.id, 'blocked');
      } else reopen(connection, membership.chat.id);
    }
    if (!message) return;
    if (message.migrate_to_chat_id) onMigrated(message.chat.id, message.migrate_to_chat_id);
    const incoming = incomingOf(message, connection.botId);
    const isAdmitted = incoming && (admits(incoming, connection.username) || inbox.awaits(connection.botId, incoming));
    if (isAdmitted && !refuseIfStale(incoming, message.date)) inbox.accept(connection, incoming);
    // The notice that the bot was removed from a group is a message too.
    if (message.left_chat_member?.id !== connection.botId) reopen(connection, message.chat.id);
  };
}
