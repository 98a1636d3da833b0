import type { LiveFrame } from '../contract/live.ts';
import type { Actor } from '../contract/rights.ts';
import type { CoreEvent } from '../store/bus.ts';
import type { Core } from './core.ts';
import { meOf } from './routes/me.ts';

/** The whole present state, as this person may see it. */
export function helloFor(core: Core, actor: Actor, after?: number): LiveFrame {
  const { guards, sessions, approvals } = core;
  return {
    type: 'hello',
    me: meOf(core, actor),
    sessions: sessions.list(actor),
    approvals: approvals.pending(actor),
    estop: guards.estop.state(),
    problems: core.problems(),
    ...sessions.missed(actor, after),
  };
}

/** What an event becomes on the sockets, and the session whose viewers may have it. Null: the app has no use for it. */
export function frameFor(
  { approvals }: Core,
  event: CoreEvent,
): { sessionId?: string; frame: LiveFrame | ((actor: Actor) => LiveFrame) } | null {
  switch (event.type) {
    case 'session':
      return { sessionId: event.session.id, frame: event };
    case 'event':
      return { sessionId: event.event.sessionId, frame: event };
    case 'approval':
      return {
        sessionId: event.approval.sessionId,
        frame: (actor) => ({ type: 'approval', approval: approvals.card(actor, event.approval.id) }),
      };
    case 'approval_closed':
      return {
        sessionId: event.approval.sessionId,
        frame: { type: 'approval_closed', id: event.approval.id, outcome: event.outcome },
      };
    case 'estop':
      return { frame: event };
    case 'changed':
      return { sessionId: event.sessionId, frame: event };
    case 'answer':
    case 'trouble':
    case 'address':
      return null;
  }
}
