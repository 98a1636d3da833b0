import type { GATED_ACTIONS } from '../config/schema.ts';
import type { Decision, ToolCall } from '../contract/decision.ts';
import { LIMITS } from '../contract/limits.ts';
import type { Person } from '../contract/rights.ts';
import type { Base } from '../store/base.ts';
import type { Audit } from './audit/audit.ts';
import type { Codes } from './codes.ts';
import type { Redactor } from './redactor.ts';

export type Situation<Seat> = {
  call: ToolCall;
  seat: Seat;
  cwd: string;
  authors: Person[];
  /** What the injection guard found in the call's turn. */
  warning?: string | null;
  /** The gate has judged this call already, so only a denial is news to the audit log. */
  isRepeat?: boolean;
};

/** With `needsCode`, the verdict is `ask`, and an allow must pass `codes.verify`. */
export type Tightened = { decision: Decision; needsCode: boolean };

/** Applies the guards to the policy's decision, which they can only make stricter, and writes it to the audit log. */
export type Tighten<Seat> = (decision: Decision, situation: Situation<Seat>) => Tightened;

export type RuleMatcher<Seat> = { matches(rule: string, call: ToolCall, seat: Seat, cwd: string): boolean };

const ACTIONS: Record<(typeof GATED_ACTIONS)[number], (call: ToolCall) => boolean> = {
  shell: ({ tool, input }) => tool === 'Bash' || typeof input.command === 'string',
  file_write: ({ tool }) => ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'].includes(tool),
  browser: ({ tool }) => /^Web(?:Fetch|Search)$|^mcp__.*(?:browser|chrome|playwright|puppeteer|fetch)/i.test(tool),
};
const NAMED = new Map(Object.entries(ACTIONS));

type Parts<Seat> = Pick<Base, 'settings'> & {
  walls: RuleMatcher<Seat>;
  codes: Codes;
  audit: Audit;
  redactor: Redactor;
};

export function createTighten<Seat extends { id: string }>(parts: Parts<Seat>): Tighten<Seat> {
  const { settings, walls, codes, audit, redactor } = parts;

  function afterInjection(decision: Decision, warning: Situation<Seat>['warning']): Decision {
    if (!warning || decision.verdict === 'deny' || decision.risk === 'low') return decision;
    const { action } = settings.get().security.injection_guard;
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

  function isCodeDue(decision: Decision, { call, seat, cwd, authors }: Situation<Seat>): boolean {
    const { enabled, gated_actions } = settings.get().security.otp;
    if (!enabled || decision.verdict === 'deny') return false;
    const isEscape = decision.protected === 'escape' || call.input.dangerouslyDisableSandbox === true;
    if (!isEscape && codes.isCovered(authors, seat.id)) return false;
    return gated_actions.some((action) => NAMED.get(action)?.(call) ?? walls.matches(action, call, seat, cwd));
  }

  /** What the log keeps of a call: its command, path or address, and never a file's content. */
  function subjectOf({ input }: ToolCall): string | undefined {
    const subject = input.command ?? input.file_path ?? input.notebook_path ?? input.url ?? input.path ?? input.query;
    return typeof subject === 'string' ? redactor.redact(subject).slice(0, LIMITS.previewChars) : undefined;
  }

  /** Returns why the log cannot be relied on, or null. */
  function record({ verdict, layer, reason, rule }: Decision, situation: Situation<Seat>): string | null {
    const { call, seat, authors, warning, isRepeat } = situation;
    if (!settings.get().security.audit.enabled || (isRepeat && verdict !== 'deny')) return null;
    return audit.record({
      actor: authors[0] ?? null,
      action: `call.${verdict}`,
      sessionId: seat.id,
      detail: {
        tool: call.tool,
        subject: subjectOf(call),
        layer,
        reason,
        rule: rule?.text,
        warning: warning ?? undefined,
      },
    });
  }

  return (judged, situation) => {
    const guarded = afterAudit(afterInjection(judged, situation.warning), audit.problem());
    const needsCode = isCodeDue(guarded, situation);
    const coded =
      needsCode && guarded.verdict === 'allow'
        ? overruled(guarded, { verdict: 'ask', layer: 'otp', reason: 'This action needs a one-time code.' })
        : guarded;
    const decision = afterAudit(coded, record(coded, situation));
    return { decision, needsCode: needsCode && decision.verdict !== 'deny' };
  };
}

function afterAudit(decision: Decision, problem: string | null): Decision {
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
