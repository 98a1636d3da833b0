import { version } from '../../../package.json' with { type: 'json' };
import type { controlRoutes } from '../../contract/control.ts';
import { DONE } from '../../contract/route.ts';
import type { Core } from '../core.ts';
import type { Handlers } from '../handlers.ts';

export function controlHandlers(core: Core): Handlers<typeof controlRoutes> {
  const { access, guards, sessions, approvals, bot, tunnel } = core;
  return {
    'GET /control/status': () => ({
      running: true,
      pid: process.pid,
      version,
      port: core.port(),
      url: tunnel.url(),
      bot: bot.health(),
      tunnel: tunnel.health(),
      estop: guards.estop.state().engaged,
      problems: core.problems(),
      sessions: sessions.all().filter(({ ended }) => !ended),
      pending: approvals.open().length,
    }),
    'POST /control/link': () => {
      const fragment = `#${new URLSearchParams({ tgWebAppData: access.localLaunchData() })}`;
      const address = tunnel.url();
      return {
        local: `http://127.0.0.1:${core.port()}/${fragment}`,
        public: address && new URL(fragment, address).href,
        port: core.port(),
      };
    },
    'POST /control/reload': () => core.reload().then(() => DONE),
    'POST /control/stop': () => {
      setImmediate(core.stop);
      return DONE;
    },
    'POST /control/desk': ({ actor, body }) => sessions.atDesk(actor, body),
  };
}
