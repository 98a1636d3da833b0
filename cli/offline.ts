import { pino } from 'pino';
import { createDevices, type Devices } from '../server/access/devices.ts';
import { createPeople, type People } from '../server/access/people.ts';
import { createRights, type Rights } from '../server/access/rights.ts';
import { findPaths, makeFolders } from '../server/config/paths.ts';
import { openSettings } from '../server/config/settings.ts';
import { type Actor, LOCAL_OWNER } from '../server/contract/rights.ts';
import { type Audit, createAudit } from '../server/guards/audit/audit.ts';
import { createRedactor } from '../server/guards/redactor.ts';
import type { Base } from '../server/store/base.ts';
import { createBus } from '../server/store/bus.ts';
import { openDatabase } from '../server/store/database.ts';

/** `actor` is the owner at the machine. */
export type Offline = Base & { actor: Actor; rights: Rights; audit: Audit; people: People; devices: Devices };

/** The parts of the core that need no daemon, opened in the command's own process. Import it lazily. */
export function openOffline(): Offline {
  const paths = findPaths();
  makeFolders(paths);
  const settings = openSettings(paths);
  const log = pino({ enabled: false });
  const base = { paths, settings, log, db: openDatabase(paths.databaseFile), bus: createBus(() => {}) };
  const rights = createRights(settings, paths.home);
  const audit = createAudit({ ...base, rights, redactor: createRedactor(base) });
  const core = { ...base, rights, guards: { audit } };
  const actor: Actor = { ...LOCAL_OWNER, via: 'cli' };
  return { ...base, actor, rights, audit, people: createPeople(core), devices: createDevices(core) };
}
