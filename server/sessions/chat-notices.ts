import type { Handler } from '../claude/events.ts';
import type { Person } from '../contract/rights.ts';
import type { Receipts } from '../guards/receipts.ts';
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

type TurnNoticesDeps = {
  receipts: Receipts;
  timeline: Timeline;
  authors: Authors;
  usage: Pick<Usage, 'holdReason'>;
  notifyChat: NotifyChat;
};

/** Tells a turn's authors how it ended. */
export function createTurnNotices({ receipts, timeline, authors, usage, notifyChat }: TurnNoticesDeps): TurnNotices {
  const about = (sessionId: string, turn: string): Pick<SessionNotice, 'key' | 'sessionId' | 'authors'> => ({
    key: `${sessionId} ${turn} ${timeline.rev()}`,
    sessionId,
    authors: authors.of(sessionId, turn).authors,
  });
  return {
    sendAnswer(id, turnId, answer) {
      // The warning goes first, where nothing in the answer can hide it.
      const warning = receipts.check(id, answer);
      const text = warning ? `⚠️ ${warning}\n\n${answer}` : answer;
      if (answer.trim()) notifyChat({ type: 'answer', ...about(id, turnKey(turnId)), turnId, text });
    },
    sendTrouble: (id, turnId, trouble) => notifyChat({ type: 'trouble', ...about(id, turnKey(turnId)), ...trouble }),
    // A wait for a usage limit has a notice of its own.
    sendFailure: (id, { turnId, error, cause }) =>
      usage.holdReason(id) ??
      notifyChat({
        type: 'trouble',
        ...about(id, turnKey(turnId)),
        text: cause === 'login' ? LOGIN_NEEDED : 'The turn failed.',
        detail: error,
      }),
  };
}
