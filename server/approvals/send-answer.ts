import type { AgentAnswer, AgentDriver } from '../claude/driver.ts';
import type { Outcome, Subject } from '../contract/approvals.ts';
import { asksToEscape } from '../contract/decision.ts';
import type { SandboxedCommands } from '../sessions/sandboxed-commands.ts';
import type { Calls } from '../sessions/timeline/calls.ts';
import type { WritePeriods } from '../sessions/turns/write-periods.ts';
import type { Database } from '../store/database.ts';
import type { Revisions } from './card/revisions.ts';
import { type CallJudge, denialText, type PendingCall } from './judge/pending-call.ts';
import type { Requests } from './requests.ts';
import type { PendingAnswer, Request } from './store.ts';

/** Gets answers to the agent. A request closes only when the agent reports that its answer came in time. */
export type AnswerSender = {
  /** Stores the answer, and then sends it. */
  send(request: Request, answer: PendingAnswer): void;
  /** A denial by aipager itself. */
  deny(request: Request, reason: string): void;
  /** Denies a request that the policy has come to forbid. Says whether it did. */
  denyIfForbidden(request: Request): boolean;
  /** Takes up a wait that is reported again, since its answer may have been lost. False when it has no request yet. */
  resume(waitId: string, call?: PendingCall): boolean;
};

type AnswerSenderDeps = {
  db: Database;
  agent: AgentDriver;
  calls: Calls;
  commands: Pick<SandboxedCommands, 'start'>;
  periods: WritePeriods;
  judge: CallJudge;
  requests: Requests;
  revisions: Revisions;
};

export function createAnswerSender(deps: AnswerSenderDeps): AnswerSender {
  const { db, agent, calls, judge, requests, revisions } = deps;

  function send(request: Request, pendingAnswer: PendingAnswer): void {
    const { id, sessionId } = request.approval;
    const answered = { ...request, pendingAnswer };
    db.transaction(() => {
      if (request.stage === 'test') return requests.close(answered, pendingAnswer.outcome);
      requests.save(answered);
      const call = request.stage === 'gate' && request.callId && calls.find(sessionId, request.callId);
      if (call) calls.save(sessionId, { ...call, granted: pendingAnswer.outcome.result === 'allowed' });
      const deliver = (): void => agent.answer(sessionId, id, agentAnswerOf(request, pendingAnswer));
      const isAllowed = pendingAnswer.outcome.result === 'allowed';
      if (isAllowed && request.callId) deps.commands.start(sessionId, request.approval);
      // What was edited while the request waited must not count as the work of its call.
      const snapshot = isAllowed && request.callId && deps.periods.beforeApproved(sessionId, request.callId);
      if (!snapshot) return deliver();
      db.afterCommit(() => void snapshot.then(deliver));
    });
  }

  function deny(request: Request, note: string): void {
    const outcome: Outcome = { result: 'denied', by: null, note };
    send(request, { outcome });
    requests.recordAnswer(request, outcome);
  }

  function denyIfForbidden(request: Request): boolean {
    const call = requests.pendingCalls.get(request.approval.id);
    const decision = call && judge.byPolicy(call);
    if (decision?.verdict === 'deny') deny(request, decision.reason);
    return decision?.verdict === 'deny';
  }

  return {
    send,
    deny,
    denyIfForbidden,
    resume(waitId, call) {
      const stored = requests.find(waitId);
      if (!stored) return false;
      requests.pendingCalls.set(waitId, call);
      const { result, by } = stored.pendingAnswer?.outcome ?? {};
      const request = result === 'allowed' && by ? revisions.refresh(stored) : stored;
      const { approval, pendingAnswer } = request;
      if (pendingAnswer?.outcome.result !== 'denied' && denyIfForbidden(request)) return true;
      if (pendingAnswer) agent.answer(approval.sessionId, waitId, agentAnswerOf(request, pendingAnswer));
      else agent.hold(approval.sessionId, waitId);
      return true;
    },
  };
}

export function agentAnswerOf(
  { approval, stage }: Request,
  { outcome, answers, items, values }: PendingAnswer,
): AgentAnswer {
  const { result, by, note } = outcome;
  if (result === 'allowed')
    return {
      decision: 'allow',
      byPerson: true,
      leavesSandbox: asksToEscape(approval),
      ...{ answers, items, values },
      reason: stage === 'gate' ? 'Allowed with a one-time code.' : '',
    };
  if (!by) return { decision: 'deny', reason: denialText({ reason: note ?? '' }) };
  const [refusal, advice] = refusalOf(approval.subject);
  return { decision: 'deny', reason: `${refusal} ${note ? `They say: ${note}` : advice}` };
}

/** What a person's No means to the model, and what it should do when they add no note. */
function refusalOf(subject: Subject): [string, string] {
  if (subject.kind === 'question')
    return ['The user skipped this question.', 'Use your own judgement, say what you chose, and go on.'];
  if (subject.kind !== 'plan') return ['The user denied this call.', 'Do not try it another way.'];
  return subject.plan
    ? ['The user wants you to keep planning.', 'Ask them what should change.']
    : [
        'The user was shown no plan, because the plan file is empty or missing.',
        'Write the plan there, then ask again.',
      ];
}
