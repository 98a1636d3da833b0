import type { Actor } from '../contract/rights.ts';
import type { Base } from '../store/base.ts';
import type { Rights } from './rights.ts';

type AuditEntry = { actor: Actor | null; action: string; detail?: Record<string, unknown> };

/** The parts of the core that this folder uses. */
export type Core = Base & { rights: Rights; guards: { audit: { record(entry: AuditEntry): unknown } } };
