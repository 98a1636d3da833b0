import type { Handler } from '../claude/events.ts';
import type { Person } from '../contract/rights.ts';
import type { Estop } from '../guards/estop.ts';
import type { Receipts } from '../guards/receipts.ts';
import type { Messages } from './messages/messages.ts';
import type { Records } from './records.ts';
import type { Timeline } from './timeline/timeline.ts';
import { LOGIN_NEEDED } from './trouble.ts';
import { type Authors, turnKey } from './turns/authors.ts';
import type { Usage } from './usage.ts';

/**
 * `key` names it, so that it is sent once. `sessionName` is for a session outside, which has no record. `files` is for an
 * answer from a linked machine: those that it names, by the id of the person who may see them.
 */
export type SessionNotice = {
  key: string;
  sessionId: string;
  sessionName?: string;
  authors: Person[];
  text: string;
} & (
  | { type: 'answer'; turnId: string; files?: Record<string, string[]> }
  /** An API error, a crash, a message that could not be delivered. */
  | { type: 'trouble'; detail?: string }
  /** A dialog that has no card. `detail` is its screen. */
  | { type: 'dialog'; detail?: string }
);

/** Puts a notice, or a request as it stands now, in the bot's outbox. It is stored in the caller's transaction. */
export type NotifyChat = (notice: SessionNotice | { type: 'request'; id: string }) => void;

export type TurnNotices = {
  sendAnswer(id: string, turnId: string, answer: string): void;
  sendTrouble(id: string, turnId: string, trouble: { text: string; detail: string }): void;
  sendFailure: Handler<'turn.failed'>;
};

type Content = { text: string } & ({ type: 'answer'; turnId: string } | { type: 'trouble'; detail: string });

type TurnNoticesDeps = {
  receipts: Receipts;
  estop: Pick<Estop, 'state'>;
  records: Records;
  messages: Pick<Messages, 'entry'>;
  timeline: Timeline;
  authors: Authors;
  usage: Pick<Usage, 'holdReason'>;
  notifyChat: NotifyChat;
};

/** Tells a turn's authors how it ended. */
export function createTurnNotices(deps: TurnNoticesDeps): TurnNotices {
  const { receipts, estop, records, messages, timeline, authors, usage, notifyChat } = deps;

  /** During the e-stop, a turn that no person asked for, such as a scheduled one, says nothing in the chat. */
  function isSilenced(id: string, turn: string): boolean {
    if (!estop.state().engaged) return false;
    const { promptId } = timeline.find(id, turn, 'turn') ?? records.get(id);
    return !(promptId && messages.entry(id, promptId)?.author);
  }

  function send(sessionId: string, turnId: string, content: Content): void {
    const turn = turnKey(turnId);
    if (isSilenced(sessionId, turn)) return;
    const key = `${sessionId} ${turn} ${timeline.rev()}`;
    notifyChat({ ...content, key, sessionId, authors: authors.of(sessionId, turn).authors });
  }

  return {
    sendAnswer(id, turnId, answer) {
      // The warning goes first, where nothing in the answer can hide it.
      const warning = receipts.check(id, answer);
      const text = warning ? `⚠️ ${warning}\n\n${answer}` : answer;
      if (answer.trim()) send(id, turnId, { type: 'answer', turnId, text });
    },
    sendTrouble: (id, turnId, trouble) => send(id, turnId, { type: 'trouble', ...trouble }),
    sendFailure(id, { turnId, error, cause }) {
      const text = cause === 'login' ? LOGIN_NEEDED : 'The turn failed.';
      // A wait for a usage limit has a notice of its own.
      if (!usage.holdReason(id)) send(id, turnId, { type: 'trouble', text, detail: error });
    },
  };
}
