import type { Approvals } from '../../approvals/approvals.ts';
import { Refusal } from '../../contract/errors.ts';
import { isOutsideId } from '../../contract/outside-id.ts';
import { isGroup } from '../audience.ts';
import { outcomeLine, takesNote } from '../render/card.ts';
import { rich } from '../render/rich.ts';
import type { Answers } from './answers.ts';
import type { ChatContext } from './chat-context.ts';

/** Answers the request that a message replies to. False if the message is for the session instead. */
export type HandleRequestReply = (context: ChatContext) => Promise<boolean>;

type RequestRepliesDeps = { approvals: Pick<Approvals, 'peek' | 'answerKey'>; answers: Answers };

const AGREEING = new Set(
  'y yes yep yeah ok okay k sure fine good great lgtm allow allowed approve approved go do run proceed continue 👍 👌 ✅ +'.split(
    ' ',
  ),
);
const FILLING = new Set("it that that's its it's is ahead on for please thanks thank you looks sounds 1".split(' '));
const TO_SAY_YES = 'To say yes, tap the button on the request. Any other reply denies it, with your note.';
const TO_A_PERSON = 'That reads as a word to a person, so the request stays open and Claude did not get it.';

/** A yes in words must not deny. Nor does it allow, since only a button names what is allowed. */
export function saysOnlyYes(text: string): boolean {
  const words =
    text
      .toLowerCase()
      .replaceAll('’', "'")
      .match(/[\p{L}\p{N}']+|[+\p{Extended_Pictographic}]/gu) ?? [];
  return words.some((word) => AGREEING.has(word)) && words.every((word) => AGREEING.has(word) || FILLING.has(word));
}

export function createRequestReplyHandler({ approvals, answers }: RequestRepliesDeps): HandleRequestReply {
  return async (context) => {
    const { actor, incoming, repliedTo, key } = context;
    const { text, chatId } = incoming;
    const requestId = repliedTo?.requestId ?? repliedTo?.memo.aboutRequest;
    const request = requestId ? approvals.peek(requestId) : null;
    if (!request) return false;
    const { id, sessionId, subject, outcome } = request;
    // After a crash the message is handled again. If it already answered the request, it must not become a prompt.
    if (approvals.answerKey(id) !== key) {
      const question = repliedTo?.memo.question;
      if (outcome?.result === 'allowed' && takesNote(subject) && !isOutsideId(sessionId))
        context.respond(
          { body: rich('That request is closed: ', outcomeLine(outcome, subject.kind), '. /stop ends the turn.') },
          sessionId,
        );
      if (outcome || !(question || takesNote(subject))) return false;
      if (incoming.files.length > 0 || incoming.forwarded)
        throw new Refusal('bad_input', 'Answer in your own words, and send the rest afterwards.');
      const hint =
        isGroup(chatId) && /^\s*@\w+\s/.test(text) ? TO_A_PERSON : !question && saysOnlyYes(text) && TO_SAY_YES;
      if (hint) {
        context.respond(hint, sessionId, { aboutRequest: id });
        return true;
      }
      const answering = { actor, chatId, requestId: id, key };
      await context.lineUpFor(request);
      if (question) await answers.freeText(answering, question.index, text);
      else await answers.decide(answering, { decision: 'deny', message: text });
    }
    context.acknowledge(sessionId);
    return true;
  };
}
