import { acrossLink } from '../../access/hub-people.ts';
import type { Approvals } from '../../approvals/approvals.ts';
import type { Changes } from '../../changes/changes.ts';
import type { Files } from '../../files/files.ts';
import type { Estop } from '../../guards/estop.ts';
import type { linkRoutes } from '../../machines/link/protocol.ts';
import type { HubNotices } from '../../machines/linked/notices.ts';
import type { SessionServers } from '../../previews/servers.ts';
import type { Sending } from '../../sessions/messages/sending.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Stopping } from '../../sessions/tasks/stopping.ts';
import { withCheckout } from '../../workspace/checkout.ts';
import { done, type Handlers } from '../handlers.ts';

type LinkRoutesDeps = {
  estop: Estop;
  sessions: Pick<Sessions, 'get'>;
  sending: Pick<Sending, 'send'>;
  stopping: Pick<Stopping, 'stop'>;
  approvals: Pick<Approvals, 'answer'>;
  changes: Pick<Changes, 'patch'>;
  files: Pick<Files, 'release'>;
  sessionServers: SessionServers;
  notices: Pick<HubNotices, 'removeUpTo'>;
  leaveHub(): void;
};

export function linkHandlers(deps: LinkRoutesDeps): Handlers<typeof linkRoutes> {
  const { estop, sessions, sending, stopping, approvals, changes, files, sessionServers, notices } = deps;
  return {
    'POST /link/estop': ({ body }) => estop.engageForHub(body.by).then(done),
    'POST /link/estop/resume': ({ actor }) => done(estop.state().fromHub && estop.resume(actor)),
    'POST /link/notices/taken': ({ body }) => done(notices.removeUpTo(body.seq)),
    'POST /link/unlink': () => done(deps.leaveHub()),
    'POST /link/sessions/:id/messages': ({ actor, params, body: { id, quotesOthers, ...message } }) =>
      sending.send(actor, params.id, message, { id, quotesOthers }),
    'POST /link/sessions/:id/stop': ({ actor, params }) => stopping.stop(actor, params.id),
    'GET /link/sessions/:id/patch': async ({ actor, params }) => ({
      patch: await changes.patch(actor, withCheckout(sessions.get(actor, params.id))),
    }),
    'POST /link/sessions/:id/release': ({ actor, params, body }) =>
      files.release(actor, params.id, body.path, body.to, ({ bytes, ...file }) => ({
        ...file,
        data: bytes.toString('base64'),
      })),
    'GET /link/sessions/:id/ports': async ({ actor, params }) => ({
      ports: await sessionServers.ports(actor, params.id),
    }),
    'POST /link/sessions/:id/opened': ({ actor, params, body }) =>
      sessionServers.recordOpened(actor, params.id, body).then(done),
    'POST /link/approvals/:id': ({ actor, params, body: { answer, writers, key } }) =>
      approvals.answer(actor, params.id, answer, {
        key,
        writers: writers?.map(({ id, name }) => ({ id: acrossLink(Math.abs(id)), name })),
      }),
  };
}
