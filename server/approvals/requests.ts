import { EventEmitter, once } from 'node:events';
import type { Approval, Outcome } from '../contract/approvals.ts';
import type { Decision } from '../contract/decision.ts';
import type { Parts } from '../sessions/parts.ts';
import { previewInput } from '../sessions/preview.ts';
import type { Case } from './judge.ts';
import { createRequestStore, type Request, type RequestStore } from './store.ts';
import { subjectOf } from './subject.ts';

/** After so many approvals, the rule that would allow the call is suggested. */
export const SUGGEST_AFTER = 3;

type Asking = {
  id: string;
  stage: 'gate' | 'dialog';
  matter: Case;
  decision: Decision;
  callId: string | null;
  agent?: string;
};
type Plain = Pick<Approval, 'id' | 'sessionId' | 'tool' | 'input' | 'subject' | 'authors'>;

/** Opens and closes requests, and tells everyone. */
export type Requests = RequestStore & {
  ask(asking: Asking): void;
  /** A request that is about no tool call. */
  askPlainly(stage: 'trust' | 'test', plain: Plain, reason: string): Request;
  /** Has its cards ask for a one-time code from now on. */
  requireCode(request: Request): void;
  /** Records its outcome, or corrects it. */
  close(request: Request, outcome: Outcome): void;
  closed(id: string, signal: AbortSignal): Promise<unknown>;
  /** With its session's present name. */
  shown(request: Request): Approval;
  /** The whole calls behind open requests. They can be megabytes, and a host sends them again to a new daemon. */
  cases: Map<string, Case>;
};

export function createRequests(parts: Parts): Requests {
  const { bus, paths, walls, guards, redactor, records, authors, calls } = parts;
  const store = createRequestStore(parts);
  const closings = new EventEmitter().setMaxListeners(0);
  const cases = new Map<string, Case>();
  const shown = ({ approval }: Request): Approval => ({
    ...approval,
    sessionName: records.find(approval.sessionId)?.name ?? approval.sessionName,
  });

  function open(request: Request): Request {
    store.save(request);
    bus.publish({ type: 'approval', approval: shown(request) });
    return request;
  }

  return {
    ...store,
    shown,
    cases,
    ask({ id, stage, matter, decision, callId, agent }) {
      const { sessionId, call, cwd } = matter;
      const record = records.get(sessionId);
      const { authors: people, warning } = authors.of(sessionId, matter.by);
      // Only the last row of the policy asks about what an allow rule would let through.
      const rules = decision.layer === 'default' ? walls.propose(call, records.seat(record), cwd) : [];
      const suggested = rules.length > 0 && store.timesAllowed(record.cwd, rules) >= SUGGEST_AFTER;
      const approval: Approval = {
        ...{ id, sessionId, sessionName: record.name, tool: call.tool, reason: decision.reason, decision, agent },
        input: previewInput(call.input, redactor.redact),
        subject: subjectOf(parts, matter, record.cwd),
        ...{ authors: people, warning, needsCode: stage === 'gate', createdAt: Date.now(), outcome: null },
        always: rules.length > 0 ? { rules, suggested } : undefined,
      };
      cases.set(id, matter);
      open({ approval, stage, workspace: record.cwd, callId, given: null });
    },
    askPlainly(stage, plain, reason) {
      const record = records.find(plain.sessionId);
      const decision: Decision = {
        verdict: 'ask',
        layer: stage,
        reason,
        risk: stage === 'test' ? 'low' : 'medium',
        rules: 'none',
      };
      const approval = {
        ...plain,
        sessionName: record?.name ?? 'aipager',
        reason,
        decision,
        needsCode: false,
        createdAt: Date.now(),
        outcome: null,
      };
      return open({ approval, stage, workspace: record?.cwd ?? paths.home, callId: null, given: null });
    },
    requireCode: (request) => void open({ ...request, approval: { ...request.approval, needsCode: true } }),
    close(before, outcome) {
      const request = { ...before, approval: { ...before.approval, outcome } };
      const { id, sessionId, tool } = request.approval;
      store.save(request);
      cases.delete(id);
      const call = request.callId && calls.shown(sessionId, request.callId);
      if (call) {
        const state = { allowed: 'running', denied: 'denied', withdrawn: 'interrupted' } as const;
        const change = call.state === 'asked' ? { state: state[outcome.result], output: outcome.note } : {};
        calls.show(sessionId, call.toolUseId, { ...change, answeredBy: outcome.by ?? undefined });
      }
      // An answer from the app, the chat or the CLI was logged before it was released.
      if (outcome !== before.given?.outcome) {
        guards.audit.record({
          actor: outcome.by,
          action: `request.${outcome.result}`,
          sessionId,
          detail: { id, tool, note: outcome.note },
        });
      }
      bus.publish({ type: 'approval_closed', approval: shown(request), outcome });
      closings.emit(id);
    },
    closed: (id, signal) => once(closings, id, { signal }),
  };
}
