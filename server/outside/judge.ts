import type { Rights } from '../access/rights.ts';
import type { CallJudge, PendingCall } from '../approvals/judge/pending-call.ts';
import type { CallSite, PolicyJudge } from '../approvals/judge/policy.ts';
import type { Decision } from '../contract/decision.ts';
import { LOCAL_OWNER } from '../contract/rights.ts';
import type { ApplyGuards } from '../guards/apply-guards.ts';
import type { Estop } from '../guards/estop.ts';
import { mainCheckout } from '../workspace/checkout.ts';

/** Judges the calls of sessions outside. Its `allow` only says that nothing forbids the call, and is never sent. */
export type OutsideJudge = Pick<CallJudge, 'byPolicy' | 'withGuards'>;

type OutsideJudgeDeps = {
  rights: Rights;
  estop: Pick<Estop, 'state'>;
  policyJudge: PolicyJudge;
  applyGuards: ApplyGuards;
  /** The folder that the session was started in. */
  projectOf(call: PendingCall): string;
};

/**
 * The layers that forbid something by name. Those of the workspace and the autonomy level describe a session of ours,
 * and would stop ordinary work in a plain one. A call that is past a `limit` could hide anything.
 */
const FORBIDDING = [
  'estop',
  'aipager',
  'deny_rule',
  'forbidden_command',
  'allowed_commands',
  'forbidden_path',
  'limit',
];
const ASKS = 'Claude Code asks about this. It was started outside aipager, whose sandbox does not hold it.';

export function createOutsideJudge(deps: OutsideJudgeDeps): OutsideJudge {
  const { rights, estop, policyJudge, applyGuards } = deps;
  const siteOf = (call: PendingCall): CallSite => ({
    cwd: call.cwd,
    session: {
      ...{ id: call.sessionId, ...mainCheckout(deps.projectOf(call)), level: 'full', autoAllow: false },
      ...{ allow: [], startedAtDesk: true, launchRecord: null },
    },
  });

  function byPolicy(call: PendingCall): Decision {
    const role = { ...rights.roleOf(LOCAL_OWNER), maxLevel: 'full' } as const;
    const turn = { role, typedAtDesk: true, estop: estop.state().engaged, planning: call.planning };
    const decision = policyJudge.decide(call, siteOf(call), turn);
    if (decision.verdict === 'deny' && FORBIDDING.includes(decision.layer)) return decision;
    const { risk, rules } = decision;
    if (turn.estop)
      return { verdict: 'deny', layer: 'estop', reason: 'The e-stop is engaged, so nothing runs.', risk, rules };
    const isCommand = typeof call.input.command === 'string' && !call.tool.startsWith('mcp__');
    const stake = risk === 'high' ? 'high_risk' : isCommand ? 'unsandboxed' : decision.stake;
    return { verdict: 'allow', layer: 'outside', reason: ASKS, risk, rules, stake };
  }

  return {
    byPolicy,
    /** For a call that Claude Code asks about, or that is denied. */
    withGuards(call, { decision = byPolicy(call) }) {
      const asked: Decision = decision.verdict === 'deny' ? decision : { ...decision, verdict: 'ask' };
      const matchesRule = (rule: string): boolean => policyJudge.matches(rule, call, siteOf(call));
      const { sessionId } = call;
      const guarded = applyGuards(asked, { call, sessionId, authors: [LOCAL_OWNER], isRepeat: true, matchesRule });
      // A broken audit log refuses an allow from the phone. It must not take the answer away from the desk.
      return { decision: asked, needsCode: guarded.needsCode };
    },
  };
}
