import { isOwner } from '../../access/owner.ts';
import type { Rights } from '../../access/rights.ts';
import type { Approvals } from '../../approvals/approvals.ts';
import type { Card } from '../../contract/approvals.ts';
import { Refusal } from '../../contract/errors.ts';
import { isOutsideId } from '../../contract/outside-id.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { LinkedMachine } from '../hub/machine.ts';
import type { Machines } from '../hub/machines.ts';
import type { FeedRequest } from '../link/protocol.ts';

type Asked = { machine: LinkedMachine; request: FeedRequest };

const byAge = (a: { createdAt: number }, b: { createdAt: number }): number => a.createdAt - b.createdAt;
const UNKNOWN_TO_IT = 'Its machine has not heard of you yet. Try again in a moment.';

/** A card is the machine's own, and an answer counts only once the machine has confirmed it. */
export function approvalsEverywhere(own: Approvals, machines: Machines, sessions: Sessions, rights: Rights): Approvals {
  /** By request, and then by reader: the revision that they last fetched. */
  const shown = new Map<string, Map<string, number>>();
  const readerOf = ({ id, via }: Actor): string => `${id} ${via}`;
  machines.bus.subscribe((event) => event.type === 'approval_closed' && shown.delete(event.approval.id));

  function find(id: string): Asked | undefined {
    const machine = machines.ofRequest(id);
    const request = machine?.mirror.request(id);
    return machine && request && { machine, request };
  }

  const open = (): Asked[] =>
    machines.all().flatMap((machine) => [...machine.mirror.requests.values()].map((request) => ({ machine, request })));

  function maySee(actor: Actor, { request }: Asked): boolean {
    if (isOutsideId(request.approval.sessionId)) return isOwner(rights, actor);
    const place = sessions.projectOf(request.approval.sessionId);
    return place !== undefined && rights.can(actor, 'view', place);
  }

  function cardOf(actor: Actor, asked: Asked): Card {
    const { machine, request } = asked;
    if (!maySee(actor, asked)) throw new Refusal('forbidden', 'Your role has no access to that session. Ask an owner.');
    const offline = !request.approval.outcome && machine.connection.whyOffline();
    const whyNot = offline ? `${offline} Answer when it is back.` : UNKNOWN_TO_IT;
    const personal = (!offline && request.cards[actor.id]) || { cannotAllow: whyNot, cannotDeny: whyNot };
    return { ...machine.approvalOf(request), ...personal };
  }

  return {
    ...own,
    pending(actor) {
      const others = open().flatMap((asked) => (maySee(actor, asked) ? cardOf(actor, asked) : []));
      return others.length > 0 ? [...own.pending(actor), ...others].sort(byAge) : own.pending(actor);
    },
    card(actor, id) {
      const asked = find(id);
      return asked ? cardOf(actor, asked) : own.card(actor, id);
    },
    noteShown(actor, cards) {
      own.noteShown(
        actor,
        cards.filter(({ machine }) => !machine),
      );
      for (const { id, revision, machine, outcome } of cards)
        if (machine && !outcome) shown.set(id, (shown.get(id) ?? new Map()).set(readerOf(actor), revision));
    },
    async answer(actor, id, given, source) {
      const asked = find(id);
      if (!asked) return own.answer(actor, id, given, source);
      const { machine, request } = asked;
      rights.require(actor, 'approve');
      cardOf(actor, asked);
      const answer = { ...given, revision: given.revision ?? shown.get(id)?.get(readerOf(actor)) ?? 0 };
      const input = { params: { id }, body: { answer, ...source } };
      const { outcome } = await machine.connection.call('POST /link/approvals/:id', actor, input);
      const now = machine.mirror.request(id) ?? request;
      const answered = { ...now, approval: { ...now.approval, outcome } };
      // The reply can overtake the feed.
      if (outcome && !now.approval.outcome) machine.receiveRequest({ ...answered, answerKey: source?.key });
      return machine.approvalOf(answered);
    },
    open: () => [...own.open(), ...open().map(({ machine, request }) => machine.approvalOf(request))].sort(byAge),
    peek(id) {
      const asked = find(id);
      return asked ? asked.machine.approvalOf(asked.request) : own.peek(id);
    },
    answerKey: (id) => find(id)?.request.answerKey ?? own.answerKey(id),
  };
}
