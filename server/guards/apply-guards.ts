import type { Decision } from '../contract/decision.ts';
import type { Person } from '../contract/rights.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import type { Audit } from './audit/audit.ts';
import { subjectOf } from './audit/call-subject.ts';
import type { OneTimeCodes } from './one-time-codes.ts';
import type { Redactor } from './redactor.ts';
import { afterAudit, type GuardedDecision, type GuardFacts, tighten } from './tighten.ts';

type GuardedCall = Pick<GuardFacts, 'call' | 'matchesRule' | 'warning'> & {
  sessionId: string;
  authors: Person[];
  /** These tie the call's entry in the audit log to that of its answer. */
  callId?: string;
  agentType?: string;
  /** The gate has judged this call already, so only a denial is logged again. */
  isRepeat?: boolean;
};

/** Applies the guards to the policy's decision on a session's call, and writes the result to the audit log. */
export type ApplyGuards = (decision: Decision, context: GuardedCall) => GuardedDecision;

type ApplyGuardsDeps = Pick<Infrastructure, 'settings'> & { codes: OneTimeCodes; audit: Audit; redactor: Redactor };

export function createApplyGuards({ settings, codes, audit, redactor }: ApplyGuardsDeps): ApplyGuards {
  /** Returns why the log cannot be relied on, or null. */
  function record({ verdict, layer, reason, rule }: Decision, context: GuardedCall): string | null {
    const { call, callId, agentType, sessionId, authors, warning, isRepeat } = context;
    if (!settings.get().security.audit.enabled || (isRepeat && verdict !== 'deny')) return null;
    return audit.record({
      actor: authors[0] ?? null,
      action: `call.${verdict}`,
      sessionId,
      detail: {
        tool: call.tool,
        subject: subjectOf(call.input, redactor.redact),
        call: callId,
        agent: agentType,
        layer,
        reason,
        rule: rule?.text,
        warning: warning ?? undefined,
      },
    });
  }

  return (judged, context) => {
    const guarded = tighten(judged, {
      ...context,
      security: settings.get().security,
      isInGracePeriod: () => codes.isInGracePeriod(context.authors, context.sessionId),
      auditProblem: audit.problem(),
    });
    const decision = afterAudit(guarded.decision, record(guarded.decision, context));
    return { decision, needsCode: guarded.needsCode && decision.verdict !== 'deny' };
  };
}
