import type { Rights } from '../access/rights.ts';
import type { Answer, Approval, Card } from '../contract/approvals.ts';
import { Refusal } from '../contract/errors.ts';
import type { Actor } from '../contract/rights.ts';
import type { AnswerRequest, ChatSource } from './answer.ts';
import type { Asking } from './ask.ts';
import type { Revisions } from './card/revisions.ts';
import { cannotAllow, cannotDeny, cannotSee } from './may-answer.ts';
import type { Requests } from './requests.ts';
import type { Request } from './store.ts';
import type { AutoAllow } from './unasked/auto-allow.ts';

/** All that an adapter may do with requests. Each function that takes an actor checks their rights. */
export type Approvals = {
  /** The open requests that the actor may see, oldest first. */
  pending(actor: Actor): Card[];
  card(actor: Actor, id: string): Card;
  /** The actor has asked for these cards, and got them. An allow that names no revision is for the last one noted here. */
  noteShown(actor: Actor, cards: Card[]): void;
  answer(actor: Actor, id: string, answer: Answer, source?: ChatSource): Promise<Approval>;
  /** Raises a request that runs nothing. */
  test(actor: Actor): Approval;
  /** With no check: the caller filters for its reader. */
  open(): Approval[];
  peek(id: string): Approval | undefined;
  /** The key of the chat message that gave its stored answer. */
  answerKey(id: string): string | undefined;
};

type ApprovalsDeps = {
  rights: Rights;
  requests: Requests;
  asking: Asking;
  answerRequest: AnswerRequest;
  revisions: Pick<Revisions, 'noteShown'>;
  autoAllow: AutoAllow;
};

export function createApprovals(deps: ApprovalsDeps): Approvals {
  const { rights, requests, asking, answerRequest, revisions, autoAllow } = deps;

  function visible(actor: Actor, id: string): Request {
    rights.require(actor, 'view');
    const request = requests.find(id);
    if (!request) throw new Refusal('not_found', 'There is no such request.');
    const refusal = cannotSee(rights, actor, request);
    if (refusal) throw new Refusal('forbidden', refusal);
    return request;
  }

  const cardOf = (actor: Actor, request: Request): Card => ({
    ...requests.approvalOf(request),
    offersAutoAllow: autoAllow.isOfferedTo(actor, request),
    cannotAllow: cannotAllow(rights, actor, request),
    cannotDeny: cannotDeny(rights, actor, request),
  });

  return {
    pending(actor) {
      rights.require(actor, 'view');
      return requests.open().flatMap((request) => (cannotSee(rights, actor, request) ? [] : cardOf(actor, request)));
    },
    card: (actor, id) => cardOf(actor, visible(actor, id)),
    noteShown(actor, cards) {
      for (const card of cards) revisions.noteShown(actor, card);
    },
    async answer(actor, id, answer, source = {}) {
      rights.require(actor, 'approve');
      return answerRequest(actor, visible(actor, id), answer, source);
    },
    test(actor) {
      rights.require(actor, 'people');
      return requests.approvalOf(requests.open().find(({ stage }) => stage === 'test') ?? asking.asTest());
    },
    open: () => requests.open().map(requests.approvalOf),
    peek(id) {
      const request = requests.find(id);
      return request && requests.approvalOf(request);
    },
    answerKey: (id) => requests.find(id)?.pendingAnswer?.key,
  };
}
