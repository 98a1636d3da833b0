import type { Handler } from '../../claude/events.ts';
import type { Notification } from '../../claude/notifications.ts';
import { taskTitle } from '../../claude/tools.ts';
import { openOutput, readAndClose } from '../../config/read-bytes.ts';
import { LIMITS } from '../../contract/limits.ts';
import { isRunning } from '../../contract/task-states.ts';
import type { Task, TaskCounts } from '../../contract/tasks.ts';
import type { EntryOf } from '../../contract/timeline.ts';
import type { Redactor } from '../../guards/redactor.ts';
import type { Calls } from '../timeline/calls.ts';
import { clipMiddle, clipStart, oneLine } from '../timeline/preview.ts';
import { type Authors, agentKey } from '../turns/authors.ts';
import type { Snapshots } from '../turns/snapshots.ts';
import type { TaskRecord, TaskStore } from './store.ts';

/** Follows the subagents and shells that run beside the main turn, and keeps the lines of their calls in step. */
export type Tasks = {
  startSubagent: Handler<'task.started'>;
  /** A subagent that makes a call is running, whatever was heard of it before. */
  noteCall: Handler<'tool.requested'>;
  /** For a call that starts a task or stops one. */
  noteResult: Handler<'tool.finished'>;
  endSubagent: Handler<'task.ended'>;
  noteNotification: Handler<'turn.started'>;
  /** `at` is when Claude Code wrote it. */
  recordNews(id: string, news: Notification, at: number): void;
  /** Claude Code lists what still runs at the end of each turn. */
  compareWithList: Handler<'turn.finished'>;
  endAll: Handler<'agent.exited'>;
  save(id: string, task: TaskRecord): void;
  /** For a task that a person has stopped: their name, and a sentence that says so. */
  stopperOf(id: string, taskId: string | undefined): { name: string; note: string } | undefined;
  counts(id: string): TaskCounts;
};

type TasksDeps = {
  redactor: Redactor;
  store: TaskStore;
  calls: Calls;
  authors: Authors;
  snapshots: Pick<Snapshots, 'recount'>;
  onChange(id: string): void;
};

const CALL_STATES: Record<Task['state'], EntryOf<'tool'>['state']> = {
  running: 'running',
  stopping: 'running',
  done: 'done',
  failed: 'failed',
  stopped: 'interrupted',
  unknown: 'unknown',
};

/** Enough for the redactor to see a credential whole that is cut by the preview. */
const OUTPUT_BYTES = 4 * LIMITS.previewChars;

export const outputEnd = ({ outputFile, output }: TaskRecord, redactor: Redactor, chars: number): string =>
  (outputFile && clipStart(String(readAndClose(openOutput(outputFile), -OUTPUT_BYTES)), redactor.redact, chars)) ||
  output;

export function createTasks({ redactor, store, calls, authors, snapshots, onChange }: TasksDeps): Tasks {
  const started = (): Pick<TaskRecord, 'state' | 'output' | 'startedAt'> => ({
    state: 'running',
    output: '',
    startedAt: Date.now(),
  });

  function save(id: string, task: TaskRecord): void {
    store.save(id, task);
    const output = isRunning(task) ? undefined : task.output;
    if (task.toolUseId && task.isBackground)
      calls.follow(id, task.toolUseId, { taskId: task.id, state: CALL_STATES[task.state], output });
    onChange(id);
  }

  /** A task that was told to stop has stopped, however Claude Code words its end. */
  function end(id: string, task: TaskRecord | undefined, outcome: Task['state'], text?: string): void {
    if (!task) return;
    const output =
      text === undefined ? outputEnd(task, redactor, LIMITS.previewChars) : clipMiddle(text, redactor.redact);
    const state = task.stoppedBy ? 'stopped' : outcome;
    calls.interrupt(id, agentKey(task.id));
    save(id, { ...task, state, output, outputFile: undefined });
    snapshots.recount(id);
  }

  /** Esc can cancel the hook that tells of a shell's start. Its news is then the first to name its call. */
  function taskOfNews(id: string, { taskId, callId = '' }: Notification): TaskRecord | undefined {
    const known = store.find(id, taskId);
    const call = known?.toolUseId ? undefined : calls.entry(id, callId);
    const { command } = call?.input ?? {};
    const isUntold = call && !call.taskId && (call.state === 'interrupted' || call.state === 'done');
    if (!taskId || !isUntold || typeof command !== 'string') return known;
    return { id: taskId, kind: 'shell', title: command, ...started(), ...known, toolUseId: callId, isBackground: true };
  }

  function recordNews(id: string, news: Notification, at: number): void {
    const { outcome, summary, report, outputFile } = news;
    const task = taskOfNews(id, news);
    // A subagent can be sent back to work after the news of its last end.
    if (!task || !outcome || task.state === 'stopped' || (task.kind === 'subagent' && at < task.startedAt)) return;
    end(
      id,
      task.kind === 'shell' && outputFile?.endsWith(`/${task.id}.output`) ? { outputFile, ...task } : task,
      outcome,
      task.kind === 'shell' ? undefined : (report ?? (outcome === 'failed' && !task.stoppedBy ? summary : '')),
    );
  }

  return {
    save,
    recordNews,
    startSubagent(id, { agentId, agentType }) {
      const known = store.find(id, agentId);
      if (known && isRunning(known)) return;
      const { parent: toolUseId } = authors.of(id, agentKey(agentId));
      // A workflow's subagents have no call of their own, and stop with it.
      const workflow = toolUseId || known ? undefined : store.running(id).findLast(({ kind }) => kind === 'workflow');
      const origin = { toolUseId, parentId: workflow?.id, title: agentType || 'Subagent' };
      const stopping = workflow?.stoppedBy ? ({ state: 'stopping', stoppedBy: workflow.stoppedBy } as const) : {};
      const unstopped = { stoppedBy: undefined, wasHalted: undefined };
      save(id, { id: agentId, kind: 'subagent', ...origin, ...known, ...started(), ...unstopped, ...stopping });
    },
    noteCall(id, { agentId, callId }) {
      const task = store.find(id, agentId);
      const call = calls.entry(id, callId);
      if (task && !task.stoppedBy && !isRunning(task)) save(id, { ...task, ...started() });
      const running = task && store.find(id, agentId);
      if (running && call) store.save(id, { ...running, output: `${call.tool} ${call.summary}`.trim() });
    },
    noteResult(id, { callId, call, agentId, startedTask, startedAgentId, stoppedTaskId, output, result }) {
      end(id, store.find(id, stoppedTaskId), 'stopped');
      const named = { toolUseId: callId, parentId: agentId, title: taskTitle(call, result) };
      const waitedFor = !startedTask && store.find(id, startedAgentId);
      if (waitedFor) end(id, { ...waitedFor, ...named }, 'done', output);
      if (startedTask)
        save(id, { ...started(), ...store.find(id, startedTask.id), ...startedTask, ...named, isBackground: true });
    },
    endSubagent(id, { agentId, outcome, report }) {
      calls.interrupt(id, agentKey(agentId));
      end(id, store.find(id, agentId), outcome, report);
    },
    noteNotification: (id, { origin }) => {
      const task = origin.kind === 'task' && taskOfNews(id, origin);
      if (task && (isRunning(task) || task.state === 'unknown')) recordNews(id, origin, Date.now());
    },
    compareWithList(id, { runningTasks }) {
      if (!runningTasks) return;
      for (const task of runningTasks) if (!store.find(id, task.id)) save(id, { ...task, ...started() });
      // The list leaves out a workflow's own subagents.
      const isListed = ({ id: taskId, kind, parentId, isBackground }: TaskRecord): boolean =>
        runningTasks.some(
          (listed) => listed.id === taskId || (kind === 'subagent' && !isBackground && listed.id === parentId),
        );
      for (const task of store.running(id))
        if (!isListed(task)) end(id, task, 'unknown', task.kind === 'shell' ? undefined : '');
    },
    endAll(id) {
      for (const task of store.running(id)) end(id, task, 'stopped', task.kind === 'shell' ? undefined : '');
    },
    stopperOf(id, taskId) {
      const { stoppedBy: name, title = '' } = store.find(id, taskId) ?? {};
      return name === undefined ? undefined : { name, note: `${name} stopped "${oneLine(title, redactor.redact)}".` };
    },
    counts(id) {
      const running = store.running(id);
      const shells = running.filter(({ kind }) => kind === 'shell').length;
      return { subagents: running.length - shells, shells };
    },
  };
}
