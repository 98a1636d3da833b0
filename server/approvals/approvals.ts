import type { Answer, Approval, Card } from '../contract/approvals.ts';
import { Refusal } from '../contract/errors.ts';
import type { Actor } from '../contract/rights.ts';
import { newWaitId } from '../host/waits.ts';
import type { Parts } from '../sessions/parts.ts';
import { answerRequest, type Source } from './answer.ts';
import { followDialogs } from './dialogs.ts';
import { keepGate } from './gate.ts';
import { cannotAllow, cannotDeny, cannotSee } from './may-answer.ts';
import { followOutcomes } from './outcomes.ts';
import { createRequests, SUGGEST_AFTER } from './requests.ts';
import type { Frequent, Request } from './store.ts';
import { sweepRequests } from './sweep.ts';

/** All that an adapter may do with requests. Each function that takes an actor checks their rights. */
export type Approvals = {
  /** The open requests that the actor may see, oldest first. */
  pending(actor: Actor): Card[];
  card(actor: Actor, id: string): Card;
  answer(actor: Actor, id: string, answer: Answer, source?: Source): Promise<Approval>;
  /** Raises a request that runs nothing. */
  test(actor: Actor): Approval;
  /** With no check: the caller filters for its reader. */
  open(): Approval[];
  peek(id: string): Approval | undefined;
  /** Whether its stored answer came with this key. */
  wasAnsweredBy(id: string, key: string): boolean;
  /** The rules that people keep approving by hand. */
  frequent(workspace: string): Frequent[];
};

/** Create it after the sessions, whose record of each event it relies on. */
export function createApprovals(base: Parts): Approvals {
  const { rights } = base;
  const requests = createRequests(base);
  const parts = { ...base, requests };
  keepGate(parts);
  followDialogs(parts);
  followOutcomes(parts);
  sweepRequests(parts);

  function visible(actor: Actor, id: string): Request {
    rights.require(actor, 'view');
    const request = requests.find(id);
    if (!request) throw new Refusal('not_found', 'There is no such request.');
    const refusal = cannotSee(rights, actor, request);
    if (refusal) throw new Refusal('forbidden', refusal);
    return request;
  }

  const cardOf = (actor: Actor, request: Request): Card => ({
    ...requests.shown(request),
    cannotAllow: cannotAllow(rights, actor, request),
    cannotDeny: cannotDeny(rights, actor, request),
  });

  return {
    pending(actor) {
      rights.require(actor, 'view');
      return requests.open().flatMap((request) => (cannotSee(rights, actor, request) ? [] : cardOf(actor, request)));
    },
    card: (actor, id) => cardOf(actor, visible(actor, id)),
    async answer(actor, id, answer, source = {}) {
      rights.require(actor, 'approve');
      return answerRequest(parts, actor, visible(actor, id), answer, source);
    },
    test(actor) {
      rights.require(actor, 'people');
      const waiting = requests.open().find(({ stage }) => stage === 'test');
      const subject = { kind: 'tool', summary: 'Nothing runs, whatever you answer.' } as const;
      const plain = { id: newWaitId(), sessionId: '', tool: 'Test', input: {}, subject, authors: [] };
      return requests.shown(
        waiting ?? requests.askPlainly('test', plain, 'This tries the way to your phone and back.'),
      );
    },
    open: () => requests.open().map(requests.shown),
    peek(id) {
      const request = requests.find(id);
      return request && requests.shown(request);
    },
    wasAnsweredBy: (id, key) => requests.find(id)?.given?.key === key,
    frequent: (workspace) => requests.frequent(workspace, SUGGEST_AFTER),
  };
}
