import { dialogReply, gateReply } from '../../hook/replies.ts';
import type { Outcome } from '../contract/approvals.ts';
import type { Parts } from '../sessions/parts.ts';
import { denialText, judge } from './judge.ts';
import type { Requests } from './requests.ts';
import type { Request } from './store.ts';

export type Gatekeeping = Parts & { requests: Requests };
type Given = NonNullable<Request['given']>;

/** Stores an answer and sends it to the hook that waits. The request closes when the host says that it was in time. */
export function release(parts: Gatekeeping, request: Request, outcome: Outcome, more?: Omit<Given, 'outcome'>): void {
  const { guards, hosts, calls, requests } = parts;
  const { id, sessionId, tool } = request.approval;
  const answered = { ...request, given: { outcome, ...more } };
  hosts.atomically(() => {
    requests.save(answered);
    if (!outcome.by)
      guards.audit.record({
        actor: null,
        action: 'request.denied',
        sessionId,
        detail: { id, tool, note: outcome.note },
      });
    if (request.stage === 'test') return requests.close(answered, outcome);
    const call = request.stage === 'gate' && request.callId && calls.find(sessionId, request.callId);
    if (call) calls.save(sessionId, { ...call, granted: outcome.result === 'allowed' });
    hosts.send(sessionId, { type: 'reply', wait: id, body: replyTo(parts, answered) });
  });
}

/** Denies a request that the policy has come to forbid. Says whether it did. */
export function denyIfForbidden(parts: Gatekeeping, request: Request): boolean {
  const matter = parts.requests.cases.get(request.approval.id);
  const decision = matter && judge(parts, matter);
  if (decision?.verdict !== 'deny') return false;
  release(parts, request, { result: 'denied', by: null, note: decision.reason });
  return true;
}

/** Takes up a request that a host has told a new daemon of: the last one's reply may have been lost. */
export function resume(parts: Gatekeeping, request: Request): void {
  const { id: wait, sessionId } = request.approval;
  if (request.given?.outcome.result !== 'denied' && denyIfForbidden(parts, request)) return;
  parts.hosts.send(
    sessionId,
    request.given ? { type: 'reply', wait, body: replyTo(parts, request) } : { type: 'hold', wait },
  );
}

function replyTo({ requests }: Gatekeeping, { approval, stage, given }: Request): Record<string, unknown> {
  const allowed = given?.outcome.result === 'allowed';
  if (stage === 'trust') return { trust: allowed };
  if (!allowed) {
    const message = refusalText(approval.subject.kind === 'plan', given?.outcome);
    return stage === 'gate' ? gateReply('deny', message) : dialogReply({ behavior: 'deny', message });
  }
  const { kind } = approval.subject;
  const input = requests.cases.get(approval.id)?.call.input;
  const updatedInput = kind === 'question' ? { ...input, answers: given.answers } : kind === 'plan' ? input : undefined;
  return stage === 'gate'
    ? gateReply('allow', 'Allowed with a one-time code.', updatedInput)
    : dialogReply({ behavior: 'allow', updatedInput });
}

function refusalText(isPlan: boolean, outcome?: Outcome): string {
  if (!outcome?.by) return denialText({ reason: outcome?.note ?? '' });
  const refusal = isPlan ? 'The user wants you to keep planning.' : 'The user denied this call.';
  return outcome.note ? `${refusal} They say: ${outcome.note}` : `${refusal} Do not try it another way.`;
}
