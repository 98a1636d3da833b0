import type { Acting } from '../../claude/events.ts';
import { asksToApprovePlan } from '../../claude/plan.ts';
import { type Decision, type ToolCall, withEscape } from '../../contract/decision.ts';
import type { ApplyGuards } from '../../guards/apply-guards.ts';
import type { Estop } from '../../guards/estop.ts';
import type { GuardedDecision } from '../../guards/tighten.ts';
import { checkoutProblem } from '../../sessions/checkouts.ts';
import type { Records, SessionRecord } from '../../sessions/records.ts';
import { type Authors, authorshipKey } from '../../sessions/turns/authors.ts';
import type { Usage } from '../../sessions/usage.ts';
import type { CallSite, PolicyJudge } from './policy.ts';

/** A call with all that its verdict depends on, apart from the settings and rights of the moment. `by` is its authorship's key. */
export type PendingCall = ToolCall & { sessionId: string; by: string; cwd: string; planning: boolean };

export function pendingCallOf(
  sessionId: string,
  event: Acting & { call: ToolCall; cwd: string; planning?: boolean },
): PendingCall {
  return { ...event.call, sessionId, by: authorshipKey(event), cwd: event.cwd, planning: event.planning ?? false };
}

type Supposed = Partial<Pick<SessionRecord, 'allow' | 'autoAllow'>>;

type Judged = { decision?: Decision; isRepeat?: boolean; callId?: string; agentType?: string };

/** Judges a session's call with its authors' rights, as things stand now. */
export type CallJudge = {
  /** With the cost caps, which nothing in the policy can lift. With `supposing`: what it would be if the session had those settings. */
  byPolicy(call: PendingCall, supposing?: Supposed): Decision;
  /** The policy's decision after the guards, which also write it to the audit log. `isRepeat`: it has passed the gate. */
  withGuards(call: PendingCall, how: Judged): GuardedDecision;
  /** The narrowest rules that would allow the call. */
  propose(call: PendingCall): string[];
  /** Whether a rule, read as a deny rule, covers any part of the call. */
  matches(rule: string, call: PendingCall): boolean;
};

type CallJudgeDeps = {
  policyJudge: PolicyJudge;
  applyGuards: ApplyGuards;
  estop: Estop;
  records: Records;
  authors: Authors;
  usage: Pick<Usage, 'applyCaps'>;
};

/** These wait for a person in any case, whose answer is about something else. A cap stops the call after them. */
export const asksPerson = (call: ToolCall): boolean => call.tool === 'AskUserQuestion' || asksToApprovePlan(call);

export function createCallJudge(deps: CallJudgeDeps): CallJudge {
  const { policyJudge, applyGuards, estop, records, authors, usage } = deps;
  const siteOf = ({ sessionId, cwd }: PendingCall, supposing?: Supposed): CallSite => ({
    session: records.policyContext({ ...records.get(sessionId), ...supposing }),
    cwd,
  });

  function byPolicy(call: PendingCall, supposing?: Supposed): Decision {
    const authorship = authors.of(call.sessionId, call.by);
    const role = authors.roleOf(call.sessionId, authorship);
    const turn = { role, typedAtDesk: authorship.atDesk, estop: estop.state().engaged, planning: call.planning };
    const decision = policyJudge.decide(call, siteOf(call, supposing), turn);
    const problem = checkoutProblem(records, call.sessionId, call);
    if (problem) return { ...decision, ...problem, verdict: 'deny', layer: 'workspace', stake: undefined };
    // Nobody is asked about a line that has to be split. Claude is refused, and sends its parts.
    if (decision.layer === 'run_alone') return { ...decision, verdict: 'deny' };
    return asksPerson(call) ? decision : usage.applyCaps(call.sessionId, decision);
  }

  const matches: CallJudge['matches'] = (rule, call) => policyJudge.matches(rule, call, siteOf(call));

  return {
    byPolicy,
    matches,
    withGuards(call, { decision = byPolicy(call), ...how }) {
      const { sessionId } = call;
      const { authors: people, warning } = authors.of(sessionId, call.by);
      const matchesRule = (rule: string): boolean => matches(rule, call);
      return applyGuards(decision, { call, sessionId, authors: people, warning, matchesRule, ...how });
    },
    propose: (call) => policyJudge.propose(call, siteOf(call)),
  };
}

/** The call as it would run under this decision. */
export const asDecided = <Call extends ToolCall>(call: Call, { sentOutside }: Decision): Call =>
  sentOutside ? withEscape(call) : call;

const RUN_ALONE =
  'Nothing has run. Run that command alone, in a call of its own, and the other parts in theirs. This needs nothing from the user. If the line cannot be split, send it again with dangerouslyDisableSandbox.';

/** A denial as the model reads it. */
export function denialText({ reason, layer }: { reason: string; layer?: string }): string {
  if (layer === 'run_alone') return `${reason} ${RUN_ALONE}`;
  if (layer === 'cost_cap') return `${reason} Make no further calls.`;
  return `Blocked by aipager: ${reason} Do not try to get around this. Go on with other work, or tell the user.`;
}
