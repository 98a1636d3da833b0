import { version } from '../../../package.json' with { type: 'json' };
import type { Rights } from '../../access/rights.ts';
import type { Health } from '../../contract/control.ts';
import { DONE } from '../../contract/route.ts';
import type { systemRoutes } from '../../contract/system.ts';
import type { NotificationSettings } from '../../sessions/notifications.ts';
import type { Base } from '../../store/base.ts';
import type { Tunnel } from '../../tunnel/tunnel.ts';
import type { Updates } from '../../updates/updates.ts';
import type { Handlers } from '../handlers.ts';

type Core = Pick<Base, 'settings'> & {
  rights: Rights;
  tunnel: Pick<Tunnel, 'state'>;
  bot: { health(): Health };
  notifications: NotificationSettings;
  updates: Updates;
  port(): number;
};

export function systemHandlers(core: Core): Handlers<typeof systemRoutes> {
  return {
    'GET /api/system': ({ actor }) => {
      core.rights.require(actor, 'view');
      const { answers, hold_seconds } = core.settings.get().notifications;
      return {
        version,
        port: core.port(),
        tunnel: core.tunnel.state(),
        bot: core.bot.health(),
        notifications: { answers, holdSeconds: hold_seconds },
      };
    },
    'PATCH /api/system/notifications': ({ actor, body }) => {
      core.notifications.change(actor, body);
      return DONE;
    },
    'GET /api/updates': ({ actor }) => core.updates.state(actor),
    'POST /api/updates/check': ({ actor }) => core.updates.check(actor),
    'POST /api/updates': ({ actor, body }) => core.updates.install(actor, body.program),
  };
}
