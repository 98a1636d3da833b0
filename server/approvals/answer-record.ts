import type { AuditRecord } from '../access/audit-writer.ts';
import type { Outcome, Subject } from '../contract/approvals.ts';
import { subjectOf } from '../guards/audit/call-subject.ts';
import type { Redactor } from '../guards/redactor.ts';
import type { Request } from './store.ts';

/** Writes what became of a request to the audit log. Returns why that cannot be relied on, or null. */
export type RecordAnswer = (request: Request, outcome: Outcome, more?: object) => string | null;

type RecordAnswerDeps = { audit: { record(record: AuditRecord): string | null }; redactor: Redactor };

const titleOf = (subject: Subject): string | undefined =>
  subject.kind === 'dialog' ? subject.title : subject.kind === 'form' ? `Form of ${subject.server}` : undefined;

/** Requests wait side by side and are answered in any order, so each entry names its call itself. */
export function createRecordAnswer({ audit, redactor }: RecordAnswerDeps): RecordAnswer {
  return ({ approval: { id, sessionId, tool, input, subject, agent }, callId }, { result, by, note }, more) => {
    const call = { tool, subject: subjectOf(input, redactor.redact), call: callId, agent, dialog: titleOf(subject) };
    return audit.record({ actor: by, action: `request.${result}`, sessionId, detail: { id, ...call, note, ...more } });
  };
}
