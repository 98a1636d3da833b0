import type { AgentEvent } from '../claude/events.ts';
import { LOCAL_OWNER } from '../contract/rights.ts';
import type { OutsideSource } from '../host/outside/driver.ts';
import type { Running, RunningClaude } from '../host/outside/running.ts';
import type { NotifyChat } from '../sessions/chat-notices.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { nameOf } from './name.ts';

/** Tells the owners' chats how the turns of sessions outside ended. */
export type FinalAnswers = {
  /** One of the user's Stop hooks may still send Claude back, so the answer waits until Claude has come to rest. */
  note(source: OutsideSource, claude: RunningClaude, event: AgentEvent<'turn.finished'>): void;
  /** Claude works on: the answer of that turn was turned down, and that of an earlier one stands. */
  noteWork(source: OutsideSource, turnId: string): void;
  sendFailure(source: OutsideSource, claude: RunningClaude, event: AgentEvent<'turn.failed'>): void;
  stop(): void;
};

type FinalAnswersDeps = Pick<Infrastructure, 'log'> & { running: Pick<Running, 'again'>; notifyChat: NotifyChat };
type Held = { claude: RunningClaude; event: AgentEvent<'turn.finished'>; timer: NodeJS.Timeout };

const LOOK_MS = 300;

export function createFinalAnswers({ log, running, notifyChat }: FinalAnswersDeps): FinalAnswers {
  const held = new Map<string, Held>();
  const about = (sessionId: string, claude: RunningClaude, turnId: string) => ({
    ...{ sessionId, key: `${sessionId} ${turnId} ${Date.now()}` },
    ...{ sessionName: nameOf(claude), authors: [LOCAL_OWNER] },
  });

  function release(sessionId: string, unlessTurn?: string): void {
    const answer = held.get(sessionId);
    if (!answer) return;
    held.delete(sessionId);
    clearInterval(answer.timer);
    const { turnId, answer: text } = answer.event;
    try {
      if (turnId !== unlessTurn && text.trim())
        notifyChat({ type: 'answer', ...about(sessionId, answer.claude, turnId), turnId, text });
    } catch (error) {
      log.error({ err: error }, 'could not pass on the answer of a session outside');
    }
  }

  return {
    note({ sessionId }, claude, event) {
      release(sessionId, event.turnId);
      // A subagent in the background keeps the status at `working` after the turn's end.
      const hasSubagents = event.runningTasks?.some(({ kind }) => kind !== 'shell');
      const look = (): unknown => (hasSubagents || running.again(claude)?.status !== 'working') && release(sessionId);
      held.set(sessionId, { claude, event, timer: setInterval(look, LOOK_MS).unref() });
    },
    noteWork: ({ sessionId }, turnId) => release(sessionId, turnId),
    sendFailure: ({ sessionId }, claude, { turnId, error }) =>
      notifyChat({ type: 'trouble', ...about(sessionId, claude, turnId), text: 'The turn failed.', detail: error }),
    stop() {
      for (const sessionId of held.keys()) release(sessionId);
    },
  };
}
