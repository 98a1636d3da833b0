import type { Rights } from '../access/rights.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { createApplyGuards } from './apply-guards.ts';
import { createAudit } from './audit/audit.ts';
import { createEstop } from './estop.ts';
import { createInjectionGuard } from './injection/injection.ts';
import { createOneTimeCodes } from './one-time-codes.ts';
import { createReceipts } from './receipts.ts';
import type { Redactor } from './redactor.ts';
import { createSwitches } from './switches.ts';

type GuardsDeps = Infrastructure & { rights: Rights; redactor: Redactor };

export function createGuards({ paths, settings, db, bus, log, rights, redactor }: GuardsDeps) {
  const audit = createAudit({ paths, settings, db, bus, log, rights, redactor });
  const codes = createOneTimeCodes({ paths, settings, rights, audit });
  return {
    audit,
    codes,
    applyGuards: createApplyGuards({ settings, codes, audit, redactor }),
    injection: createInjectionGuard({ settings }),
    receipts: createReceipts({ paths, settings }),
    estop: createEstop({ paths, settings, bus, rights, audit, codes }),
    switches: createSwitches({ settings, rights, codes, audit }),
  };
}
