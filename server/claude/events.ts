import type { Form } from '../contract/approvals.ts';
import type { ToolCall } from '../contract/decision.ts';
import type { Task } from '../contract/tasks.ts';
import type { Notification } from './notifications.ts';
import type { UsageReport } from './status.ts';
import type { DialogName } from './terminal/known-dialogs.ts';

/** Who acts: the main turn or, with `agentId`, a subagent. A subagent's `turnId` is that of whichever turn is running. */
export type Acting = { turnId: string; agentId?: string };

export type PromptOrigin =
  | { kind: 'message'; messageId: string }
  | { kind: 'desk' }
  /** News of a background task. `callId` is the call that started it. */
  | ({ kind: 'task' } & Notification)
  /** Nobody is known to have typed it, as with a scheduled prompt. */
  | { kind: 'unknown' };

/** A call for which the agent waits until `waitId` is answered. */
type WaitingCall = Acting & { waitId: string; call: ToolCall; cwd: string; planning: boolean; agentType?: string };

/** A task that goes on after its call has returned. */
export type StartedTask = Pick<Task, 'id' | 'kind'> & { outputFile?: string };

/** Whether a person has pressed a key in a dialog since the call reached the gate. A driver that cannot tell leaves it out. */
type DialogKey = { wasKeyed?: boolean };

/** Why a prompt never reached the model: another hook refused it, or Esc put it back. */
type Unread = 'refused' | 'put_back';

type Events = {
  'conversation.started': { id: string; transcript: string; after?: 'clear' | 'compact' };
  'usage.reported': UsageReport;
  /** A prompt was submitted. One that comes during a turn has that turn's id, and joins it or starts the next. */
  'turn.started': Acting & {
    waitId?: string;
    prompt: string;
    origin: PromptOrigin;
    planning: boolean;
    /** No turn has begun since an e-stop. If the agent no longer waits, the prompt has been refused. */
    followsHalt?: boolean;
  };
  /** Pieces can come out of order, and after the call or the turn's end that follows them. */
  'reply.streamed': Acting & { replyId: string; index: number; text: string; final: boolean };
  /** Every tool call, before it runs. */
  'tool.requested': WaitingCall & { callId: string };
  /** The agent's own permission dialog. It does not say which `callId` it is about. */
  'dialog.opened': WaitingCall;
  /** The dialog that asks whether the folder is trusted. */
  'trust.requested': { waitId: string };
  /** Another dialog that comes before the first prompt. `items` can be allowed one by one. */
  'menu.opened': { waitId: string; name: Exclude<DialogName, 'trust'>; text: string; items: string[] };
  /** An MCP server asks for input. `form` is null for one that only the terminal can show. */
  'form.requested': Acting & { waitId: string; form: Form | null };
  /** By our answer, by a Yes or a No in the terminal, by the agent moving on, or because no daemon answered in time. */
  'wait.ended': { endedWaitId: string; how: 'replied' | 'desk_yes' | 'desk_no' | 'abandoned' | 'timeout' };
  'tool.finished': Acting &
    DialogKey & {
      waitId?: string;
      callId: string;
      call: ToolCall;
      outcome: 'done' | 'failed' | 'interrupted';
      /** What the model is shown. */
      output: string;
      /** Those that it returned, in base64. */
      images?: string[];
      /** Where the shell is now. */
      cwd?: string;
      /** In the tool's own shape. */
      result: unknown;
      startedAgentId?: string;
      startedTask?: StartedTask;
      stoppedTaskId?: string;
    };
  /** Lists every call of one model response. It is the only event that names a call which was refused, and can come late. */
  'tools.settled': Acting &
    DialogKey & {
      cwd: string;
      calls: { callId: string; call: ToolCall; output: string; readsAsRefusal: boolean }[];
    };
  'task.started': { agentId: string; agentType?: string };
  /** A subagent that is killed or stopped at the gate does not report its end. */
  'task.ended': { agentId: string; outcome: 'done' | 'failed'; report: string };
  /** The model has given its answer. One of the user's hooks may still send it back to work. */
  'turn.finished': Acting & { answer: string; planning: boolean; runningTasks?: Pick<Task, 'id' | 'kind' | 'title'>[] };
  /** `limit`: the account's quota or rate is used up. `login`: its login or key is refused. */
  'turn.failed': Acting & { error: string; cause?: 'limit' | 'login' };
  /** `inBox`: the desk's prompt has been left in the input box, as a draft. */
  'turn.interrupted': {
    unread?: { message: string; why: Unread };
    unreadAtDesk?: { prompt: string; why: Unread; inBox: boolean };
  };
  /** The desk has submitted a `!` line. The transcript has it only once it has ended, and never if it is stopped. */
  'shell.typed': { text: string };
  /** The agent's own record of the conversation has lines that have not been read. */
  'transcript.grew': unknown;
  /** `later`: nothing was typed, because the agent was not ready after all. */
  'message.typed': { messageId: string; result: 'delivered' | 'later' | 'failed'; reason?: string };
  /** The driver's `state` has changed. */
  'state.changed': unknown;
  /** All that happened while no daemon was connected has been reported. */
  'agent.connected': unknown;
  /** `exit` is null when it vanished: it was killed, or the machine restarted. `isLate`: at some unknown time. */
  'agent.exited': { exit: { code: number; signal: number; asked: boolean; screen: string } | null; isLate: boolean };
  /** A report that this version cannot read. */
  'event.unreadable': { waitId?: string; problem: string };
};

export type AgentEventType = keyof Events;

/** All that the core learns of an agent, in the product's own words. */
export type AgentEvent<Type extends AgentEventType = AgentEventType> = { [T in Type]: { type: T } & Events[T] }[Type];

export type Handler<Type extends AgentEventType> = (sessionId: string, event: AgentEvent<Type>) => void;

/** `seq` numbers the events of one launch that are sent again until this has returned. */
export type Dispatch = (sessionId: string, event: AgentEvent, seq?: number) => void;

export const waitIdOf = (event: AgentEvent): string | undefined => ('waitId' in event ? event.waitId : undefined);
