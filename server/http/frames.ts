import type { Approvals } from '../approvals/approvals.ts';
import type { LiveFrame, Machines, Me } from '../contract/live.ts';
import { isOutsideId } from '../contract/outside-id.ts';
import { placeOf } from '../contract/places.ts';
import type { Actor } from '../contract/rights.ts';
import type { Estop } from '../guards/estop.ts';
import type { OutsideList } from '../outside/list.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { History } from '../sessions/timeline/history.ts';
import type { CoreEvent } from '../store/bus.ts';
import { unlessDamaged } from '../store/database.ts';

/** What open apps are sent. */
export type Frames = {
  /** The whole present state, as this person may see it. */
  hello(actor: Actor, after?: number): LiveFrame;
  /** An event's frame, for those who may see its project. Null when the app has no use for it. */
  of(
    event: CoreEvent,
  ): { project?: string; isForOwners?: boolean; frame: LiveFrame | ((actor: Actor) => LiveFrame) } | null;
};

type FramesDeps = {
  estop: Estop;
  sessions: Sessions;
  history: History;
  approvals: Approvals;
  outside: Pick<OutsideList, 'count'>;
  meOf(actor: Actor): Me;
  problems(): string[];
  machinesOf(actor: Actor): Machines;
};

export function createFrames({
  estop,
  sessions,
  history,
  approvals,
  outside,
  meOf,
  problems,
  machinesOf,
}: FramesDeps): Frames {
  return {
    hello(actor, after) {
      const linked = machinesOf(actor);
      // Each machine counts its own revisions, so on a hub one number cannot say what was missed.
      const onHub = linked.machines.length > 0 && { linked, missed: after === undefined ? [] : null };
      return {
        type: 'hello',
        me: meOf(actor),
        // With a damaged database it must still come, since it has the problem that says so.
        sessions: unlessDamaged(() => sessions.list(actor), []),
        approvals: unlessDamaged(() => approvals.pending(actor), []),
        estop: estop.state(),
        outside: outside.count(actor),
        ...unlessDamaged(() => history.missed(actor, onHub ? undefined : after), { rev: 0, missed: null }),
        problems: problems(),
        ...onHub,
      };
    },
    of(event) {
      if (event.type === 'address' || event.type === 'reverted' || event.type === 'draft') return null;
      if (event.type === 'estop') return { frame: event };
      if (event.type === 'machines') return { frame: (actor) => ({ type: 'machines', linked: machinesOf(actor) }) };
      if (event.type === 'session') return { project: placeOf(event.session), frame: event };
      if (event.type === 'event') return { project: sessions.projectOf(event.event.sessionId), frame: event };
      if (event.type === 'changed' && event.topic === 'outside')
        return { isForOwners: true, frame: (actor) => ({ ...event, count: outside.count(actor) }) };
      if (event.type === 'changed') return { project: sessions.projectOf(event.sessionId ?? ''), frame: event };
      const { id, sessionId } = event.approval;
      const readers = { project: sessions.projectOf(sessionId), isForOwners: isOutsideId(sessionId) };
      if (event.type === 'approval_closed')
        return { ...readers, frame: { type: event.type, id, outcome: event.outcome } };
      return { ...readers, frame: (actor) => ({ type: 'approval', approval: approvals.card(actor, id) }) };
    },
  };
}
