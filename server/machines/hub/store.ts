import * as z from 'zod';
import { EstopState, Me } from '../../contract/live.ts';
import { Actor } from '../../contract/rights.ts';
import { Session } from '../../contract/sessions.ts';
import type { Database } from '../../store/database.ts';
import { bodyRow } from '../../store/json.ts';
import { FeedRequest } from '../link/protocol.ts';

/** What a hub knows of a machine, apart from its sessions and requests. */
const Facts = z.object({
  /** From its greeting. Null until it has been reached. */
  id: z.string().nullable(),
  version: z.string(),
  heardAt: z.number(),
  people: z.array(Me),
  estop: EstopState,
  problems: z.array(z.string()),
  /** Who lifted the hub's e-stop, which the machine judges when it hears of that. */
  resumedBy: Actor.optional(),
});
export type Facts = z.infer<typeof Facts>;

/** As long as the chat keeps its messages, to which someone may still reply. */
const CLOSED_KEPT_MS = 30 * 24 * 60 * 60_000;

export type MachineStore = ReturnType<typeof createMachineStore>;

export function createMachineStore(db: Database) {
  return {
    names: (): string[] => db.all(z.object({ name: z.string() }), 'SELECT name FROM machines').map(({ name }) => name),
    facts: (name: string): Facts | undefined =>
      db.get(bodyRow(Facts), 'SELECT body FROM machines WHERE name = ?', name),
    saveFacts(name: string, facts: Facts): void {
      const sql = 'INSERT INTO machines VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body';
      db.run(sql, name, JSON.stringify(facts));
    },
    /** With its sessions, requests and messages. */
    remove: (name: string): void => void db.run('DELETE FROM machines WHERE name = ?', name),
    sessions: (name: string): Session[] =>
      db.all(bodyRow(Session), 'SELECT body FROM machine_sessions WHERE machine = ?', name),
    saveSession: (name: string, session: Session): void =>
      void db.run(
        'INSERT OR REPLACE INTO machine_sessions VALUES (?, ?, ?)',
        session.id,
        name,
        JSON.stringify(session),
      ),
    removeSession: (name: string, id: string): void =>
      void db.run('DELETE FROM machine_sessions WHERE machine = ? AND id = ?', name, id),
    openRequests: (name: string): FeedRequest[] =>
      db.all(bodyRow(FeedRequest), 'SELECT body FROM machine_requests WHERE machine = ? AND closed_at IS NULL', name),
    request: (name: string, id: string): FeedRequest | undefined =>
      db.get(bodyRow(FeedRequest), 'SELECT body FROM machine_requests WHERE machine = ? AND id = ?', name, id),
    machineOfRequest: (id: string): string | undefined =>
      db.get(z.object({ machine: z.string() }), 'SELECT machine FROM machine_requests WHERE id = ?', id)?.machine,
    saveRequest(name: string, request: FeedRequest): void {
      const { id, outcome } = request.approval;
      const sql = 'INSERT OR REPLACE INTO machine_requests VALUES (?, ?, ?, ?)';
      db.run(sql, id, name, outcome && Date.now(), JSON.stringify(request));
      if (outcome)
        db.run('DELETE FROM machine_requests WHERE machine = ? AND closed_at < ?', name, Date.now() - CLOSED_KEPT_MS);
    },
  };
}
