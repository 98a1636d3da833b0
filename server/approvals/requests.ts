import { EventEmitter, once } from 'node:events';
import type { Approval, Outcome } from '../contract/approvals.ts';
import type { NotifyChat } from '../sessions/chat-notices.ts';
import type { Records } from '../sessions/records.ts';
import type { Calls } from '../sessions/timeline/calls.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { type TransactionalMap, transactionalMap } from '../store/transactional-map.ts';
import type { RecordAnswer } from './answer-record.ts';
import type { PendingCall } from './judge/pending-call.ts';
import { createRequestStore, type Request, type RequestStore } from './store.ts';

/** The stored requests, kept in step with the timeline, the app and the chat. */
export type Requests = RequestStore & {
  /** Stores a new or changed request, and shows its card everywhere. */
  announce(request: Request): Request;
  /** Records its outcome, or corrects it. */
  close(request: Request, outcome: Outcome): void;
  recordAnswer: RecordAnswer;
  closed(id: string, signal: AbortSignal): Promise<unknown>;
  /** With its session's present name. */
  approvalOf(request: Request): Approval;
  /** The whole calls behind open requests. They can be megabytes, and a host sends them again to a new daemon. */
  pendingCalls: TransactionalMap<PendingCall>;
};

type RequestsDeps = Pick<Infrastructure, 'db' | 'bus'> & {
  recordAnswer: RecordAnswer;
  records: Records;
  calls: Calls;
  notifyChat: NotifyChat;
};

const CALL_STATES = { allowed: 'running', denied: 'denied', withdrawn: 'interrupted' } as const;

export function createRequests({ db, bus, recordAnswer, records, calls, notifyChat }: RequestsDeps): Requests {
  const store = createRequestStore(db);
  const closings = new EventEmitter().setMaxListeners(0);
  const pendingCalls = transactionalMap<PendingCall>(db);
  const approvalOf = ({ approval }: Request): Approval => ({
    ...approval,
    sessionName: records.find(approval.sessionId)?.name ?? approval.sessionName,
  });

  function announce(request: Request): Request {
    store.save(request);
    notifyChat({ type: 'request', id: request.approval.id });
    bus.publish({ type: 'approval', approval: approvalOf(request) });
    return request;
  }

  function close(before: Request, outcome: Outcome): void {
    const request = { ...before, approval: { ...before.approval, outcome } };
    const { id, sessionId } = request.approval;
    const { result, by, note } = outcome;
    store.save(request);
    pendingCalls.set(id, undefined);
    const call = request.callId && calls.entry(sessionId, request.callId);
    if (call) {
      const covering = outcome === before.pendingAnswer?.outcome ? before.pendingAnswer.decision : undefined;
      const change = call.state === 'asked' ? { state: CALL_STATES[result], output: covering ? undefined : note } : {};
      calls.update(sessionId, call.toolUseId, {
        ...change,
        decision: covering ?? call.decision,
        answeredBy: by ?? undefined,
      });
    }
    // An answer from the app, the chat or the CLI was logged before it was sent.
    if (outcome !== before.pendingAnswer?.outcome) recordAnswer(request, outcome);
    notifyChat({ type: 'request', id });
    bus.publish({ type: 'approval_closed', approval: approvalOf(request), outcome });
    db.afterCommit(() => closings.emit(id));
  }

  return {
    ...store,
    approvalOf,
    recordAnswer,
    pendingCalls,
    announce: (request) => db.transaction(() => announce(request)),
    close: (request, outcome) => db.transaction(() => close(request, outcome)),
    closed: (id, signal) => once(closings, id, { signal }),
  };
}
