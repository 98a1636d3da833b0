import { acrossLink, type KnownHub } from '../../access/hub-people.ts';
import { isOwner } from '../../access/owner.ts';
import type { Rights } from '../../access/rights.ts';
import type { Approvals } from '../../approvals/approvals.ts';
import type { Approval } from '../../contract/approvals.ts';
import { messageOf } from '../../contract/errors.ts';
import type { Me } from '../../contract/live.ts';
import { isOutsideId } from '../../contract/outside-id.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Session } from '../../contract/sessions.ts';
import type { Files } from '../../files/files.ts';
import type { Estop } from '../../guards/estop.ts';
import type { Redactor } from '../../guards/redactor.ts';
import type { OutsideList } from '../../outside/list.ts';
import type { SessionNotice } from '../../sessions/chat-notices.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Timeline } from '../../sessions/timeline/timeline.ts';
import type { CoreEvent } from '../../store/bus.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { TICKS } from '../link/pipe.ts';
import type { FeedFrame, FeedRequest, Follow } from '../link/protocol.ts';
import type { HubNotices } from './notices.ts';

/** Tells the hub all that its people may see here. `fail` ends the link. Returns the function that ends the feed. */
export type OpenFeed = (follow: Follow, write: (line: string) => void, fail: () => void) => () => void;

type FeedDeps = Pick<Infrastructure, 'settings' | 'bus' | 'log'> & {
  hub: KnownHub;
  rights: Rights;
  redactor: Redactor;
  estop: Pick<Estop, 'state'>;
  sessions: Pick<Sessions, 'all' | 'peek' | 'projectOf'>;
  approvals: Pick<Approvals, 'open' | 'peek' | 'card' | 'answerKey'>;
  timeline: Pick<Timeline, 'rev' | 'changedAfter'>;
  files: Pick<Files, 'namedIn'>;
  notices: HubNotices;
  outside: Pick<OutsideList, 'count'>;
  meOf(actor: Actor): Me;
  problems(): string[];
  deskAt(sessionId: string): number;
};

const AT_DESK_MS = 60_000;

export function createFeed(deps: FeedDeps): OpenFeed {
  const { settings, bus, log, hub, rights, redactor, estop, sessions, approvals, timeline, files, notices } = deps;
  let onSettings = (): void => {};
  settings.onChange(() => onSettings());

  const people = (): Actor[] =>
    (hub.get()?.people ?? []).map(({ id, name }) => ({ id: acrossLink(id), name, via: 'app' }));
  const viewersOf = (project?: string): Actor[] =>
    people().filter((one) => project && rights.can(one, 'view', project));

  const owners = (): Actor[] => people().filter((one) => isOwner(rights, one));

  function byViewer<Value>(sessionId: string, valueFor: (actor: Actor) => Value): Record<string, Value> {
    const viewers = isOutsideId(sessionId) ? owners() : viewersOf(sessions.projectOf(sessionId));
    return Object.fromEntries(viewers.map((one) => [acrossLink(one.id), valueFor(one)]));
  }

  function requestOf(approval: Approval): FeedRequest {
    const cards = byViewer(approval.sessionId, (actor) => {
      const { cannotAllow, cannotDeny, offersAutoAllow } = approvals.card(actor, approval.id);
      return { cannotAllow, cannotDeny, offersAutoAllow };
    });
    return { approval, cards, answerKey: approvals.answerKey(approval.id) };
  }

  const withFiles = (notice: SessionNotice): SessionNotice =>
    notice.type === 'answer'
      ? { ...notice, files: byViewer(notice.sessionId, (actor) => files.namedIn(notice.sessionId, notice.text, actor)) }
      : notice;

  function setPeople(given: Follow['people']): void {
    const before = hub.get();
    try {
      if (before) hub.set({ ...before, people: given });
    } catch (error) {
      log.warn(`The hub's people cannot be stored: ${messageOf(error)}`);
    }
    if (hub.get() !== before) bus.publish({ type: 'changed', topic: 'people' });
  }

  return (follow, write, fail) => {
    /** The sessions that the hub has been told of, with whether each runs. */
    const shown = new Map<string, boolean>();
    let sentProblems = '';
    let sentNotice = 0;

    const send = (frame: FeedFrame): void => write(`${JSON.stringify(redactor.redactValue(frame))}\n`);
    const guarded =
      <Args extends unknown[]>(work: (...args: Args) => void) =>
      (...args: Args): void => {
        try {
          work(...args);
        } catch (error) {
          log.error({ err: error }, 'the feed to the hub failed');
          fail();
        }
      };

    function sendSession(session?: Session): boolean {
      if (!session || viewersOf(session.project).length === 0) return false;
      shown.set(session.id, !session.ended);
      send({ type: 'session', session });
      return true;
    }

    /** A new session's first events are announced before the session itself. */
    function introduce(id: string): boolean {
      if (isOutsideId(id) && owners().length > 0) shown.set(id, true);
      return shown.has(id) || sendSession(sessions.peek(id));
    }

    function beat(): void {
      const agoMs = [...shown].flatMap(([id, runs]) => (runs ? [[id, Date.now() - deps.deskAt(id)] as const] : []));
      send({ type: 'beat', at: Date.now(), desks: Object.fromEntries(agoMs.filter(([, ms]) => ms < AT_DESK_MS)) });
    }

    function snapshot({ after, requests }: Pick<Follow, 'after' | 'requests'> = { requests: [] }): void {
      const visible = sessions.all().filter(({ project }) => viewersOf(project).length > 0);
      shown.clear();
      for (const { id, ended } of visible) shown.set(id, !ended);
      const isShown = ({ sessionId }: { sessionId: string }): boolean =>
        isOutsideId(sessionId) ? introduce(sessionId) : shown.has(sessionId);
      const closed = requests.flatMap((id) => approvals.peek(id) ?? []).filter(({ outcome }) => outcome);
      const problems = deps.problems();
      sentProblems = problems.join();
      beat();
      send({
        ...{ type: 'snapshot', people: people().map(deps.meOf), sessions: visible, estop: estop.state(), problems },
        requests: [...approvals.open(), ...closed].filter(isShown).map(requestOf),
        outside: owners().slice(0, 1).map(deps.outside.count)[0] ?? 0,
        rev: timeline.rev(),
        missed: after === undefined ? [] : (timeline.changedAfter(after)?.filter(isShown) ?? null),
      });
    }

    function sendNotices(): void {
      beat();
      for (const { seq, notice } of notices.after(sentNotice)) {
        if (introduce(notice.sessionId)) send({ type: 'notice', seq, notice: withFiles(notice) });
        sentNotice = seq;
      }
    }

    function relay(event: CoreEvent): void {
      if (event.type === 'session') sendSession(event.session);
      else if (event.type === 'estop') send(event);
      else if (event.type === 'event' && introduce(event.event.sessionId)) send(event);
      else if ((event.type === 'approval' || event.type === 'approval_closed') && introduce(event.approval.sessionId)) {
        beat();
        send({ type: 'request', request: requestOf(event.approval) });
      } else if (event.type === 'changed' && event.topic === 'outside') {
        if (owners().length > 0) send({ type: 'outside', count: event.count ?? 0 });
      } else if (event.type === 'changed') {
        const { topic, sessionId } = event;
        if (topic === 'sessions' || (topic !== 'changes' && deps.problems().join() !== sentProblems)) snapshot();
        if ((topic === 'policy' || topic === 'changes') && (!sessionId || introduce(sessionId)))
          send({ ...event, topic });
      }
    }

    guarded(() => {
      setPeople(follow.people);
      snapshot(follow);
      sendNotices();
    })();
    const unsubscribe = bus.subscribe(guarded(relay));
    const beating = setInterval(guarded(beat), follow.silenceMs / TICKS).unref();
    onSettings = guarded(() => snapshot());
    notices.listen(guarded(sendNotices));
    return () => {
      unsubscribe();
      clearInterval(beating);
      onSettings = () => {};
      notices.listen(() => {});
    };
  };
}
