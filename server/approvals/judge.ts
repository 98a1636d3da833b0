import type { Decision, ToolCall } from '../contract/decision.ts';
import type { Tightened } from '../guards/tighten.ts';
import type { Parts } from '../sessions/parts.ts';

/** A call with all that its verdict depends on, apart from the settings and rights of the moment. */
export type Case = {
  sessionId: string;
  call: ToolCall;
  /** The key of its authorship. */
  by: string;
  cwd: string;
  planning: boolean;
};

/** What the policy says now. */
export function judge(
  { walls, guards, records, authors }: Parts,
  { sessionId, call, by, cwd, planning }: Case,
): Decision {
  const authorship = authors.of(sessionId, by);
  return walls.judge(call, {
    seat: records.seat(records.get(sessionId)),
    cwd,
    planning,
    role: authors.roleOf(sessionId, authorship),
    typedAtDesk: authorship.atDesk,
    estop: guards.estop.state().engaged,
  });
}

/** The policy's decision after the guards, which also write it to the audit log. */
export function guarded(
  parts: Parts,
  matter: Case,
  decision: Decision = judge(parts, matter),
  isRepeat = false,
): Tightened {
  const { sessionId, call, by, cwd } = matter;
  const { authors, warning } = parts.authors.of(sessionId, by);
  const seat = parts.records.seat(parts.records.get(sessionId));
  return parts.guards.tighten(decision, { call, seat, cwd, authors, warning, isRepeat });
}

/** As `guarded`, for a call that has been through the gate. */
export function guardedAgain(parts: Parts, matter: Case, decision?: Decision): Tightened {
  return guarded(parts, matter, decision, true);
}

/** A denial as the model reads it. */
export function denialText({ reason }: Pick<Decision, 'reason'>): string {
  return `Blocked by aipager: ${reason} Do not try to get around this. Go on with other work, or tell the user.`;
}
