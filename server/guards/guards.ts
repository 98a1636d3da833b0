import type { Rights } from '../access/rights.ts';
import type { Base } from '../store/base.ts';
import { type Audit, createAudit } from './audit/audit.ts';
import { type Codes, createCodes } from './codes.ts';
import { createEstop, type Estop } from './estop.ts';
import { createInjection, type Injection } from './injection/injection.ts';
import { createReceipts, type Receipts } from './receipts.ts';
import type { Redactor } from './redactor.ts';
import { createSwitches, type SecuritySwitches } from './switches.ts';
import { createTighten, type RuleMatcher, type Tighten } from './tighten.ts';

export type Guards<Seat = { id: string }> = {
  tighten: Tighten<Seat>;
  codes: Codes;
  injection: Injection;
  receipts: Receipts;
  audit: Audit;
  estop: Estop;
  switches: SecuritySwitches;
  close(): void;
};

export function createGuards<Seat extends { id: string }>(
  core: Base & { rights: Rights; walls: RuleMatcher<Seat>; redactor: Redactor },
): Guards<Seat> {
  const audit = createAudit(core);
  const codes = createCodes({ ...core, audit });
  const parts = { ...core, audit, codes };
  const estop = createEstop(parts);
  return {
    tighten: createTighten(parts),
    codes,
    injection: createInjection(core),
    receipts: createReceipts(core),
    audit,
    estop,
    switches: createSwitches(parts),
    close: estop.close,
  };
}
