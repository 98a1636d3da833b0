import type { Approvals } from '../../approvals/approvals.ts';
import { Refusal } from '../../contract/errors.ts';
import { outsideId } from '../../contract/outside-id.ts';
import type { Session } from '../../contract/sessions.ts';
import type { Estop } from '../../guards/estop.ts';
import type { Redactor } from '../../guards/redactor.ts';
import type { ChatActions } from '../../machines/everywhere/chat.ts';
import { AFTER_STEP } from '../../sessions/messages/steering.ts';
import type { Stopped } from '../../sessions/tasks/stopping.ts';
import { timeText } from '../../usage/dates.ts';
import { COMMANDS, type CommandName, UNPAIRED_COMMANDS } from '../actions.ts';
import type { Audience } from '../audience.ts';
import { unconfirmedText } from '../outbound/notices.ts';
import type { RequestCards } from '../outbound/request-cards.ts';
import type { OutsideFor } from '../outside-sessions.ts';
import { type OpenButton, type Screen, screenOf } from '../render/links.ts';
import { bold, clip, escapeHidden, lines, paragraphs, pre, type Rich, rich, split } from '../render/rich.ts';
import type { ChatContext } from './chat-context.ts';
import type { Downloader } from './inbox.ts';

export type Commands = Record<
  Exclude<CommandName, 'later'>,
  (context: ChatContext, rest: string, downloader: Downloader) => void | Promise<void>
>;

type CommandsDeps = {
  approvals: Pick<Approvals, 'pending'>;
  actions: Pick<ChatActions, 'stop' | 'patch' | 'machines' | 'outside'>;
  estop: Estop;
  tunnel: { url(): string | null };
  redactor: Redactor;
  audience: Audience;
  cards: RequestCards;
  openButton: OpenButton;
  outsideFor: OutsideFor;
  newSession: Commands['new'];
};

const STATUS_MARKS: Record<Session['status'], string> = {
  starting: '⏳',
  idle: '💤',
  working: '⚙️',
  waiting: '🔔',
  ended: '⏹',
};
const NO_ADDRESS =
  'The app has no address at the moment; "aipager miniapp status" on the machine says why. /help lists what works here meanwhile.';
const ENDED_SHOWN = 5;
const INLINE_PATCH_CHARS = 3000;

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function sessionLines(session: Session): Rich {
  const { name, status, branch, added, removed, activity, queued, hold, tasks, retry, trouble, lastTurn, pausedUntil } =
    session;
  if (session.offlineSince)
    return lines(rich('📴 ', bold(name), ` · offline · last ${status}`), queued > 0 && `${queued} queued`);
  const hasFailed = status === 'idle' && lastTurn === 'failed' && !pausedUntil;
  const facts = [
    pausedUntil ? `waits for a usage limit until ${timeText(pausedUntil)}` : hasFailed ? 'failed' : status,
    branch,
    added + removed > 0 && `+${added} −${removed}`,
    tasks.subagents > 0 && counted(tasks.subagents, 'subagent'),
    tasks.shells > 0 && counted(tasks.shells, 'shell'),
    queued > 0 && `${queued} queued`,
  ];
  const doing = retry ? `Retrying, attempt ${retry.attempt} of ${retry.of}: ${retry.error}` : (hold ?? activity);
  return lines(
    rich(`${hasFailed ? '⚠️' : STATUS_MARKS[status]} `, bold(name), ` · ${facts.filter(Boolean).join(' · ')}`),
    doing ? clip(doing, 160) : null,
    trouble && clip(trouble.text, 160),
  );
}

function stopReport(
  { name, status, queued, hold }: Session,
  { turn, subagents, shells, continuation }: Stopped,
): string {
  const ended = [
    (turn || (status === 'waiting' && subagents === 0)) && 'the turn',
    subagents > 0 && counted(subagents, 'subagent'),
    continuation && 'the work that waited for the usage limit',
  ].filter(Boolean);
  const next =
    turn && queued > 0 && (!hold || hold === AFTER_STEP) ? ` Next in its queue: ${counted(queued, 'message')}.` : '';
  const left =
    shells > 0 ? ` Still running in the background: ${counted(shells, 'shell')}. The app can stop each.` : '';
  return (ended.length > 0 ? `Stopped ${ended.join(' and ')} in ${name}.` : `${name} was not working.`) + left + next;
}

export function createCommands(deps: CommandsDeps): Commands {
  const { approvals, audience, actions, estop, redactor, tunnel, cards, openButton, newSession } = deps;

  function help({ respond, incoming }: ChatContext): void {
    const requiresPairing = audience.requiresPairing();
    const listed = Object.entries(COMMANDS).filter(([name]) => !requiresPairing || UNPAIRED_COMMANDS.includes(name));
    const about = requiresPairing
      ? 'Device pairing is on, so this chat only tells you when the app has something for you.'
      : "I send you Claude's requests and answers. What you write goes to the session that you last wrote to, or to the one whose message you reply to. Photos, files and forwarded messages work too. A reply to a request denies it, with your note.";
    const body = paragraphs(about, lines(...listed.map(([name, text]) => `/${name} – ${text}`)));
    respond({ body, buttons: [openButton(incoming.chatId)].filter((row) => row.length > 0) });
  }

  function app({ respond, incoming }: ChatContext, screen?: Screen): void {
    if (!tunnel.url()) throw new Refusal('unavailable', NO_ADDRESS);
    respond({ body: rich('The app is here.'), buttons: [openButton(incoming.chatId, screen)] });
  }

  async function sendPatch(context: ChatContext, session: Session): Promise<void> {
    await context.lineUpFor(session);
    const patch = redactor.redact(await actions.patch(context.actor, session)).trimEnd();
    if (!patch) return context.respond(`${session.name} has changed nothing.`, session.id);
    const heading = rich(bold(session.name), ' · changes since it began');
    const shown = escapeHidden(patch.replaceAll('\r\n', '\n'));
    if (shown.length <= INLINE_PATCH_CHARS)
      return context.respond({ body: lines(heading, pre(shown, 'diff')) }, session.id);
    context.respond({ body: heading, file: { name: 'changes.diff', text: `${patch}\n` } }, session.id);
  }

  return {
    help,
    start: (context, rest) => (rest === 'app' || screenOf(rest) ? app(context, screenOf(rest)) : help(context)),
    app: (context) => app(context),
    new: newSession,

    async status(context) {
      const { chatId, messageId } = context.incoming;
      const elsewhere = audience.mayRead(chatId, outsideId('')) ? await actions.outside(context.actor) : [];
      const visible = redactor.redactValue(context.sessions());
      const live = visible.filter(({ status }) => status !== 'ended');
      const ended = visible.filter(({ status }) => status === 'ended').slice(0, ENDED_SHOWN);
      const pending = approvals.pending(context.actor).filter(({ sessionId }) => audience.mayRead(chatId, sessionId));
      const current = live.length > 1 ? live.find(({ id }) => id === context.lastAddressed()?.id) : undefined;
      const { engaged, unconfirmed } = estop.state();
      const outside = [...deps.outsideFor(chatId), ...redactor.redactValue(elsewhere)];
      const body = paragraphs(
        engaged && bold('🛑 The e-stop is engaged.'),
        unconfirmedText(unconfirmed),
        ...actions.machines(context.actor).values(),
        ...live.map(sessionLines),
        ...outside.map(({ name, status }) => rich('🖥 ', bold(name), ` · outside aipager · ${status}`)),
        current && `Your messages go to ${current.name}.`,
        live.length === 0 && `No session is running${outside.length > 0 ? ' under aipager' : ''}. Start one with /new.`,
        ended.length > 0 && `Ended: ${ended.map(({ name }) => name).join(', ')}`,
        pending.length > 0 && `Requests waiting: ${pending.length}`,
        !tunnel.url() && 'The app has no address at the moment.',
      );
      const parts = split(body);
      const switches = context.switches(current?.id);
      for (const part of parts) context.respond({ body: part, buttons: part === parts.at(-1) ? switches : [] });
      for (const card of pending) cards.repeat(card, chatId, messageId);
    },

    async stop(context, name) {
      const session = context.session('Stop which session?', name);
      if (!session) return;
      await context.lineUpFor(session);
      context.respond(stopReport(session, await actions.stop(context.actor, session.id)), session.id);
    },

    async diff(context, name) {
      const session = context.session('The changes of which session?', name);
      if (session) await sendPatch(context, session);
    },

    async estop({ actor, respond }) {
      const wasEngaged = estop.state().engaged;
      await estop.engage(actor);
      // A newly engaged e-stop is announced in every chat, so it needs no reply.
      if (wasEngaged) respond('The e-stop was already engaged, and stays so.');
    },
  };
}
