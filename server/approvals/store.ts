import * as z from 'zod';
import { Answer, Approval, Outcome } from '../contract/approvals.ts';
import { Decision } from '../contract/decision.ts';
import type { Suggestion } from '../contract/policy.ts';
import type { Database } from '../store/database.ts';
import { bodyRow, CountRow, jsonColumn } from '../store/json.ts';

/** An answer, with all that it implies, on its way to the agent. `key` names the chat message that gave it. */
const PendingAnswer = Answer.pick({ answers: true, always: true, autoAllow: true, items: true, values: true }).extend({
  outcome: Outcome,
  key: z.string().optional(),
  /** Where nobody answered: the policy's decision that has come to allow the call. */
  decision: Decision.optional(),
});
export type PendingAnswer = z.infer<typeof PendingAnswer>;

/** A request. Its id is the agent's id for the wait. `project` and `pendingAnswer` are stored under older names. */
export const Request = z
  .object({
    approval: Approval,
    /**
     * Where Claude waits: at the gate, for a code; in its dialog; before it trusts the folder; in another dialog
     * before the first prompt; in an MCP server's form; in the dialog of a session outside aipager; or nowhere.
     */
    stage: z.enum(['gate', 'dialog', 'trust', 'menu', 'form', 'outside', 'test']),
    workspace: z.string(),
    callId: z.string().nullable(),
    /** It becomes the outcome unless the desk has answered first. */
    given: PendingAnswer.nullable(),
    /** Of what the edit or plan on its card would do. */
    digest: z.string().optional(),
    /** Why the rules of its answer could not be kept. */
    ruleProblem: z.string().optional(),
  })
  .transform(({ workspace, given, ...rest }) => ({ ...rest, project: workspace, pendingAnswer: given }));
export type Request = z.infer<typeof Request>;

/** After so many approvals, the rule that would allow the call is suggested. */
export const SUGGEST_AFTER = 3;

export type RequestStore = {
  save(request: Request): void;
  find(id: string): Request | undefined;
  /** Those without an outcome, oldest first. */
  open(sessionId?: string): Request[];
  openIds(sessionId: string): string[];
  /** The latest request about a call. */
  about(sessionId: string, callId: string): Request | undefined;
  timesAllowed(project: string, rules: string[]): number;
  /** The rules that people keep approving by hand, the most first. */
  suggestions(project: string): Suggestion[];
  /** Returns how many it deleted. */
  deleteClosed(before: number, limit: number): number;
};

const Row = bodyRow(Request);
const IdRow = z.object({ id: z.string() }).transform(({ id }) => id);
const SuggestionRow = z.object({ rules: jsonColumn(z.array(z.string())), count: z.number() });

export function createRequestStore(db: Database): RequestStore {
  return {
    save({ project, pendingAnswer, ...request }) {
      const { id, sessionId, outcome, always, decision, createdAt } = request.approval;
      const counts = outcome?.result === 'allowed' && outcome.by && !decision.rememberAs;
      const allowedRules = counts && always ? JSON.stringify(always.rules) : null;
      const storedSession = request.stage === 'outside' ? null : sessionId || null;
      db.run(
        `INSERT INTO approvals VALUES (?, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET open = excluded.open, allowed_rules = excluded.allowed_rules, body = excluded.body`,
        ...[id, storedSession, request.callId, Number(!outcome), allowedRules, project, createdAt],
        JSON.stringify({ ...request, workspace: project, given: pendingAnswer }),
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
    openIds: (sessionId) =>
      db.all(IdRow, 'SELECT id FROM approvals WHERE session_id = ? AND open ORDER BY id', sessionId),
    about: (sessionId, callId) =>
      db.get(
        Row,
        'SELECT body FROM approvals WHERE session_id = ? AND call_id = ? ORDER BY rowid DESC',
        sessionId,
        callId,
      ),
    timesAllowed: (project, rules) =>
      db.get(
        CountRow,
        'SELECT count(*) AS count FROM approvals WHERE workspace = ? AND allowed_rules = ?',
        project,
        JSON.stringify(rules),
      ) ?? 0,
    suggestions(project) {
      const sql = `SELECT allowed_rules AS rules, count(*) AS count FROM approvals WHERE workspace = ? AND allowed_rules IS NOT NULL
        GROUP BY 1 HAVING count >= ? ORDER BY count DESC LIMIT 100`;
      return db.all(SuggestionRow, sql, project, SUGGEST_AFTER);
    },
    deleteClosed(before, limit) {
      const old = 'SELECT rowid FROM approvals WHERE at < ? AND NOT open LIMIT ?';
      return db.run(`DELETE FROM approvals WHERE rowid IN (${old})`, before, limit).changes;
    },
  };
}
