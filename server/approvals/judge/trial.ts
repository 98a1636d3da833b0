import type { Settings } from '../../config/settings.ts';
import type { Decision, ToolCall } from '../../contract/decision.ts';
import type { TrialVerdict } from '../../contract/policy.ts';
import { tighten } from '../../guards/tighten.ts';
import type { Policies } from '../../policy-files/policies.ts';
import { whyClaudeMayAsk } from './claude-asks.ts';
import { asDecided, asksPerson } from './pending-call.ts';
import type { PolicyJudge, TurnContext } from './policy.ts';

/** What the gate would say to this call as the first of a new session in the project. Nothing runs, and nothing is logged. */
export type TryCall = (call: ToolCall, project: string, turn: TurnContext) => Promise<TrialVerdict>;

type TrialDeps = {
  settings: Pick<Settings, 'get'>;
  policies: Pick<Policies, 'ofProject'>;
  policyJudge: PolicyJudge;
  auditProblem(): Promise<string | null>;
  applyDailyCap(decision: Decision): Decision | Promise<Decision>;
};

/** It takes the gate's steps with the gate's functions: the policy, the cost caps, and the guards. */
export function createTryCall({ settings, policies, policyJudge, auditProblem, applyDailyCap }: TrialDeps): TryCall {
  return async (asked, project, turn) => {
    const { decision: byPolicy, sandboxState, matches } = await policyJudge.trial(asked, project, turn);
    const { security } = settings.get();
    if (security.sandbox.mode === 'required' && sandboxState.state !== 'on' && byPolicy.verdict !== 'deny') {
      const { risk, rules } = byPolicy;
      const reason = 'No session starts here: the sandbox is required, and does not work.';
      return { verdict: 'deny', layer: 'sandbox', reason, remedy: sandboxState.detail, risk, rules, needsCode: false };
    }
    // Such a line is sent back to be split, before any cap or guard sees it.
    if (byPolicy.layer === 'run_alone') return { ...byPolicy, needsCode: false };
    const call = asDecided(asked, byPolicy);
    const { decision, needsCode } = tighten(asksPerson(call) ? byPolicy : await applyDailyCap(byPolicy), {
      ...{ call, security, auditProblem: await auditProblem() },
      matchesRule: (rule) => matches(rule, call),
      isInGracePeriod: () => false,
    });
    const caveat =
      decision.verdict === 'allow' && whyClaudeMayAsk(call, policies.ofProject(project), sandboxState.state === 'on');
    return { ...decision, needsCode, ...(caveat && { caveat }) };
  };
}
