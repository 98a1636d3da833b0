import type { Rights } from '../access/rights.ts';
import type { AgentDriver } from '../claude/driver.ts';
import type { Answer, Approval, Outcome, Subject } from '../contract/approvals.ts';
import { Refusal } from '../contract/errors.ts';
import { type Actor, LOCAL_OWNER, type Person } from '../contract/rights.ts';
import type { Audit } from '../guards/audit/audit.ts';
import type { OneTimeCodes } from '../guards/one-time-codes.ts';
import type { Redactor } from '../guards/redactor.ts';
import type { SessionRecord } from '../sessions/records.ts';
import { type Authors, EVERYONE } from '../sessions/turns/authors.ts';
import type { Database } from '../store/database.ts';
import type { AlwaysRules } from './always.ts';
import type { Revisions } from './card/revisions.ts';
import type { CallJudge } from './judge/pending-call.ts';
import { cannotAllow, cannotDeny } from './may-answer.ts';
import { formValues } from './own-dialogs/form-values.ts';
import { answersTo, hasFreeText } from './questions.ts';
import type { Requests } from './requests.ts';
import type { AnswerSender } from './send-answer.ts';
import type { Request } from './store.ts';
import type { AutoAllow } from './unasked/auto-allow.ts';

/** For an answer from a chat: those whose own words are in it, and the key of the message that gave it. */
export type ChatSource = { writers?: Person[]; key?: string };

/** Answers a request, once. Resolves when the agent has taken the answer, and refuses if another came first. */
export type AnswerRequest = (actor: Actor, request: Request, answer: Answer, source: ChatSource) => Promise<Approval>;

type AnswerDeps = {
  db: Database;
  rights: Rights;
  audit: Pick<Audit, 'checking'>;
  codes: OneTimeCodes;
  redactor: Redactor;
  /** `state` is null while the agent is not connected. */
  agent: Pick<AgentDriver, 'isWaiting'> & { state(id: string): unknown };
  records: { get(id: string): Pick<SessionRecord, 'turn'> };
  authors: Pick<Authors, 'of' | 'join' | 'mayWrite' | 'requireWriter'>;
  judge: Pick<CallJudge, 'withGuards'>;
  requests: Requests;
  sender: Pick<AnswerSender, 'send' | 'deny'>;
  always: Pick<AlwaysRules, 'check'>;
  autoAllow: Pick<AutoAllow, 'check'>;
  revisions: Revisions;
};

const CONFIRM_MS = 20_000;

const notConnected = (): Refusal =>
  new Refusal('unavailable', 'The session is not connected at the moment. Try again.');

function alreadyAnswered({ result, by, note }: Outcome): Refusal {
  const who = by?.via === 'desk' ? ' in the terminal' : by ? ` by ${by.name}` : '';
  return new Refusal('already_answered', `This request was already ${result}${who}.${by || !note ? '' : ` ${note}`}`);
}

/** What an allow picks from a dialog's list, or fills in to a form. `chosen` tells of a list that was not allowed whole. */
function pickedIn(subject: Subject, answer: Answer): Pick<Answer, 'items' | 'values'> & { chosen?: string } {
  if (subject.kind === 'form') return { values: formValues(subject.fields, answer.values) };
  const { items } = answer;
  if (subject.kind !== 'dialog' || !items) return {};
  const unknown = items.find((item) => !subject.items.includes(item));
  if (unknown !== undefined) throw new Refusal('bad_input', `The dialog does not offer “${unknown}” by itself.`);
  return subject.items.every((item) => items.includes(item)) ? {} : { items, chosen: `Only ${items.join(', ')}.` };
}

export function createAnswering(deps: AnswerDeps): AnswerRequest {
  const { db, rights, audit, codes, redactor, agent, authors, judge, requests, sender, always, revisions } = deps;

  /** The policy, the guards or the need for a one-time code may have changed since it was asked. */
  function requireStillAllowable(actor: Actor, request: Request, code?: string): void {
    const { approval } = request;
    const call = requests.pendingCalls.get(approval.id);
    if (!call) throw notConnected();
    const { decision, needsCode } = judge.withGuards(call, { isRepeat: true });
    if (decision.verdict === 'deny') {
      sender.deny(request, decision.reason);
      throw new Refusal('conflict', `This can no longer be allowed, and was denied. ${decision.reason}`);
    }
    if (decision.protected) rights.require(actor, 'approve_protected');
    if (needsCode && !approval.needsCode) requests.announce({ ...request, approval: { ...approval, needsCode } });
    if (needsCode || approval.needsCode) codes.verify(actor, code, { sessionId: approval.sessionId });
  }

  /** Someone whose own words reach the model is an author of the turn from then on. */
  function joinTurn(actor: Actor, writers: Person[], { approval: { id, sessionId } }: Request): void {
    const by = requests.pendingCalls.get(id)?.by;
    if (!by) return;
    const before = authors.of(sessionId, by);
    const joining = [actor, ...writers];
    const atDesk = before.atDesk && actor.via === 'cli' && actor.id === LOCAL_OWNER.id;
    authors.join(sessionId, by, { authors: [...before.authors, ...joining], atDesk });
    authors.join(sessionId, EVERYONE, { authors: joining, atDesk: false });
  }

  /** A server may pass a form's answers on to the model, whichever turn or subagent reads its result. */
  function joinRunningTurn(actor: Actor, sessionId: string): void {
    const { turn } = deps.records.get(sessionId);
    for (const by of turn ? [turn, EVERYONE] : [EVERYONE])
      authors.join(sessionId, by, { authors: [...authors.of(sessionId, by).authors, actor], atDesk: false });
  }

  return async (actor, asked, answer, { writers = [], key }) => {
    const checking = answer.decision === 'allow' && audit.checking();
    if (checking) await checking;
    const request = (checking && requests.find(asked.approval.id)) || asked;
    const { approval, stage } = request;
    const { id, sessionId, subject } = approval;
    const allows = answer.decision === 'allow';
    const refusal = (allows ? cannotAllow : cannotDeny)(rights, actor, request);
    if (refusal) throw new Refusal('forbidden', refusal);
    const earlier = approval.outcome ?? request.pendingAnswer?.outcome;
    if (earlier) throw alreadyAnswered(earlier);
    if (stage !== 'test' && !(agent.state(sessionId) && agent.isWaiting(sessionId, id))) throw notConnected();

    const { items, values, chosen } = allows ? pickedIn(subject, answer) : {};
    // Nobody would read a note to one of Claude Code's own dialogs.
    const takesNote = !allows && stage !== 'menu' && stage !== 'form';
    const note = (takesNote && answer.message?.trim()) || undefined;
    const questions = allows && subject.kind === 'question' ? subject.questions : undefined;
    if ((note || questions || values) && stage !== 'test') authors.requireWriter(sessionId, actor);
    const barred = writers.find((writer) => !authors.mayWrite(sessionId, writer));
    if (barred)
      throw new Refusal('forbidden', `${barred.name} may not write to this session. Answer their question yourself.`);
    const answers = questions && answersTo(questions, answer.answers, redactor.redact);
    const rules = allows ? answer.always : undefined;
    if (allows) revisions.requireCurrent(actor, request, answer.revision);
    if (rules) always.check(actor, request, rules);
    const autoAllow = (allows && answer.autoAllow) || undefined;
    if (autoAllow) deps.autoAllow.check(actor, request);
    if (allows && ['gate', 'dialog', 'outside'].includes(stage)) requireStillAllowable(actor, request, answer.code);

    const outcome: Outcome = { result: allows ? 'allowed' : 'denied', by: actor, note: note ?? chosen };
    const problem = requests.recordAnswer(request, outcome, { always: rules });
    if (problem && allows)
      throw new Refusal('unavailable', `Nothing can be allowed while the audit log is broken. ${problem}`);
    const closed = requests.closed(id, AbortSignal.timeout(CONFIRM_MS)).catch(() => null);
    db.transaction(() => {
      if (note || (answers && hasFreeText(questions, answers))) joinTurn(actor, writers, request);
      if (values) joinRunningTurn(actor, sessionId);
      sender.send(request, { outcome, answers, items, values, key, always: rules, autoAllow });
    });

    await closed;
    const after = requests.find(id) ?? request;
    const final = after.approval.outcome;
    if (!final) throw new Refusal('unavailable', 'Your answer is stored, but the session has not taken it yet.');
    if (final.by?.via !== actor.via) throw alreadyAnswered(final);
    if (after.ruleProblem) throw new Refusal('conflict', after.ruleProblem);
    return requests.approvalOf(after);
  };
}
