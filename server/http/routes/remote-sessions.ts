import type { Rights } from '../../access/rights.ts';
import { Refusal } from '../../contract/errors.ts';
import { placeOf } from '../../contract/places.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Routes } from '../../contract/routes.ts';
import type { Estop } from '../../guards/estop.ts';
import type { SendAnywhere } from '../../machines/everywhere/messages.ts';
import type { LinkedMachine } from '../../machines/hub/machine.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import { refuseKeysInEstop } from '../../sessions/terminal-tab.ts';
import { done, type Handlers } from '../handlers.ts';

type RemoteSessionDeps = {
  rights: Rights;
  estop: Pick<Estop, 'state'>;
  sessions: Pick<Sessions, 'get'>;
  send: SendAnywhere;
};
type OnMessage = { actor: Actor; params: { id: string; messageId: string } };

/** The routes of a linked machine's session that also work while it is offline, or that the hub's e-stop holds. */
export function remoteSessionHandlers(
  { rights, estop, sessions, send }: RemoteSessionDeps,
  machine: LinkedMachine,
): Partial<Handlers<Routes>> {
  const { connection, waiting } = machine;

  /** Whether the message is one that waits on the hub. Throws unless the actor may change it. */
  function waitsHere({ actor, params }: OnMessage): boolean {
    const author = waiting.authorOf(params.id, params.messageId);
    if (!author) return false;
    const place = placeOf(sessions.get(actor, params.id));
    rights.require(actor, 'message', place);
    if (author.id !== actor.id) rights.require(actor, 'manage_sessions', place);
    return true;
  }

  return {
    async 'GET /api/sessions/:id'({ actor, params }) {
      const fresh = await connection.briefly(() => connection.call('GET /api/sessions/:id', actor, { params }));
      return fresh?.id === params.id ? machine.sessionOf(fresh) : sessions.get(actor, params.id);
    },
    async 'GET /api/sessions/:id/events'({ actor, params, query }) {
      const page = await connection.call('GET /api/sessions/:id/events', actor, { params, query }).catch((error) => {
        const isOffline =
          error instanceof Refusal && error.code === 'unavailable' && connection.offlineSince() !== null;
        if (!isOffline || query.before !== undefined || query.from !== undefined) throw error;
        return { events: [], more: false, unsent: [], isOffline };
      });
      const arrived = new Set(
        [...page.events, ...page.unsent].map((event) => event.type === 'message' && event.messageId),
      );
      const here = waiting
        .unsent(params.id)
        .filter((event) => event.type === 'message' && !arrived.has(event.messageId));
      return { ...page, unsent: [...page.unsent, ...here] };
    },
    'POST /api/sessions/:id/messages': ({ actor, params, body }) => send(actor, params.id, body),
    'POST /api/sessions/:id/terminal'(call) {
      // The machine may not have heard of the stop yet, or may have been resumed by itself.
      refuseKeysInEstop(estop);
      return connection.call('POST /api/sessions/:id/terminal', call.actor, call);
    },
    'POST /api/sessions/:id/seen'(call) {
      const { actor, params, body } = call;
      if (waiting.troubleOf(params.id)?.at !== body.at)
        return connection.call('POST /api/sessions/:id/seen', actor, call);
      rights.require(actor, 'message', placeOf(sessions.get(actor, params.id)));
      return done(waiting.markSeen(params.id));
    },
    'DELETE /api/sessions/:id/messages/:messageId': (call) =>
      waitsHere(call)
        ? done(waiting.withdraw(call.params.id, call.params.messageId))
        : connection.call('DELETE /api/sessions/:id/messages/:messageId', call.actor, call),
    'POST /api/sessions/:id/messages/:messageId/retry': (call) =>
      waitsHere(call)
        ? done(waiting.requeue(call.params.id, call.params.messageId, 'failed'))
        : connection.call('POST /api/sessions/:id/messages/:messageId/retry', call.actor, call),
    'POST /api/sessions/:id/messages/:messageId/restore': (call) =>
      waitsHere(call)
        ? done(waiting.requeue(call.params.id, call.params.messageId, 'removed'))
        : connection.call('POST /api/sessions/:id/messages/:messageId/restore', call.actor, call),
  };
}
