import type { Database } from '../store/database.ts';

/** What a backup had yet to send or to handle has most likely been sent and handled since. */
export function dropUnsentChat(db: Database, forgottenRequests: string[]): void {
  db.run('UPDATE inbox SET payload = NULL WHERE payload IS NOT NULL');
  // The menu button is set afresh. Without its row, a card in the chat keeps the outcome that it has come to show.
  db.run(
    "DELETE FROM outbox WHERE message_id IS NULL OR key = 'menu' OR request_id IN (SELECT value FROM json_each(?))",
    JSON.stringify(forgottenRequests),
  );
  // These hold a message that waited for a tap, which may have come.
  db.run("UPDATE outbox SET due = 0, held_until = NULL, memo = json_remove(memo, '$.choice', '$.heard')");
}
