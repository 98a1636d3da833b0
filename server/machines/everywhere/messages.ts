import type { Rights } from '../../access/rights.ts';
import { Refusal } from '../../contract/errors.ts';
import { placeOf } from '../../contract/places.ts';
import type { Actor } from '../../contract/rights.ts';
import type { NewMessage } from '../../contract/sessions.ts';
import { checkLength, type Sending } from '../../sessions/messages/sending.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Machines } from '../hub/machines.ts';

export type SendAnywhere = (
  actor: Actor,
  id: string,
  message: NewMessage,
  marks?: { quotesOthers?: true },
) => Promise<{ id: string; state: string }>;

type SendDeps = { sending: Pick<Sending, 'send'>; machines: Machines; sessions: Sessions; rights: Rights };

/** What the machine is sure to refuse is refused here, so that it does not wait first. */
export function sendEverywhere({ sending, machines, sessions, rights }: SendDeps): SendAnywhere {
  return async (actor, id, message, marks) => {
    const machine = machines.ofSession(id);
    if (!machine) return sending.send(actor, id, message, marks);
    const session = sessions.get(actor, id);
    rights.require(actor, 'message', placeOf(session));
    checkLength(message.text);
    if (!message.text.trim() && !message.attachments?.length) throw new Refusal('bad_input', 'The message is empty.');
    if (session.ended && session.offlineSince)
      throw new Refusal('conflict', `${session.name} has ended. Resume it when ${machine.name} is back.`);
    return machine.waiting.send(actor, id, { ...message, ...marks });
  };
}
