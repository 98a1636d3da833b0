import * as z from 'zod';
import { orNull } from '../contract/errors.ts';
import type { Database } from '../store/database.ts';

const Row = z.object({ chatId: z.number(), detail: z.string() });
export type ClosedChat = z.infer<typeof Row>;

/** The chats that the bot cannot write in. Telegram tells of a block once, so it has to outlast a restart. */
export type ClosedChats = {
  of(botId: number): ClosedChat[];
  close(botId: number, chatId: number, detail: string): void;
  open(botId: number, chatId: number): void;
};

export function createClosedChats(db: Database, onChange: () => void): ClosedChats {
  /** A full disk must not hold up a delivery; the next refusal or message says the same again. */
  function change(sql: string, ...values: (string | number)[]): void {
    if (orNull(() => db.run(sql, ...values).changes)) onChange();
  }
  return {
    of: (botId) => db.all(Row, 'SELECT chat_id AS chatId, detail FROM closed_chats WHERE bot_id = ?', botId),
    close: (...row) => change('INSERT OR REPLACE INTO closed_chats VALUES (?, ?, ?)', ...row),
    open: (...key) => change('DELETE FROM closed_chats WHERE bot_id = ? AND chat_id = ?', ...key),
  };
}
