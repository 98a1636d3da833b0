import type { Decision, SandboxState, ToolCall } from '../../contract/decision.ts';
import type { Role } from '../../contract/rights.ts';
import type { DecisionContext } from '../../policy/context.ts';
import { decide, denyOnError } from '../../policy/decide.ts';
import { type CallFacts, gatherFacts } from '../../policy/facts.ts';
import { LimitExceeded } from '../../policy/limits.ts';
import { findPathViolations } from '../../policy/path-violations.ts';
import { locate, ROOT } from '../../policy/paths.ts';
import { proposeRules } from '../../policy/propose.ts';
import { compileList } from '../../policy/rules/compile.ts';
import { findRestriction } from '../../policy/rules/match-deny-ask.ts';
import { disk } from '../../policy-files/disk.ts';
import { readGitSetup } from '../../policy-files/git-setup.ts';
import { grantFor } from '../../policy-files/grants.ts';
import type { Policies, SessionPolicyContext } from '../../policy-files/policies.ts';
import { confinementOf } from '../../sandbox/confinement.ts';
import { resolveRunning } from '../../sandbox/drift.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { mainCheckout } from '../../workspace/checkout.ts';

export type TurnContext = Pick<DecisionContext, 'role' | 'typedAtDesk' | 'estop'>;
/** `cwd` is where the session's shell is now. */
export type CallSite = { session: SessionPolicyContext; cwd: string };
type SessionContext = Pick<
  DecisionContext,
  'policy' | 'fs' | 'cwd' | 'level' | 'autoAllow' | 'sandbox' | 'stale' | 'skipped' | 'git'
>;

type PolicyTrial = { decision: Decision; sandboxState: SandboxState; matches(rule: string, call: ToolCall): boolean };

/** Runs `decide()` with this machine's rule files and sandbox, as they are at each moment. */
export type PolicyJudge = {
  /** Never throws: what cannot be judged is denied. In plan mode, `planning`, even a read-only turn may write its plan. */
  decide(call: ToolCall, site: CallSite, turn: TurnContext & { planning: boolean }): Decision;
  /** The policy's part of the verdict that a new session in this project would get. `trial.ts` has the whole. */
  trial(call: ToolCall, project: string, turn: TurnContext): Promise<PolicyTrial>;
  /** The narrowest rules that would allow the call; none if no rule can. */
  propose(call: ToolCall, site: CallSite): string[];
  /** Whether a rule, read as a deny rule, covers the call. */
  matches(rule: string, call: ToolCall, site: CallSite): boolean;
};

type PolicyJudgeDeps = { policies: Policies; sandbox: Pick<Sandbox, 'state'> };

export function createPolicyJudge({ policies, sandbox }: PolicyJudgeDeps): PolicyJudge {
  function contextOf({ session, cwd }: CallSite, role?: Role): SessionContext {
    const { policy, launch, drift } = resolveRunning(policies, session, role);
    return {
      ...{ policy, fs: disk, cwd: locate(cwd, ROOT, disk), level: session.level, autoAllow: session.autoAllow },
      sandbox: launch?.sandboxed ? 'on' : 'off',
      stale: drift === 'tightened',
      skipped: launch?.confinement.skipped ?? [],
      git: readGitSetup(policy, launch?.searchPath),
    };
  }

  return {
    decide: (call, site, turn) => decideIn(call, () => ({ ...contextOf(site, turn.role), ...turn })),
    async trial(call, project, turn) {
      const resolved = policies.resolve({ ...mainCheckout(project), role: turn.role });
      const { policy } = resolved;
      const { level, auto_allow_sandboxed: autoAllow } = policy.autonomy;
      const sandboxState = await sandbox.state();
      const context: DecisionContext = {
        ...{ ...turn, policy, fs: disk, cwd: locate(project, ROOT, disk), level, autoAllow, planning: false },
        sandbox: sandboxState.state === 'on' ? 'on' : 'off',
        stale: false,
        skipped: confinementOf(resolved, turn.typedAtDesk).skipped,
        git: readGitSetup(policy),
      };
      const matches = (rule: string, run: ToolCall): boolean => matchesIn(context, project, rule, run);
      return { decision: decideIn(call, () => context), sandboxState, matches };
    },
    propose(call, site) {
      const context = contextOf(site);
      const facts = factsWithinLimits(call, context);
      return facts ? proposeRules(facts, context.policy, disk) : [];
    },
    matches: (rule, call, site) => matchesIn(contextOf(site), site.session.checkout, rule, call),
  };
}

function decideIn(call: ToolCall, contextOf: () => DecisionContext): Decision {
  try {
    const context = contextOf();
    return withGrantOffer(decide(call, context), call, context);
  } catch (error) {
    return denyOnError(error);
  }
}

function matchesIn(context: SessionContext, root: string, rule: string, call: ToolCall): boolean {
  const facts = factsWithinLimits(call, context);
  const source = { name: '', root, deny: [rule], ask: [], allow: [] };
  const rules = compileList([source], 'deny', { ...context.policy, fs: disk });
  return !facts || findRestriction(rules, 'deny', facts) !== null;
}

/** Adds, to a verdict about a path outside the workspace, the folder that a person could allow. */
function withGrantOffer(decision: Decision, call: ToolCall, context: DecisionContext): Decision {
  if (decision.layer !== 'workspace') return decision;
  const { outside } = findPathViolations(gatherFacts(call, context), context);
  const liftedBy = outside && grantFor(outside.use, context.policy);
  return liftedBy ? { ...decision, liftedBy } : decision;
}

/** Null for a command that is past a limit. */
function factsWithinLimits(call: ToolCall, context: SessionContext): CallFacts | null {
  try {
    return gatherFacts(call, context);
  } catch (error) {
    if (error instanceof LimitExceeded) return null;
    throw error;
  }
}
