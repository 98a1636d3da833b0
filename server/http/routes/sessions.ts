import { DONE } from '../../contract/route.ts';
import type { Session, sessionRoutes } from '../../contract/sessions.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Handlers } from '../handlers.ts';

export function sessionHandlers({ sessions }: { sessions: Sessions }): Handlers<typeof sessionRoutes> {
  const done = (_: unknown): typeof DONE => DONE;
  let listed: { sessions: Session[] } = { sessions: [] };
  return {
    'GET /api/sessions': ({ actor }) => {
      const now = sessions.list(actor);
      if (now !== listed.sessions) listed = Object.freeze({ sessions: now });
      return listed;
    },
    'POST /api/sessions': ({ actor, body }) => sessions.start(actor, body),
    'GET /api/sessions/:id': ({ actor, params }) => sessions.get(actor, params.id),
    'PATCH /api/sessions/:id': ({ actor, params, body }) => sessions.change(actor, params.id, body),
    'DELETE /api/sessions/:id': ({ actor, params }) => sessions.end(actor, params.id),
    'POST /api/sessions/:id/stop': ({ actor, params }) => done(sessions.stop(actor, params.id)),
    'POST /api/sessions/:id/restart': ({ actor, params }) => sessions.restart(actor, params.id),
    'GET /api/sessions/:id/events': ({ actor, params, query }) => sessions.events(actor, params.id, query.before),
    'POST /api/sessions/:id/messages': ({ actor, params, body }) => sessions.send(actor, params.id, body),
    'DELETE /api/sessions/:id/messages/:messageId': ({ actor, params }) =>
      done(sessions.withdraw(actor, params.id, params.messageId)),
    'POST /api/sessions/:id/messages/:messageId/retry': ({ actor, params }) =>
      done(sessions.retry(actor, params.id, params.messageId)),
    'GET /api/sessions/:id/commands': ({ actor, params }) => ({ commands: sessions.commands(actor, params.id) }),
    'POST /api/sessions/:id/commands': ({ actor, params, body }) => sessions.command(actor, params.id, body),
    'POST /api/sessions/:id/attachments': async ({ actor, params, query, body }) =>
      sessions.attach(
        actor,
        params.id,
        query.name,
        body instanceof Blob ? new Uint8Array(await body.arrayBuffer()) : body,
      ),
    'GET /api/sessions/:id/terminal': ({ actor, params }) => sessions.screen(actor, params.id),
    'POST /api/sessions/:id/terminal': ({ actor, params, body }) => done(sessions.press(actor, params.id, body)),
    'GET /api/projects': ({ actor }) => sessions.projects(actor),
    'GET /api/folders': ({ actor, query }) => sessions.browse(actor, query.path),
    'GET /api/conversations': async ({ actor, query }) => ({
      conversations: await sessions.conversations(actor, query.search),
    }),
    'GET /api/recap': ({ actor, query }) => ({ sessions: sessions.recap(actor, query.since) }),
  };
}
