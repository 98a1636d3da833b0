import type { Rights } from '../../access/rights.ts';
import { lowerLevel } from '../../access/roles.ts';
import type { Me, meRoutes } from '../../contract/live.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Base } from '../../store/base.ts';
import type { Handlers } from '../handlers.ts';

type Core = Pick<Base, 'paths' | 'settings'> & { rights: Rights };

export function meOf({ paths, settings, rights }: Core, actor: Actor): Me {
  const role = rights.roleOf(actor);
  const { level, auto_allow_sandboxed: autoAllow } = settings.get().autonomy;
  return {
    id: actor.id,
    name: actor.name,
    role,
    defaults: { level: lowerLevel(level, role.maxLevel), autoAllow },
    home: paths.home,
  };
}

export function meHandlers(core: Core): Handlers<typeof meRoutes> {
  return { 'GET /api/me': ({ actor }) => meOf(core, actor) };
}
