import type { Database } from '../../store/database.ts';
import { restoredAt } from '../../store/restores.ts';
import { type Outbox, PRIORITY } from '../outbound/outbox.ts';
import { rich } from '../render/rich.ts';
import { commandOf, type Incoming, ownText } from './incoming.ts';

const STALE =
  'This was sent before aipager was restored from a backup, so it is not acted on now. Send it again if it is still needed.';

/**
 * Telegram sends a message again until it is confirmed, and a restored inbox no longer knows which it has handled.
 * The function answers a message from before the restore, and says whether it did. `sentAt` is in seconds.
 */
export function createStaleRefusal(db: Database, outbox: Pick<Outbox, 'add'>) {
  const since = Math.floor(restoredAt(db) / 1000);
  return (incoming: Incoming, sentAt: number): boolean => {
    if (sentAt >= since || commandOf(ownText(incoming))?.name === 'estop') return false;
    const { chatId, messageId } = incoming;
    const content = { body: rich(STALE), replyTo: messageId };
    outbox.add({ chatId, key: `stale ${messageId}`, priority: PRIORITY.reply, readers: 'unpaired', content });
    return true;
  };
}
