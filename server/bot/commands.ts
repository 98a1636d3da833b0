import { Refusal } from '../contract/errors.ts';
import type { Session } from '../contract/sessions.ts';
import { COMMANDS, type CommandName, UNPAIRED_COMMANDS } from './actions.ts';
import type { BotCore } from './core.ts';
import type { Exchange } from './exchange.ts';
import { openButton, type Screen, screenOf } from './links.ts';
import { newSession } from './new-session.ts';
import type { Requests } from './requests.ts';
import { bold, clip, lines, paragraphs, pre, type Rich, reveal, rich, split } from './rich.ts';

export type Commands = Record<CommandName, (exchange: Exchange, rest: string) => void | Promise<void>>;

const STATUS_MARKS: Record<Session['status'], string> = {
  starting: '⏳',
  idle: '💤',
  working: '⚙️',
  waiting: '🔔',
  ended: '⏹',
};
const ENDED_SHOWN = 5;
const INLINE_PATCH_CHARS = 3000;

function sessionLines({ name, status, branch, added, removed, activity, queued, hold }: Session): Rich {
  const facts = [status, branch, added + removed > 0 && `+${added} −${removed}`, queued > 0 && `${queued} queued`];
  const doing = hold ?? activity;
  return lines(
    rich(`${STATUS_MARKS[status]} `, bold(name), ` · ${facts.filter(Boolean).join(' · ')}`),
    doing ? clip(doing, 160) : null,
  );
}

export function createCommands(core: BotCore, requests: Requests): Commands {
  const { approvals, audience, changes, guards, redactor, sessions, tunnel } = core;

  function help({ respond, incoming }: Exchange): void {
    const isSealed = audience.isSealed();
    const listed = Object.entries(COMMANDS).filter(([name]) => !isSealed || UNPAIRED_COMMANDS.includes(name));
    const about = isSealed
      ? 'Device pairing is on, so this chat only tells you when the app has something for you.'
      : "I send you Claude's requests and answers. Reply to a message to prompt its session; photos and files work too.";
    const body = paragraphs(about, lines(...listed.map(([name, text]) => `/${name} – ${text}`)));
    respond({ body, buttons: [openButton(core, incoming.chatId)].filter((row) => row.length > 0) });
  }

  function app({ respond, incoming }: Exchange, screen?: Screen): void {
    if (!tunnel.url())
      throw new Refusal(
        'unavailable',
        'The app has no address at the moment; "aipager miniapp status" on the machine says why. /help lists what works here meanwhile.',
      );
    respond({ body: rich('The app is here.'), buttons: [openButton(core, incoming.chatId, screen)] });
  }

  return {
    help,
    start: (exchange, rest) => (rest === 'app' || screenOf(rest) ? app(exchange, screenOf(rest)) : help(exchange)),
    app: (exchange) => app(exchange),
    new: (exchange, rest) => newSession(core, exchange, rest),

    status(exchange) {
      const { chatId, messageId } = exchange.incoming;
      const visible = redactor.redactValue(exchange.sessions());
      const live = visible.filter(({ status }) => status !== 'ended');
      const ended = visible.filter(({ status }) => status === 'ended').slice(0, ENDED_SHOWN);
      const pending = approvals.pending(exchange.actor).filter(({ sessionId }) => audience.mayRead(chatId, sessionId));
      const body = paragraphs(
        guards.estop.state().engaged && bold('🛑 The e-stop is engaged.'),
        ...live.map(sessionLines),
        live.length === 0 && 'No session is running. Start one with /new.',
        ended.length > 0 && `Ended: ${ended.map(({ name }) => name).join(', ')}`,
        pending.length > 0 && `Requests waiting: ${pending.length}`,
        !tunnel.url() && 'The app has no address at the moment.',
      );
      for (const part of split(body)) exchange.respond({ body: part });
      for (const card of pending) requests.repeat(card, chatId, messageId);
    },

    async stop(exchange, name) {
      const session = exchange.session('Stop which session?', name);
      if (!session) return;
      await sessions.stop(exchange.actor, session.id);
      const wasBusy = session.status === 'working' || session.status === 'waiting';
      exchange.respond(
        wasBusy ? `Stopped the turn in ${session.name}.` : `${session.name} was not working.`,
        session.id,
      );
    },

    async diff(exchange, name) {
      const session = exchange.session('The changes of which session?', name);
      if (!session) return;
      const patch = redactor.redact(await changes.patch(exchange.actor, session)).trimEnd();
      if (!patch) return exchange.respond(`${session.name} has changed nothing.`, session.id);
      const heading = rich(bold(session.name), ' · changes since it began');
      const shown = reveal(patch.replaceAll('\r\n', '\n'));
      if (shown.length <= INLINE_PATCH_CHARS)
        return exchange.respond({ body: lines(heading, pre(shown, 'diff')) }, session.id);
      exchange.respond({ body: heading, file: { name: 'changes.diff', text: `${patch}\n` } }, session.id);
    },

    async estop({ actor, respond }) {
      const wasEngaged = guards.estop.state().engaged;
      await guards.estop.engage(actor);
      // Otherwise every chat gets the notice.
      if (wasEngaged) respond('The e-stop was already engaged, and stays so.');
    },
  };
}
