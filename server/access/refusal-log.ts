import type { Refusal } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import type { Actor } from '../contract/rights.ts';
import { allowance } from './allowance.ts';
import type { Core } from './core.ts';

type Note = (refusal: Refusal, who: { actor: Actor | null; address?: string | null }) => void;

/**
 * Writes refused sign-ins to the log and the audit chain, at a rate that outsiders cannot raise. Each kind has its
 * own share, so that a flood of one cannot hide another. An entry says how many before it went unwritten.
 */
export function createRefusalLog({ log, guards }: Core, action: string): Note {
  const kinds = new Map<string, { mayWrite: () => boolean; unwritten: number }>();
  const perHour = LIMITS.refusalsLoggedPerHour;
  return (refusal, { actor, address }) => {
    const kind = kinds.get(refusal.code) ?? { mayWrite: allowance(perHour, perHour / 3600), unwritten: 0 };
    kinds.set(refusal.code, kind);
    if (!kind.mayWrite()) {
      kind.unwritten += 1;
      return;
    }
    const detail = { reason: refusal.code, address: address ?? undefined, unwritten: kind.unwritten || undefined };
    kind.unwritten = 0;
    log.warn({ ...detail, person: actor?.id }, action);
    guards.audit.record({ actor, action, detail });
  };
}
