import type { HubPerson } from '../../access/hub-people.ts';
import type { Approval } from '../../contract/approvals.ts';
import { messageOf, Refusal } from '../../contract/errors.ts';
import type { Me } from '../../contract/live.ts';
import { isOutsideId } from '../../contract/outside-id.ts';
import { fullName } from '../../contract/places.ts';
import type { Session } from '../../contract/sessions.ts';
import type { TimelineEvent } from '../../contract/timeline.ts';
import type { Estop } from '../../guards/estop.ts';
import type { NotifyChat } from '../../sessions/chat-notices.ts';
import type { CoreEvent } from '../../store/bus.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import type { FeedFrame, FeedRequest, Snapshot } from '../link/protocol.ts';
import { type Connection, createConnection } from './connection.ts';
import { createMirror, type Mirror, type MirrorDeps } from './mirror.ts';
import { createRemoteStop, type RemoteStop } from './stopping.ts';
import { createWaitingMessages, type WaitingMessages } from './waiting.ts';

/** One machine, on its hub. What it reports is announced in the core's own events, marked with its name. */
export type LinkedMachine = {
  name: string;
  connection: Connection;
  mirror: Mirror;
  waiting: WaitingMessages;
  remoteStop: RemoteStop;
  meOf(personId: number): Me | null;
  /** As the hub shows them. */
  sessionOf(reported: Session): Session;
  approvalOf(request: FeedRequest): Approval;
  /** For a session that a call has returned, which the feed may not have brought yet. */
  adopt(reported: Session): Session;
  receiveRequest(request: FeedRequest): void;
  /** When a key was last pressed at a session's desk, by the hub's clock, or 0. */
  deskAt(sessionId: string): number;
  /** How many sessions run outside aipager there. */
  outsideCount(): number;
  /** Nothing is stored or announced after this. The link stays for `lingerMs`, so that a last call gets out. */
  close(lingerMs?: number): void;
};

export type LinkedMachineDeps = MirrorDeps &
  Pick<Infrastructure, 'settings' | 'log'> & {
    estop: Pick<Estop, 'state'>;
    peopleFor(machine: string): HubPerson[];
    notifyChat: NotifyChat;
    publish(event: CoreEvent): void;
  };

const SAVE_MS = 10_000;

export function createLinkedMachine(name: string, deps: LinkedMachineDeps): LinkedMachine {
  const { db, settings, log, estop, notifyChat, publish } = deps;
  const mirror = createMirror(name, deps);
  const isOwn = (sessionId: string): boolean => mirror.sessions.has(sessionId) || isOutsideId(sessionId);
  let desks = new Map<string, number>();
  let outside = 0;
  let rev: number | undefined;
  let isCaughtUp = false;

  const connection = createConnection(name, {
    ...{ settings, log, receive, heardAt: mirror.facts().heardAt },
    wanted: () => ({ people: deps.peopleFor(name), after: rev, requests: [...mirror.requests.keys()] }),
    onOpen() {
      isCaughtUp = false;
      if (estop.state().engaged) void remoteStop.sync();
    },
    onOffline() {
      save();
      publish({ type: 'machines', outdates: 'all' });
      for (const id of mirror.requests.keys()) safely(() => notifyChat({ type: 'request', id }));
    },
  });
  const announceState = (): void => publish({ type: 'machines', outdates: 'state' });
  const remoteStop = createRemoteStop(name, { log, estop, connection, mirror, onConfirmed: announceState });
  const waiting = createWaitingMessages(name, {
    ...{ db, log, connection, notifyChat },
    onChange(event, sessionId) {
      if (event) receiveEvent(event);
      announceSession(sessionId);
    },
  });

  function safely(work: () => void): void {
    try {
      work();
    } catch (error) {
      log.warn(`What ${name} reported cannot be stored: ${messageOf(error)}`);
    }
  }

  function save(): void {
    mirror.setFacts({ heardAt: connection.offlineSince() ?? Date.now() });
    safely(mirror.save);
  }

  function sessionOf(reported: Session): Session {
    const count = waiting.count(reported.id);
    const offlineSince = connection.offlineSince() ?? undefined;
    const hold = `It is sent when ${name} ${offlineSince ? 'is back' : 'answers'}.`;
    const trouble = waiting.troubleOf(reported.id) ?? reported.trouble;
    return {
      ...reported,
      machine: name,
      offlineSince,
      trouble,
      ...(count > 0 && { hold, queued: reported.queued + count }),
    };
  }

  const approvalOf = ({ approval }: FeedRequest): Approval => ({
    ...approval,
    machine: name,
    sessionName: mirror.sessions.get(approval.sessionId)?.name ?? approval.sessionName,
  });

  function announceSession(id: string): void {
    const session = mirror.sessions.get(id);
    if (session) publish({ type: 'session', session: sessionOf(session) });
  }

  /** Messages are refused for a session that is unknown or has ended, so a crash must not bring either state back. */
  function receiveSession(session: Session): boolean {
    const before = mirror.sessions.get(session.id);
    if (!mirror.setSession(session)) return false;
    if (!before || Boolean(before.ended) !== Boolean(session.ended)) save();
    announceSession(session.id);
    return true;
  }

  function announceRequest(request: FeedRequest): void {
    const approval = approvalOf(request);
    const { outcome } = approval;
    publish(outcome ? { type: 'approval_closed', approval, outcome } : { type: 'approval', approval });
  }

  /** Stores requests together with their cards, since the machine never repeats one that the hub has as closed. */
  const withCards = (store: () => FeedRequest[]): FeedRequest[] =>
    db.transaction(() => {
      const changed = store();
      for (const { approval } of changed) notifyChat({ type: 'request', id: approval.id });
      return changed;
    });

  const receiveRequest = (request: FeedRequest): void =>
    withCards(() => [request].filter(mirror.setRequest)).forEach(announceRequest);
  const receiveEvent = (event: TimelineEvent): void =>
    void (mirror.sessions.has(event.sessionId) && publish({ type: 'event', event }));

  function receiveSnapshot(snapshot: Snapshot): void {
    const requests = withCards(() => mirror.replace(snapshot));
    const missed = rev === undefined ? null : snapshot.missed;
    ({ rev, outside } = snapshot);
    publish({ type: 'machines', outdates: missed ? 'all' : 'timelines' });
    missed?.forEach(receiveEvent);
    requests.forEach(announceRequest);
    if (!isCaughtUp && snapshot.estop.fromHub && !estop.state().engaged) void remoteStop.sync();
    isCaughtUp = true;
    waiting.handOver();
  }

  function receive(frame: FeedFrame): void {
    switch (frame.type) {
      case 'snapshot':
        return void receiveSnapshot(frame);
      case 'beat':
        desks = new Map(
          Object.entries(frame.desks).flatMap(([id, agoMs]) => (isOwn(id) ? [[id, Date.now() - agoMs]] : [])),
        );
        return;
      case 'session':
        return void receiveSession(frame.session);
      case 'event':
        rev = frame.event.rev;
        return void receiveEvent(frame.event);
      case 'request':
        return void receiveRequest(frame.request);
      case 'outside':
        outside = frame.count;
        return void publish({ type: 'changed', topic: 'outside' });
      case 'estop':
        mirror.setFacts({ estop: frame.estop });
        return void announceState();
      case 'changed':
        return void ((frame.sessionId === undefined || mirror.sessions.has(frame.sessionId)) && publish(frame));
      case 'notice': {
        const { seq, notice } = frame;
        const sessionName = notice.sessionName && fullName(name, notice.sessionName);
        // The outbox sends each key once, so a notice that comes again does no harm.
        if (isOwn(notice.sessionId))
          db.transaction(() => notifyChat({ ...notice, sessionName, key: `${name} ${notice.key}` }));
        return void connection.call('POST /link/notices/taken', null, { body: { seq } }).catch(() => {});
      }
    }
  }

  const saving = setInterval(save, SAVE_MS).unref();

  return {
    ...{ name, connection, mirror, waiting, remoteStop, sessionOf, approvalOf, receiveRequest },
    meOf: (personId) => mirror.facts().people.find(({ id }) => id === personId) ?? null,
    adopt(reported) {
      if (!mirror.sessions.has(reported.id) && !receiveSession(reported))
        throw new Refusal('failed', `${name} answered with a session that is not its own.`);
      return sessionOf(reported);
    },
    deskAt: (sessionId) => desks.get(sessionId) ?? 0,
    outsideCount: () => (connection.offlineSince() === null ? outside : 0),
    close(lingerMs) {
      clearInterval(saving);
      connection.close(lingerMs);
      save();
    },
  };
}
