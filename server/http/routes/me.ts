import type { Rights } from '../../access/rights.ts';
import { lowerLevel } from '../../access/roles.ts';
import type { Machines, Me, machineRoutes, meRoutes } from '../../contract/live.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import type { Handlers } from '../handlers.ts';

type MeDeps = Pick<Infrastructure, 'paths' | 'settings'> & { rights: Rights };

export function describeMe({ paths, settings, rights }: MeDeps): (actor: Actor) => Me {
  return ({ id, name }) => {
    const role = rights.roleOf({ id });
    const { level, auto_allow_sandboxed: autoAllow } = settings.get().autonomy;
    return { id, name, role, defaults: { level: lowerLevel(level, role.maxLevel), autoAllow }, home: paths.home };
  };
}

export function meHandlers(
  meOf: (actor: Actor) => Me,
  machinesOf: (actor: Actor) => Machines,
): Handlers<typeof meRoutes & typeof machineRoutes> {
  return { 'GET /api/me': ({ actor }) => meOf(actor), 'GET /api/machines': ({ actor }) => machinesOf(actor) };
}
