import { pino } from 'pino';
import { createDevices } from '../server/access/devices.ts';
import { createPeople } from '../server/access/people.ts';
import { createRights } from '../server/access/rights.ts';
import { findPaths, makeFolders } from '../server/config/paths.ts';
import { openSettings, type Settings } from '../server/config/settings.ts';
import type { Decision } from '../server/contract/decision.ts';
import { type Actor, LOCAL_OWNER } from '../server/contract/rights.ts';
import { createGuards } from '../server/guards/guards.ts';
import { createRedactor } from '../server/guards/redactor.ts';
import { storedNames } from '../server/sessions/stored-names.ts';
import { createBus } from '../server/store/bus.ts';
import { openStore } from '../server/store/store.ts';
import { applyDailyCap } from '../server/usage/caps.ts';

export type Offline = ReturnType<typeof openOffline>;

/** Opens the services that need no daemon in this process. A running daemon sees their changes. Import it lazily. */
export function openOffline(opened?: Settings) {
  const paths = findPaths();
  makeFolders(paths);
  const settings = opened ?? openSettings(paths);
  const log = pino({ enabled: false });
  const db = openStore(paths);
  process.once('exit', db.close);
  const bus = createBus(db, () => {});
  const rights = createRights(settings, paths.home);
  const base = { paths, settings, db, bus, log, rights };
  const { audit, codes, estop } = createGuards({ ...base, redactor: createRedactor(base) });
  const people = createPeople({ ...base, audit });
  const devices = createDevices({ ...base, audit });
  const actor: Actor = { ...LOCAL_OWNER, via: 'cli' };
  const withCap = (decision: Decision): Decision => applyDailyCap(base, decision);
  const sessions = (): ReturnType<typeof storedNames> => storedNames(db);
  return { sessions, paths, settings, actor, rights, audit, people, devices, codes, estop, applyDailyCap: withCap };
}
