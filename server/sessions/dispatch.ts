import type { AgentDriver } from '../claude/driver.ts';
import { type AgentEvent, type AgentEventType, type Dispatch, type Handler, waitIdOf } from '../claude/events.ts';
import { type Database, isStorageError } from '../store/database.ts';
import type { TurnNotices } from './chat-notices.ts';
import type { CheckoutTracker } from './checkouts.ts';
import type { ConversationTracker } from './conversation.ts';
import type { ReportFailure } from './failures.ts';
import type { Lifecycle } from './lifecycle/lifecycle.ts';
import type { LocalCommands } from './messages/local-commands.ts';
import type { Notes } from './messages/notes.ts';
import type { Queue } from './messages/queue.ts';
import type { Records } from './records.ts';
import type { SandboxedCommands } from './sandboxed-commands.ts';
import type { SessionViews } from './session-views.ts';
import type { Halting } from './tasks/halting.ts';
import type { Stopping } from './tasks/stopping.ts';
import type { Tasks } from './tasks/tasks.ts';
import type { Reconcile } from './timeline/reconcile.ts';
import type { Replies } from './timeline/replies.ts';
import type { Results } from './timeline/results.ts';
import type { Troubles } from './trouble.ts';
import type { Prompts } from './turns/prompts.ts';
import type { Subagents } from './turns/subagents.ts';
import type { Turns } from './turns/turns.ts';
import type { WritePeriods } from './turns/write-periods.ts';
import type { Usage } from './usage.ts';

/** In `approvals/gate.ts`. `recordUngated` is for calls that Claude Code refused by a Read deny of its own, before any hook. */
export type Gate = { judgeCall: Handler<'tool.requested'>; recordUngated: Handler<'tools.settled'> };
/** In `approvals/dialogs.ts`. */
export type Dialogs = {
  askAboutCall: Handler<'dialog.opened'>;
  askAboutTrust: Handler<'trust.requested'>;
  askAboutMenu: Handler<'menu.opened'>;
  askAboutForm: Handler<'form.requested'>;
};
/** In `approvals/outcomes.ts`. The screen can misreport an answer at the desk, so a call's result corrects it. */
export type Outcomes = {
  closeRequest: Handler<'wait.ended'>;
  closeAll: Handler<'agent.exited'>;
  correctToAllowed: Handler<'tool.finished'>;
  correctToDenied: Handler<'tools.settled'>;
  closeAsAnsweredByHook(id: string, callId: string, isAllowed: boolean): void;
};

type HandlerDeps = {
  conversation: ConversationTracker;
  lifecycle: Lifecycle;
  prompts: Prompts;
  turns: Turns;
  subagents: Subagents;
  replies: Replies;
  results: Results;
  commands: SandboxedCommands;
  queue: Queue;
  notices: TurnNotices;
  views: SessionViews;
  usage: Usage;
  tasks: Tasks;
  stopping: Stopping;
  halting: Halting;
  troubles: Troubles;
  reconcile: Reconcile;
  localCommands: LocalCommands;
  gate: Gate;
  dialogs: Dialogs;
  outcomes: Outcomes;
  periods: WritePeriods;
  notes: Notes;
  checkouts: CheckoutTracker;
};
export type HandlerTable = { [Type in AgentEventType]: Handler<Type>[] };

/** What happens on each event, in order. A handler may rely on what those before it have stored. */
export function handlerTable(deps: HandlerDeps): HandlerTable {
  const { conversation, lifecycle, prompts, turns, subagents, replies, results, queue, notices, views } = deps;
  const { commands, gate, dialogs, outcomes, tasks, stopping, troubles, reconcile, localCommands } = deps;
  const { periods, notes, checkouts } = deps;
  const usage = deps.usage.handlers;
  return {
    'trust.requested': [lifecycle.noteUntrusted, dialogs.askAboutTrust],
    'menu.opened': [lifecycle.noteTrusted, dialogs.askAboutMenu],
    'form.requested': [dialogs.askAboutForm],
    'conversation.started': [
      reconcile.finishLast,
      lifecycle.noteTrusted,
      conversation.recordStart,
      lifecycle.endSecondWriter,
      reconcile.begin,
      troubles.clearCrash,
      ...usage['conversation.started'],
    ],
    'usage.reported': [conversation.recordUsage, lifecycle.followMode, ...usage['usage.reported']],
    'transcript.grew': [reconcile.catchUp],

    'shell.typed': [localCommands.showShellLine],
    'message.typed': [queue.recordTyping],
    'turn.started': [
      deps.halting.unlessHalted([
        tasks.noteNotification,
        stopping.noteWaking,
        prompts.assignAuthors,
        turns.start,
        prompts.show,
        queue.confirmDelivery,
        notes.forget,
        conversation.recordMode,
        ...usage['turn.started'],
      ]),
    ],
    'reply.streamed': [turns.noteWords, replies.append],
    'turn.finished': [
      turns.ensureStarted,
      commands.sweep,
      replies.finish,
      turns.noteAnswer,
      periods.beginHooks,
      tasks.compareWithList,
      conversation.recordMode,
      ...usage['turn.finished'],
    ],
    'turn.failed': [
      turns.ensureStarted,
      replies.hideError,
      turns.fail,
      ...usage['turn.failed'],
      troubles.raiseForTurn,
      notices.sendFailure,
    ],
    'turn.interrupted': [turns.interrupt, queue.failUnread, ...usage['turn.interrupted']],

    'tool.requested': [
      turns.ensureStarted,
      conversation.recordMode,
      subagents.noteScheduling,
      periods.endHooks,
      checkouts.noteSubagent,
      commands.prepare,
      stopping.unlessStopped(gate.judgeCall),
      tasks.noteCall,
      results.holdOutput,
    ],
    'dialog.opened': [stopping.unlessStopped(dialogs.askAboutCall)],
    'wait.ended': [results.closeUnanswered, outcomes.closeRequest, ...usage['wait.ended']],
    // The agent is let go on last, so that a message for the running turn reaches the model with this result.
    'tool.finished': [
      results.record,
      commands.finish,
      checkouts.follow,
      subagents.bindToCall,
      outcomes.correctToAllowed,
      tasks.noteResult,
      queue.steer,
      results.release,
    ],
    'tools.settled': [
      turns.noteWords,
      periods.endHooks,
      results.closeWithoutResult,
      gate.recordUngated,
      results.addUngated,
      outcomes.correctToDenied,
    ],
    'task.started': [subagents.bindToOpenCalls, tasks.startSubagent],
    'task.ended': [periods.endHooks, tasks.endSubagent],

    'state.changed': [periods.noteDialogKey, reconcile.catchUpWithTurn, turns.settle, queue.advance, views.refresh],
    'agent.connected': [
      lifecycle.repeatEnd,
      notes.repeat,
      reconcile.catchUpWithTurn,
      turns.settle,
      queue.requeueUntyped,
      views.refresh,
    ],
    'agent.exited': [
      tasks.endAll,
      reconcile.readToEnd,
      turns.interrupt,
      replies.forget,
      results.interruptAll,
      lifecycle.recordExit,
      troubles.raiseForExit,
      queue.failUnsent,
      outcomes.closeAll,
      commands.sweep,
      ...usage['agent.exited'],
    ],
    'event.unreadable': [
      (_, { problem }) => {
        throw new Error(`Claude Code sent an event that cannot be read. ${problem}`);
      },
    ],
  };
}

type DispatchDeps = {
  db: Database;
  records: Records;
  agent: Pick<AgentDriver, 'isWaiting'>;
  handlers: HandlerTable;
  reportFailure: ReportFailure;
};

/**
 * Stores an event and all that follows from it in one transaction. A storage error is thrown, so that the event is sent
 * again. Any other error is reported and the event is passed over, so that it cannot hold up the session.
 */
export function createDispatch({ db, records, agent, handlers, reportFailure }: DispatchDeps): Dispatch {
  function handle<Type extends AgentEventType>(id: string, event: AgentEvent<Type>): void {
    for (const handler of handlers[event.type]) handler(id, event);
  }

  /** What these events end would stay open for good, so each of their handlers that can still work is run. */
  function closeWhatCanBeClosed<Type extends AgentEventType>(id: string, event: AgentEvent<Type>): void {
    if (event.type !== 'wait.ended' && event.type !== 'agent.exited') return;
    for (const handler of handlers[event.type]) {
      try {
        db.transaction(() => handler(id, event));
      } catch (error) {
        if (isStorageError(error)) throw error;
      }
    }
  }

  /** An event that still waits is handled again, since its answer may have been lost with the last connection. */
  function isHandled(id: string, event: AgentEvent, seq?: number): boolean {
    if (event.type === 'agent.exited' && records.get(id).ended) return true;
    return seq !== undefined && seq <= records.lastSeq(id) && !agent.isWaiting(id, waitIdOf(event) ?? '');
  }

  return (id, event, seq) => {
    if (isHandled(id, event, seq)) return;
    const store = (work: () => void): void =>
      db.transaction(() => {
        if (seq !== undefined) records.noteSeq(id, seq);
        work();
      });
    try {
      store(() => handle(id, event));
    } catch (error) {
      if (isStorageError(error)) throw error;
      store(() => {
        closeWhatCanBeClosed(id, event);
        reportFailure(id, event, error);
      });
    }
  };
}
