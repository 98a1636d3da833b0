import type { Rights } from '../../access/rights.ts';
import { placeOf } from '../../contract/places.ts';
import type { Session } from '../../contract/sessions.ts';
import type { ChatActions } from '../../machines/everywhere/chat.ts';
import { resumeButton } from '../outbound/notices.ts';
import { rich } from '../render/rich.ts';
import type { ChatContext } from './chat-context.ts';
import { download } from './download.ts';
import type { Downloader } from './inbox.ts';
import { promptOf } from './parts.ts';

/** Gives a session a member's words, with all that came with them. False if it has ended, which they are told. */
export type SendPrompt = (
  context: ChatContext,
  session: Session,
  downloader: Downloader,
  message: { words: string; steer: boolean },
) => Promise<boolean>;

type PromptSenderDeps = { rights: Pick<Rights, 'require'>; actions: Pick<ChatActions, 'attach' | 'send'> };

export function createPromptSender({ rights, actions }: PromptSenderDeps): SendPrompt {
  return async (context, session, downloader, { words, steer }) => {
    const { actor, incoming, repliedTo, key } = context;
    // Checked first, so that someone who may not write to the session cannot cause a download.
    rights.require(actor, 'message', placeOf(session));
    if (session.status === 'ended') {
      const body = rich(`${session.name} has ended, so this was not passed on. Resume it, then send it again.`);
      context.respond({ body, buttons: [[resumeButton(session.id)]] }, session.id);
      return false;
    }
    await context.lineUpFor(session, { sessionId: session.id });
    // Claude already has a message that the bot knows, but not which piece of it is meant.
    const about = !repliedTo || incoming.about?.isPicked ? incoming.about : undefined;
    const { text, marks } = promptOf(words, incoming, about?.text);
    const attachments: string[] = [];
    for (const file of [...incoming.files, ...(repliedTo ? [] : (about?.files ?? []))])
      attachments.push((await actions.attach(actor, session.id, file.name, await download(file, downloader))).id);
    await actions.send(actor, session.id, { text, steer, attachments, key }, marks);
    context.acknowledge(session.id, true);
    return true;
  };
}
