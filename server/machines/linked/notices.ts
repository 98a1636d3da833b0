import * as z from 'zod';
import type { KnownHub } from '../../access/hub-people.ts';
import type { NotifyChat, SessionNotice } from '../../sessions/chat-notices.ts';
import type { Database } from '../../store/database.ts';
import { jsonColumn } from '../../store/json.ts';
import { FeedNotice } from '../link/protocol.ts';

/** What this machine has for its hub's chat. It is stored with its event, and kept until the hub has taken it. */
export type HubNotices = {
  add: NotifyChat;
  after(seq: number): { seq: number; notice: SessionNotice }[];
  removeUpTo(seq: number): void;
  /** Only the open feed listens. */
  listen(listener: () => void): void;
};

/** Past this the oldest go. The timelines have them all. */
const KEPT = 1000;
const Row = z.object({ seq: z.number(), notice: jsonColumn(FeedNotice) });

export function createHubNotices(db: Database, hub: Pick<KnownHub, 'get'>): HubNotices {
  let onAdded = (): void => {};
  return {
    add(notice) {
      // A request is in every snapshot for as long as it is open.
      if (notice.type === 'request' || !hub.get()) return;
      db.run('INSERT INTO hub_notices (body) VALUES (?)', JSON.stringify(notice));
      db.run('DELETE FROM hub_notices WHERE seq <= last_insert_rowid() - ?', KEPT);
      db.afterCommit(() => onAdded());
    },
    after: (seq) => db.all(Row, 'SELECT seq, body AS notice FROM hub_notices WHERE seq > ? ORDER BY seq', seq),
    removeUpTo: (seq) => void db.run('DELETE FROM hub_notices WHERE seq <= ?', seq),
    listen: (listener) => (onAdded = listener),
  };
}
