import { isDeepStrictEqual } from 'node:util';
import { isOutsideId } from '../../contract/outside-id.ts';
import type { Session } from '../../contract/sessions.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import type { FeedRequest, Snapshot } from '../link/protocol.ts';
import type { Facts, MachineStore } from './store.ts';

/** What one machine last reported. It can speak only of its own sessions: whatever names another's id is dropped. */
export type Mirror = {
  facts(): Facts;
  setFacts(change: Partial<Facts>): void;
  sessions: ReadonlyMap<string, Session>;
  /** The open ones. */
  requests: ReadonlyMap<string, FeedRequest>;
  request(id: string): FeedRequest | undefined;
  /** Both return false for what was dropped. */
  setSession(session: Session): boolean;
  setRequest(request: FeedRequest): boolean;
  /** Returns the requests that it opened, changed or closed. */
  replace(snapshot: Snapshot): FeedRequest[];
  /** Sessions change all the time, so they are stored only now and then. */
  save(): void;
};

export type MirrorDeps = Pick<Infrastructure, 'db'> & {
  store: MachineStore;
  /** Whether the hub, or a machine other than the named one, has a session or a request with this id. */
  isTaken(kind: 'session' | 'request', id: string, machine: string): boolean;
};

const GONE = { result: 'withdrawn', by: null, note: 'Its machine no longer shows it.' } as const;

export function createMirror(name: string, { db, store, isTaken }: MirrorDeps): Mirror {
  const stored = store.facts(name);
  let facts: Facts = stored ?? {
    ...{ id: null, version: '', heardAt: Date.now(), people: [], problems: [] },
    estop: { engaged: false, resumeNeedsCode: false },
  };
  if (!stored) store.saveFacts(name, facts);
  const sessions = new Map(store.sessions(name).map((session) => [session.id, session]));
  const requests = new Map(store.openRequests(name).map((request) => [request.approval.id, request]));
  const unsaved = new Set<string>();

  function save(): void {
    db.transaction(() => {
      store.saveFacts(name, facts);
      for (const id of unsaved) {
        const session = sessions.get(id);
        if (session) store.saveSession(name, session);
        else store.removeSession(name, id);
      }
    });
    db.afterCommit(() => unsaved.clear());
  }

  function setSession(session: Session): boolean {
    const isNew = !sessions.has(session.id);
    if (isNew && isTaken('session', session.id, name)) return false;
    sessions.set(session.id, session);
    unsaved.add(session.id);
    return true;
  }

  function setRequest(request: FeedRequest): boolean {
    const { id, sessionId, outcome } = request.approval;
    const session = sessions.get(sessionId);
    if (!(session || isOutsideId(sessionId)) || (!requests.has(id) && isTaken('request', id, name))) return false;
    db.transaction(() => {
      if (session) store.saveSession(name, session);
      store.saveRequest(name, request);
    });
    const before = requests.get(id);
    db.onRollback(() => (before ? requests.set(id, before) : requests.delete(id)));
    if (outcome) requests.delete(id);
    else requests.set(id, request);
    return true;
  }

  return {
    facts: () => facts,
    setFacts: (change) => (facts = { ...facts, ...change }),
    sessions,
    requests,
    request: (id) => requests.get(id) ?? store.request(name, id),
    setSession,
    setRequest,
    replace({ people, estop, problems, ...now }) {
      facts = { ...facts, people, estop, problems };
      for (const session of now.sessions)
        if (!isDeepStrictEqual(session, sessions.get(session.id))) setSession(session);
      const gone = [...requests.values()]
        .filter(({ approval: { id } }) => !now.requests.some(({ approval }) => approval.id === id))
        .map((request) => ({ ...request, approval: { ...request.approval, outcome: GONE } }));
      const changed = [...now.requests, ...gone].filter(setRequest);
      const shown = new Set(now.sessions.map(({ id }) => id));
      for (const id of sessions.keys()) if (!shown.has(id) && sessions.delete(id)) unsaved.add(id);
      save();
      return changed;
    },
    save,
  };
}
