import type { EstopState } from '../../contract/live.ts';
import { LOCAL_OWNER } from '../../contract/rights.ts';
import type { Files } from '../../files/files.ts';
import type { Redactor } from '../../guards/redactor.ts';
import type { SessionNotice } from '../../sessions/chat-notices.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { tapData } from '../actions.ts';
import { type Audience, isGroup } from '../audience.ts';
import type { OutsideFor } from '../outside-sessions.ts';
import type { Button, Message } from '../render/content.ts';
import type { OpenButton } from '../render/links.ts';
import { longText } from '../render/long-text.ts';
import { bold, clip, lines, pre, rich } from '../render/rich.ts';
import { type Outbox, PRIORITY } from './outbox.ts';

type NoticesDeps = Pick<Infrastructure, 'settings'> & {
  sessions: Pick<Sessions, 'peek'>;
  files: Pick<Files, 'namedIn'>;
  redactor: Redactor;
  audience: Audience;
  outbox: Outbox;
  openButton: OpenButton;
  outsideFor: OutsideFor;
};

const WITHOUT_CONTENT: Record<SessionNotice['type'], string> = {
  answer: 'A session has finished its turn. Read the answer in the app.',
  trouble: '⚠️ A session has run into trouble. See the app.',
  dialog: '⚠️ A session is waiting in its terminal. See the app.',
};

export const resumeButton = (sessionId: string): Button => ({
  text: 'Resume session',
  callback_data: tapData('resume', sessionId),
});

export const unconfirmedText = (machines: string[] = []): string | null =>
  machines.length > 0
    ? `⚠️ Not confirmed yet, and so perhaps still at work: ${machines.join(', ')}. One that is offline stops when it is back, and /estop tries each again.`
    : null;

const FILE_BUTTONS = 4;

/** Of a long path the end says most. */
const fileButton = (file: string, index: number): Button[] => [
  {
    text: `Send ${[...file].length > 40 ? `…${[...file].slice(-39).join('')}` : file}`,
    callback_data: tapData('file', index),
  },
];

export function createNotices(deps: NoticesDeps) {
  const { settings, sessions, files, redactor, audience, outbox, openButton } = deps;
  let problemSince: number | undefined;

  function offeredFiles(notice: SessionNotice, chatId: number): string[] {
    if (notice.type !== 'answer' || audience.requiresPairing()) return [];
    const reader = audience.actor(chatId) ?? LOCAL_OWNER;
    const named = notice.files?.[reader.id] ?? files.namedIn(notice.sessionId, notice.text, reader);
    return named.filter((file) => redactor.redact(file) === file).slice(0, FILE_BUTTONS);
  }

  function messagesOf(notice: SessionNotice): Message[] {
    if (audience.requiresPairing()) return [{ body: rich(WITHOUT_CONTENT[notice.type]) }];
    const session = sessions.peek(notice.sessionId);
    const name = bold(session?.name ?? notice.sessionName ?? 'A session');
    const text = redactor.redact(notice.text);
    if (notice.type === 'answer') return longText(name, text.trim() || 'Finished.', 'answer.md');
    const detail = notice.detail?.trim() && pre(clip(redactor.redact(notice.detail), 2500));
    const buttons = session?.ended ? [[resumeButton(session.id)]] : [];
    return [{ body: lines(rich('⚠️ ', name), clip(text, 1000), detail || null), buttons }];
  }

  /** A turn's final answer, trouble or a dialog: to its authors and to the groups linked to its project. */
  function postNotice(notice: SessionNotice): void {
    const { type, sessionId } = notice;
    const { notifications, miniapp } = settings.get();
    if (type === 'answer' && !notifications.answers) return;
    const messages = messagesOf(notice);
    const groups = audience.groups().filter((chatId) => audience.mayRead(chatId, sessionId));
    const turnEnd = notice.type === 'answer' ? { sessionId, turnId: notice.turnId, at: Date.now() } : undefined;
    // A sent button keeps its address, and a quick tunnel's would soon be dead.
    const isLasting = miniapp.url !== undefined || miniapp.tunnel === 'tailscale';

    for (const chatId of [...audience.authors(notice.authors, sessionId), ...groups]) {
      const isHeld = type === 'answer' && !isGroup(chatId) && audience.isLooking(chatId, sessionId);
      const heldUntil =
        isHeld && notifications.hold_seconds > 0 ? Date.now() + notifications.hold_seconds * 1000 : undefined;
      // A dialog is answered soon, and only in the app.
      const screen = { kind: type === 'dialog' ? 'terminal' : 'session', id: sessionId } as const;
      const open = isLasting || type === 'dialog' ? openButton(chatId, screen) : [];
      const offered = offeredFiles(notice, chatId);
      const atEnd = [...offered.map(fileButton), ...(open.length > 0 ? [open] : [])];
      for (const [index, message] of messages.entries()) {
        const buttons = [...(message.buttons ?? []), ...(index === messages.length - 1 ? atEnd : [])];
        outbox.add({
          chatId,
          key: `${type} ${notice.key} ${index}`,
          priority: PRIORITY.notice,
          readers: audience.readers(),
          sessionId,
          heldUntil,
          memo: { files: offered, turnEnd },
          content: { ...message, buttons, silent: index > 0 },
        });
      }
    }
  }

  function unreachedText(chatId: number): string | null {
    const names = deps.outsideFor(chatId).flatMap(({ name, hasHooks }) => (hasHooks ? [] : name));
    if (names.length === 0) return null;
    const which = audience.requiresPairing() ? 'a session' : clip(names.join(', '), 500);
    return `⚠️ It does not reach ${which}, started outside aipager. Stop that work at the desk.`;
  }

  /** Tells every chat, once for each time that the e-stop is engaged. The message is edited as machines confirm. */
  function postEstop({ engaged, by, at, problem, unconfirmed }: EstopState): void {
    if (!engaged) {
      problemSince = undefined;
      return;
    }
    const cause = !audience.requiresPairing() && (problem ?? (by ? `By ${by}.` : null));
    const body = lines(
      bold('🛑 E-stop engaged'),
      cause,
      'Running commands were ended, requests denied and messages held. An owner or admin resumes in the app, or with "aipager estop resume".',
      audience.requiresPairing() && unconfirmed?.length
        ? '⚠️ Some machines have not confirmed. See the app.'
        : unconfirmedText(unconfirmed),
    );
    // A stop that cannot be read has no time.
    problemSince ??= Date.now();
    const post = { key: `estop ${at ?? problemSince}`, priority: PRIORITY.request, readers: audience.readers() };
    for (const chatId of [...audience.members(), ...audience.groups()])
      outbox.show({ ...post, chatId, content: { body: lines(body, unreachedText(chatId)) } });
  }

  return { postNotice, postEstop };
}
