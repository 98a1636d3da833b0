import { Refusal } from '../../contract/errors.ts';
import type { Session } from '../../contract/sessions.ts';
import { AFTER_STEP } from '../../sessions/messages/steering.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { timeText } from '../../usage/dates.ts';
import { rich } from '../render/rich.ts';
import type { ChatContext } from './chat-context.ts';
import type { Downloader } from './inbox.ts';
import type { HandleRequestReply } from './request-replies.ts';
import type { SendPrompt } from './send-prompt.ts';

/** `later` is the text of a message that is to wait for the end of the running turn. */
export type HandlePrompt = (context: ChatContext, downloader: Downloader, later?: string) => Promise<void>;

type PromptHandlerDeps = Pick<Infrastructure, 'settings'> & {
  sessions: Pick<Sessions, 'get'>;
  handleRequestReply: HandleRequestReply;
  sendPrompt: SendPrompt;
};

const LOOKS_LIKE_CODE = 'That looks like a one-time code, so it was not passed on. Type codes in the app or the CLI.';

/** A member's words or files: an answer to the request that they reply to, or else a message for a session. */
export function createPromptHandler({
  settings,
  sessions,
  handleRequestReply,
  sendPrompt,
}: PromptHandlerDeps): HandlePrompt {
  return async (context, downloader, later) => {
    const { actor, incoming, repliedTo } = context;
    const words = later ?? incoming.text;
    const isEmpty = !words.trim() && incoming.files.length === 0 && !incoming.forwarded;
    if (isEmpty && later !== undefined) throw new Refusal('bad_input', 'Write the message after /later.');
    if (isEmpty)
      throw new Refusal('bad_input', 'Claude can take text, photos and files. This message was not passed on.');
    const { otp, estop } = settings.get().security;
    if ((otp.enabled || estop.enabled) && /^\s*\d{3}\s?\d{3}\s*$/.test(words))
      throw new Refusal('bad_input', LOOKS_LIKE_CODE);
    const steer = later === undefined;
    if (steer && (await handleRequestReply(context))) return;
    const session = await context.sessionForPrompt();
    if (!session || !(await sendPrompt(context, session, downloader, { words, steer }))) return;

    const joins = steer && (session.turn?.steerableBy.includes(actor.id) ?? false);
    const news = queueNews(session, sessions.get(actor, session.id).hold, joins);
    const switches = repliedTo?.sessionId ? [] : context.switches(session.id);
    if (news || switches.length > 0)
      context.respond({ body: rich(news ?? `Sent to ${session.name}.`), buttons: switches, silent: !news }, session.id);
  };
}

/** What becomes of a message that Claude does not begin on at once. `session` is as it was before the message. */
function queueNews({ name, status, turn, offlineSince }: Session, hold: string | null, joins: boolean): string | null {
  if (offlineSince && hold)
    return `Queued for ${name}, which has been offline since ${timeText(offlineSince)}. ${hold}`;
  if (joins && status === 'working' && (!hold || hold === AFTER_STEP))
    return `Claude reads this at its next step in ${name}. To wait for the end of a turn, begin a message with /later.`;
  const afterTurn =
    turn && (!hold || hold === AFTER_STEP) ? 'It is sent when the running turn ends; /stop ends it now.' : hold;
  const why =
    status === 'waiting'
      ? 'A request there must be answered first; /status shows it. A reply to that request denies it with your note.'
      : afterTurn;
  return why && `Queued for ${name}. ${why}`;
}
