import type { Config, GATED_ACTIONS } from '../config/schema.ts';
import { asksToEscape, type Decision, type ToolCall } from '../contract/decision.ts';

/** All that the guards' verdict on a call depends on. */
export type GuardFacts = {
  call: ToolCall;
  security: Config['security'];
  /** Whether a rule, read as a deny rule, covers the call. */
  matchesRule(rule: string): boolean;
  /** Whether a code has been given lately for the call's turn. */
  isInGracePeriod(): boolean;
  /** What the injection guard found in that turn. */
  warning?: string | null;
  auditProblem: string | null;
};

/** With `needsCode`, the verdict is `ask`, and an allow must pass `codes.verify`. */
export type GuardedDecision = { decision: Decision; needsCode: boolean };

const ACTIONS: Record<(typeof GATED_ACTIONS)[number], (call: ToolCall) => boolean> = {
  shell: ({ tool, input }) => tool === 'Bash' || typeof input.command === 'string',
  file_write: ({ tool }) => ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'].includes(tool),
  browser: ({ tool }) => /^Web(?:Fetch|Search)$|^mcp__.*(?:browser|chrome|playwright|puppeteer|fetch)/i.test(tool),
};
const NAMED = new Map(Object.entries(ACTIONS));

/** The policy's decision after the guards, which can only make it stricter. The gate and every trial call this. */
export function tighten(judged: Decision, facts: GuardFacts): GuardedDecision {
  const guarded = afterAudit(afterInjection(judged, facts), facts.auditProblem);
  const needsCode = isCodeDue(guarded, facts);
  const decision =
    needsCode && guarded.verdict === 'allow'
      ? overruled(guarded, { verdict: 'ask', layer: 'otp', reason: 'This action needs a one-time code.' })
      : guarded;
  return { decision, needsCode };
}

function afterInjection(decision: Decision, { warning, security }: GuardFacts): Decision {
  if (!warning || decision.verdict === 'deny' || decision.risk === 'low') return decision;
  const { action } = security.injection_guard;
  if (action === 'block') {
    return overruled(decision, {
      verdict: 'deny',
      layer: 'injection_guard',
      reason: 'This turn met a possible prompt injection, so only low-risk calls run in it.',
      remedy: 'Check what Claude read, then send a new message.',
    });
  }
  if (action !== 'ask' || decision.verdict === 'ask') return decision;
  return overruled(decision, {
    verdict: 'ask',
    layer: 'injection_guard',
    reason: 'This turn met a possible prompt injection, so calls above low risk are asked.',
  });
}

function isCodeDue(decision: Decision, { call, security, isInGracePeriod, matchesRule }: GuardFacts): boolean {
  const { enabled, gated_actions } = security.otp;
  if (!enabled || decision.verdict === 'deny') return false;
  const isEscape = decision.protected === 'escape' || asksToEscape(call);
  if (!isEscape && isInGracePeriod()) return false;
  return gated_actions.some((action) => NAMED.get(action)?.(call) ?? matchesRule(action));
}

export function afterAudit(decision: Decision, problem: string | null): Decision {
  if (!problem || decision.verdict === 'deny') return decision;
  const reason = 'No call runs while the audit log is broken.';
  return overruled(decision, { verdict: 'deny', layer: 'audit', reason, remedy: problem });
}

/** The rule and the marked part explained the policy's verdict, not the guard's. */
function overruled(
  { risk, rules, protected: kind }: Decision,
  by: Pick<Decision, 'verdict' | 'layer' | 'reason' | 'remedy'>,
): Decision {
  return { risk, rules, ...(kind && { protected: kind }), ...by };
}
