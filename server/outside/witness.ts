import type { Fact } from '../claude/records/transcript.ts';
import type { Outcome } from '../contract/approvals.ts';
import { AT_DESK } from '../sessions/turns/authors.ts';

/** What the transcript has said of a call that was asked about. `at` is when its result was written. */
export type CallRecord = {
  hookAllowed?: boolean;
  result?: Pick<Extract<Fact, { kind: 'result' }>, 'outcome' | 'output'> & { at: number };
};

/** The answer that was relayed, with the words in which a denial reached Claude, or a question's answers. */
export type Given = { outcome: Outcome; reason?: string; answers?: Record<string, string> };

/** A No and an Esc during the call leave the same result, but only a No leaves it at once. */
const REFUSAL_MS = 1000;
const BY_HOOK = "A hook in Claude Code's settings answered it.";

/**
 * How a request really ended, or null where the transcript does not tell. `leftAt` is when the dialog was seen to have
 * gone.
 */
export function witnessedOutcome({ hookAllowed, result }: CallRecord, leftAt: number, given?: Given): Outcome | null {
  const as = (allowed: boolean, otherwise: Omit<Outcome, 'result'>): Outcome => {
    const result = allowed ? 'allowed' : 'denied';
    return given?.outcome.result === result ? given.outcome : { result, ...otherwise };
  };
  if (hookAllowed !== undefined) return as(hookAllowed, { by: null, note: BY_HOOK });
  if (!result) return null;
  if (given?.reason && result.outcome !== 'done' && result.output.includes(given.reason)) return given.outcome;
  const isOtherAnswer = Object.values(given?.answers ?? {}).some((answer) => !result.output.includes(`="${answer}"`));
  if (result.outcome === 'done' && isOtherAnswer) return { result: 'allowed', by: AT_DESK };
  if (result.outcome === 'done' || /^Exit code \d/.test(result.output)) return as(true, { by: AT_DESK });
  return result.outcome === 'interrupted' && result.at <= leftAt + REFUSAL_MS ? as(false, { by: AT_DESK }) : null;
}
