import * as z from 'zod';
import { Actor } from '../../contract/rights.ts';
import type { Database, Value } from '../../store/database.ts';
import { jsonColumn } from '../../store/json.ts';
import { linkRoutes } from '../link/protocol.ts';

const Body = z.object({ author: Actor, message: linkRoutes['POST /link/sessions/:id/messages'].body });

const Row = z.object({
  seq: z.number(),
  id: z.string(),
  sessionId: z.string(),
  /** `sent`: it has gone out at least once, so the machine may have it. */
  state: z.enum(['queued', 'sent', 'failed', 'removed']),
  error: z.string().nullable(),
  body: jsonColumn(Body),
  at: z.number(),
});
export type Waiting = z.infer<typeof Row>;

const COLUMNS = 'seq, id, session_id AS sessionId, state, error, body, created_at AS at';
const ON_ITS_WAY = "state IN ('queued', 'sent')";
/** Long enough for Restore. */
const REMOVED_KEPT_MS = 24 * 60 * 60_000;

export type WaitingStore = ReturnType<typeof createWaitingStore>;

/** The messages that one machine has not taken yet. */
export function createWaitingStore(db: Database, machine: string) {
  const rows = (where: string, ...values: Value[]): Waiting[] =>
    db.all(Row, `SELECT ${COLUMNS} FROM machine_messages WHERE machine = ? AND ${where}`, machine, ...values);
  return {
    add(sessionId: string, body: Waiting['body']): Waiting {
      db.run("DELETE FROM machine_messages WHERE state = 'removed' AND created_at < ?", Date.now() - REMOVED_KEPT_MS);
      const sql = `INSERT INTO machine_messages VALUES (NULL, ?, ?, ?, 'queued', NULL, ?, ?) RETURNING ${COLUMNS}`;
      const values = [body.message.id, machine, sessionId, JSON.stringify(body), Date.now()];
      return Row.extend({ body: Body }).parse(db.get(Row, sql, ...values));
    },
    find: (sessionId: string, id: string): Waiting | undefined => rows('session_id = ? AND id = ?', sessionId, id)[0],
    unsent: (sessionId: string): Waiting[] => rows("session_id = ? AND state != 'removed' ORDER BY seq", sessionId),
    onTheirWay: (): Waiting[] => rows(`${ON_ITS_WAY} ORDER BY seq`),
    next: (): Waiting | undefined => rows(`${ON_ITS_WAY} ORDER BY seq LIMIT 1`)[0],
    /** How many are on their way to each session. */
    counts(): Map<string, number> {
      const sql = `SELECT session_id AS id, count(*) AS count FROM machine_messages WHERE machine = ? AND ${ON_ITS_WAY} GROUP BY 1`;
      const found = db.all(z.object({ id: z.string(), count: z.number() }), sql, machine);
      return new Map(found.map(({ id, count }) => [id, count]));
    },
    set(message: Waiting, state: Waiting['state'], error: string | null = null): Waiting {
      db.run('UPDATE machine_messages SET state = ?, error = ? WHERE seq = ?', state, error, message.seq);
      return { ...message, state, error };
    },
    remove: ({ seq }: Waiting): void => void db.run('DELETE FROM machine_messages WHERE seq = ?', seq),
  };
}
