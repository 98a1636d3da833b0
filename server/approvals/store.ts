import * as z from 'zod';
import { Answer, Approval, Outcome } from '../contract/approvals.ts';
import type { Base } from '../store/base.ts';
import { bodyRow, CountRow, jsonColumn } from '../store/json.ts';

/** What is stored of a request. Its id is the host's id for the hook that waits. */
export const Request = z.object({
  approval: Approval,
  /** Where Claude waits: at the gate, for a code; in its dialog; before it trusts the folder; or nowhere. */
  stage: z.enum(['gate', 'dialog', 'trust', 'test']),
  workspace: z.string(),
  callId: z.string().nullable(),
  /** An answer that is on its way. It becomes the outcome unless the desk has answered first. `key` names its chat message. */
  given: z.object({ outcome: Outcome, answers: Answer.shape.answers, key: z.string().optional() }).nullable(),
});
export type Request = z.infer<typeof Request>;

export type Frequent = { rules: string[]; count: number };

export type RequestStore = {
  save(request: Request): void;
  find(id: string): Request | undefined;
  /** Those without an outcome, oldest first. */
  open(sessionId?: string): Request[];
  /** The latest request about a call. */
  about(sessionId: string, callId: string): Request | undefined;
  timesAllowed(workspace: string, rules: string[]): number;
  /** Rules that would have saved at least so many approvals, the most first. */
  frequent(workspace: string, times: number): Frequent[];
};

const Row = bodyRow(Request);
const FrequentRow = z.object({ rules: jsonColumn(z.array(z.string())), count: z.number() });

export function createRequestStore({ db }: Pick<Base, 'db'>): RequestStore {
  return {
    save(request) {
      const { id, sessionId, outcome, always, createdAt } = request.approval;
      const allowedRules = outcome?.result === 'allowed' && always ? JSON.stringify(always.rules) : null;
      db.run(
        `INSERT INTO approvals VALUES (?, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET open = excluded.open, allowed_rules = excluded.allowed_rules, body = excluded.body`,
        ...[id, sessionId || null, request.callId, Number(!outcome), allowedRules, request.workspace, createdAt],
        JSON.stringify(request),
      );
    },
    find: (id) => db.get(Row, 'SELECT body FROM approvals WHERE id = ?', id),
    open: (sessionId) =>
      sessionId === undefined
        ? db.all(Row, 'SELECT body FROM approvals INDEXED BY approvals_open WHERE open ORDER BY rowid')
        : db.all(
            Row,
            'SELECT body FROM approvals INDEXED BY approvals_open WHERE open AND session_id = ? ORDER BY rowid',
            sessionId,
          ),
    about: (sessionId, callId) =>
      db.get(
        Row,
        'SELECT body FROM approvals WHERE session_id = ? AND call_id = ? ORDER BY rowid DESC',
        sessionId,
        callId,
      ),
    timesAllowed: (workspace, rules) =>
      db.get(
        CountRow,
        'SELECT count(*) AS count FROM approvals WHERE workspace = ? AND allowed_rules = ?',
        workspace,
        JSON.stringify(rules),
      ) ?? 0,
    frequent(workspace, times) {
      const sql = `SELECT allowed_rules AS rules, count(*) AS count FROM approvals WHERE workspace = ? AND allowed_rules IS NOT NULL
        GROUP BY 1 HAVING count >= ? ORDER BY count DESC LIMIT 100`;
      return db.all(FrequentRow, sql, workspace, times);
    },
  };
}
