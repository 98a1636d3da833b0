import type { Database } from '../store/database.ts';

const MAY_HAVE_ARRIVED = 'The hub was restored from a backup. Its machine may have got this since.';

/** What waited for the other end of a link in a backup may have crossed it since. */
export function holdBackLinks(db: Database): void {
  db.run("UPDATE machine_messages SET state = 'failed', error = ? WHERE state IN ('queued', 'sent')", MAY_HAVE_ARRIVED);
  db.run('DELETE FROM hub_notices');
}
