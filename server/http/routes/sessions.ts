import type { sessionRoutes } from '../../contract/sessions.ts';
import type { terminalRoutes } from '../../contract/terminal.ts';
import type { Redactor } from '../../guards/redactor.ts';
import type { Search } from '../../search/search.ts';
import type { Sending } from '../../sessions/messages/sending.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Stopping } from '../../sessions/tasks/stopping.ts';
import type { TerminalTab } from '../../sessions/terminal-tab.ts';
import type { History } from '../../sessions/timeline/history.ts';
import type { Troubles } from '../../sessions/trouble.ts';
import type { Projects } from '../../workspace/projects.ts';
import { namesAfter, pageOfEnded } from '../ended-sessions.ts';
import { done, type Handlers } from '../handlers.ts';

type SessionRoutesDeps = {
  redactor: Redactor;
  sessions: Sessions;
  sending: Sending;
  stopping: Pick<Stopping, 'stop'>;
  troubles: Pick<Troubles, 'markSeen'>;
  history: History;
  terminal: TerminalTab;
  projects: Projects;
  conversations: Search['conversations'];
};

export function sessionHandlers(deps: SessionRoutesDeps): Handlers<typeof sessionRoutes & typeof terminalRoutes> {
  const { sessions, sending, stopping, troubles, history, terminal, projects, conversations } = deps;
  return {
    'GET /api/sessions': ({ actor }) => ({ sessions: sessions.list(actor) }),
    'GET /api/ended-sessions': ({ actor, query }) => pageOfEnded(sessions.list(actor), query, deps.redactor),
    'GET /api/session-names': ({ actor, query }) => ({
      names: namesAfter(
        sessions.list(actor).filter(({ machine }) => !machine),
        query.stem,
        deps.redactor,
      ),
    }),
    'POST /api/sessions': ({ actor, body }) => sessions.start(actor, body),
    'GET /api/sessions/:id': ({ actor, params }) => sessions.get(actor, params.id),
    'PATCH /api/sessions/:id': ({ actor, params, body }) => sessions.change(actor, params.id, body),
    'DELETE /api/sessions/:id': ({ actor, params }) => sessions.end(actor, params.id),
    'POST /api/sessions/:id/stop': ({ actor, params }) => done(void stopping.stop(actor, params.id)),
    'POST /api/sessions/:id/seen': ({ actor, params, body }) => done(troubles.markSeen(actor, params.id, body.at)),
    'POST /api/sessions/:id/turns/:turnId/retry': ({ actor, params }) =>
      sending.retryTurn(actor, params.id, params.turnId),
    'POST /api/sessions/:id/messages/:messageId/restore': ({ actor, params }) =>
      done(sending.restore(actor, params.id, params.messageId)),
    'POST /api/sessions/:id/restart': ({ actor, params, body }) => sessions.restart(actor, params.id, body),
    'GET /api/sessions/:id/events': ({ actor, params, query }) => history.events(actor, params.id, query),
    'POST /api/sessions/:id/messages': ({ actor, params, body }) => sending.send(actor, params.id, body),
    'DELETE /api/sessions/:id/messages/:messageId': ({ actor, params }) =>
      done(sending.withdraw(actor, params.id, params.messageId)),
    'POST /api/sessions/:id/messages/:messageId/retry': ({ actor, params }) =>
      done(sending.retry(actor, params.id, params.messageId)),
    'GET /api/sessions/:id/commands': ({ actor, params }) => ({ commands: sending.commands(actor, params.id) }),
    'POST /api/sessions/:id/commands': ({ actor, params, body }) => sending.command(actor, params.id, body),
    'POST /api/sessions/:id/attachments': ({ actor, params, query, body }) =>
      sending.attach(actor, params.id, query.name, body),
    'GET /api/sessions/:id/terminal': ({ actor, params }) => terminal.screen(actor, params.id),
    'POST /api/sessions/:id/terminal': ({ actor, params, body }) => done(terminal.press(actor, params.id, body)),
    'GET /api/projects': ({ actor }) => projects.list(actor),
    'GET /api/folders': ({ actor, query }) => projects.browse(actor, query.path),
    'GET /api/conversations': ({ actor, query }) => conversations(actor, query.search),
    'GET /api/recap': async ({ actor, query }) => ({ sessions: await history.recap(actor, query.since) }),
  };
}
