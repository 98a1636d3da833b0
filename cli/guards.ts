import path from 'node:path';
import { pino } from 'pino';
import { createRights } from '../server/access/rights.ts';
import { findPaths, makeFolders } from '../server/config/paths.ts';
import { openSettings } from '../server/config/settings.ts';
import { type Actor, LOCAL_OWNER } from '../server/contract/rights.ts';
import { createAudit } from '../server/guards/audit/audit.ts';
import { createCodes } from '../server/guards/codes.ts';
import { createEstop } from '../server/guards/estop.ts';
import type { Guards } from '../server/guards/guards.ts';
import { createRedactor } from '../server/guards/redactor.ts';
import { createBus } from '../server/store/bus.ts';
import { openDatabase } from '../server/store/database.ts';

export const OWNER: Actor = { ...LOCAL_OWNER, via: 'cli' };

/** The guards on their own files, so that the owner can recover with or without a daemon. A running one follows. */
export function openGuards(): Pick<Guards, 'audit' | 'codes' | 'estop'> & {
  settings: ReturnType<typeof openSettings>;
} {
  const paths = findPaths();
  makeFolders(paths);
  const settings = openSettings(paths);
  const log = pino({ enabled: false });
  const base = {
    paths,
    settings,
    log,
    db: openDatabase(path.join(paths.stateDir, 'aipager.db')),
    bus: createBus((error) => log.error(error)),
    rights: createRights(settings, paths.home),
    redactor: createRedactor({ paths, settings }),
  };
  const audit = createAudit(base);
  const codes = createCodes({ ...base, audit });
  return { settings, audit, codes, estop: createEstop({ ...base, audit, codes }) };
}
