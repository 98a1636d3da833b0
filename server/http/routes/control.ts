import { version } from '../../../package.json' with { type: 'json' };
import type { Access } from '../../access/access.ts';
import type { Approvals } from '../../approvals/approvals.ts';
import type { Paths } from '../../config/paths.ts';
import type { controlRoutes, Health } from '../../contract/control.ts';
import type { LinkState } from '../../contract/machines.ts';
import type { Estop } from '../../guards/estop.ts';
import { hostPathsOf } from '../../host/paths.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import { unlessDamaged } from '../../store/database.ts';
import type { Tunnel } from '../../tunnel/tunnel.ts';
import type { Projects } from '../../workspace/projects.ts';
import { done, type Handlers } from '../handlers.ts';

type ControlRoutesDeps = {
  paths: Paths;
  access: Access;
  estop: Estop;
  projects: Projects;
  sessions: Sessions;
  approvals: Approvals;
  tunnel: Tunnel;
  links(): LinkState[];
  daemon: { portNumber(): number; botHealth(): Health; problems(): string[]; reload(): Promise<void>; stop(): void };
};

export function controlHandlers(deps: ControlRoutesDeps): Handlers<typeof controlRoutes> {
  const { paths, access, estop, projects, sessions, approvals, tunnel, daemon } = deps;
  return {
    // `stop`, `restore` and `doctor` all begin with this call, so it must answer beside a damaged database.
    'GET /control/status': () => ({
      running: true,
      pid: process.pid,
      version,
      port: daemon.portNumber(),
      url: tunnel.url(),
      bot: unlessDamaged(daemon.botHealth, { ok: false, detail: 'Not known until the database is mended.' }),
      tunnel: tunnel.health(),
      estop: estop.state().engaged,
      sessions: unlessDamaged(sessions.all, []).filter(({ ended }) => !ended),
      pending: unlessDamaged(approvals.open, []).length,
      links: deps.links(),
      problems: daemon.problems(),
    }),
    'GET /control/projects': ({ actor }) => projects.tryAll(actor),
    'POST /control/link': () => {
      const fragment = `#${new URLSearchParams({ tgWebAppData: access.localLaunchData() })}`;
      const address = tunnel.url();
      return {
        local: `http://127.0.0.1:${daemon.portNumber()}/${fragment}`,
        public: address && new URL(fragment, address).href,
        port: daemon.portNumber(),
      };
    },
    'POST /control/reload': () => daemon.reload().then(done),
    'POST /control/stop': () => done(setImmediate(daemon.stop)),
    'POST /control/desk': async ({ actor, body }) => {
      const { session, started } = await sessions.atDesk(actor, body);
      return { session, started, socket: hostPathsOf(paths, session.id).control };
    },
  };
}
