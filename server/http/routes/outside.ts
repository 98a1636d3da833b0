import type { outsideRoutes } from '../../contract/outside.ts';
import type { OutsideList } from '../../outside/list.ts';
import type { Handlers } from '../handlers.ts';

export function outsideHandlers(outside: OutsideList): Handlers<typeof outsideRoutes> {
  return {
    'GET /api/outside': async ({ actor }) => ({ sessions: await outside.list(actor) }),
    'GET /api/outside/:conversationId/events': ({ actor, params, query }) =>
      outside.events(actor, params.conversationId, query.before),
  };
}
