import type { Outcome } from '../../contract/approvals.ts';
import type { Records } from '../../sessions/records.ts';
import type { Calls } from '../../sessions/timeline/calls.ts';
import type { Revisions } from '../card/revisions.ts';
import type { CallJudge } from '../judge/pending-call.ts';
import type { Requests } from '../requests.ts';
import type { AnswerSender } from '../send-answer.ts';
import type { Request } from '../store.ts';

/** Allows a waiting request whose call would now run unasked, after a new rule or setting. */
export type AllowIfCovered = (request: Request) => void;

type CoveredDeps = {
  records: Records;
  calls: Calls;
  judge: CallJudge;
  requests: Requests;
  revisions: Revisions;
  sender: AnswerSender;
};

/** What asked was not the policy, so its yes answers nothing. */
const OTHER_ASKERS = ['claude_code', 'injection_guard', 'otp'];

function needsPerson({ stage, approval: { decision, input, needsCode, warning } }: Request): boolean {
  // The sandbox learns of a writable folder only at a restart, so the command would fail half way.
  const wouldFail = decision.protected === 'outside' && decision.liftedBy?.write && 'command' in input;
  return stage !== 'dialog' || needsCode || Boolean(warning || wouldFail) || OTHER_ASKERS.includes(decision.layer);
}

export function createAllowIfCovered(deps: CoveredDeps): AllowIfCovered {
  const { records, calls, judge, requests, revisions, sender } = deps;

  /** Claude wrote the edit for the file as it was, so only a person can let it replace what came since or is on its way. */
  function isContested(request: Request): boolean {
    const { subject, input } = request.approval;
    if (subject.kind !== 'edit') return false;
    const open = records.live().flatMap(({ id }) => calls.open(id).map((call) => calls.entry(id, call.id)));
    const isShared = open.some(
      (call) => call?.toolUseId !== request.callId && call?.input.file_path === input.file_path,
    );
    return isShared || revisions.refresh(request).approval.revision > 0;
  }

  return (request) => {
    const call = requests.pendingCalls.get(request.approval.id);
    // In plan mode Claude Code asks about a change even when the policy allows it.
    if (!call || call.planning || needsPerson(request)) return;
    const byPolicy = judge.byPolicy(call);
    if (byPolicy.verdict !== 'allow' || isContested(request)) return;
    const { decision } = judge.withGuards(call, { decision: byPolicy, isRepeat: true });
    if (decision.verdict !== 'allow') return;
    const note = `It no longer needs an answer. ${decision.reason}`;
    const outcome: Outcome = { result: 'allowed', by: null, note };
    if (!requests.recordAnswer(request, outcome)) sender.send(request, { outcome, decision });
  };
}
