import type { AgentDriver, RunningCommand } from '../../claude/driver.ts';
import type { AgentEvent, Handler } from '../../claude/events.ts';
import type { Decision } from '../../contract/decision.ts';
import { orNull, Refusal } from '../../contract/errors.ts';
import type { Actor } from '../../contract/rights.ts';
import { isRunning } from '../../contract/task-states.ts';
import type { TaskCounts } from '../../contract/tasks.ts';
import type { Audit } from '../../guards/audit/audit.ts';
import type { Database } from '../../store/database.ts';
import { transactionalMap } from '../../store/transactional-map.ts';
import type { LocalCommands } from '../messages/local-commands.ts';
import type { Records } from '../records.ts';
import type { Calls } from '../timeline/calls.ts';
import { type Authors, agentKey, authorshipKey, turnKey } from '../turns/authors.ts';
import type { TaskRecord, TaskStore } from './store.ts';
import type { Tasks } from './tasks.ts';

type WaitingCall = AgentEvent<'tool.requested' | 'dialog.opened'>;

/** What a Stop has ended, and the shells that it has left running. `continuation` is work that waited for a usage limit. */
export type Stopped = TaskCounts & { turn: boolean; continuation: boolean };

/**
 * Stops turns and tasks. Esc leaves a subagent running, and the terminal's list of tasks is no safe place for keys.
 * So a task's commands are killed, and the gate ends a subagent at its next call.
 */
export type Stopping = {
  stop(actor: Actor, id: string): Stopped;
  /** As `stop`, with no check of rights. `name` says who or what stops it. */
  stopWork(id: string, name: string): void;
  stopTask(actor: Actor, id: string, taskId: string): void;
  /** The end of a stopped task wakes Claude. It is told who stopped it, and may answer but not act. */
  noteWaking: Handler<'turn.started'>;
  /** Denies a call of what has been stopped, and hands any other to the handler. */
  unlessStopped<Event extends WaitingCall>(
    handler: (id: string, event: Event) => void,
  ): (id: string, event: Event) => void;
};

type StoppingDeps = {
  db: Database;
  audit: Audit;
  agent: AgentDriver;
  records: Records;
  authors: Authors;
  calls: Calls;
  store: TaskStore;
  tasks: Tasks;
  localCommands: Pick<LocalCommands, 'noteStopped'>;
  /** Says whether there was such work. */
  dropWaitingWork(actor: Actor, id: string): boolean;
};

const KILL_MS = 250;
const KILL_TRIES = 20;

export function createStopping(deps: StoppingDeps): Stopping {
  const { db, audit, agent, records, authors, calls, store, tasks } = deps;
  /** The running turn, while nothing but the end of a stopped task has prompted it. */
  const woken = transactionalMap<{ turn: string; name: string }>(db);
  /** The notification that began the running turn. Claude Code submits it again if Stop comes during its hooks. */
  const news = transactionalMap<{ turn: string; prompt: string; stoppedBy?: string }>(db);
  /** The waits of each session's subagents. */
  const waits = transactionalMap<{ agentId: string; waitId: string }[]>(db);

  const reasonFor = (name: string): string => `${name} has stopped this work. Do nothing more until they write again.`;

  const subagentsOf = (id: string): TaskRecord[] => store.running(id).filter(({ kind }) => kind !== 'shell');

  const openCommands = (id: string, by: string | null): RunningCommand[] =>
    calls.open(id).flatMap((call) => {
      const command = call.by === by && calls.entry(id, call.id)?.input.command;
      return typeof command === 'string' ? [{ command }] : [];
    });

  const commandsOf = (id: string, { id: taskId, kind, title }: TaskRecord): RunningCommand[] =>
    kind === 'shell' ? [{ command: title, taskId }] : openCommands(id, agentKey(taskId));

  /** A foreground command is known only by its text, so one that other work also runs is left to end by itself. */
  function commandsToKill(id: string): RunningCommand[] {
    const running = store.running(id);
    const commandsIn = (state: TaskRecord['state']): RunningCommand[] =>
      running.filter((task) => task.state === state).flatMap((task) => commandsOf(id, task));
    const spared = [...commandsIn('running'), ...openCommands(id, records.get(id).turn)].map(({ command }) => command);
    return commandsIn('stopping').filter(
      ({ command, taskId }) => (taskId && process.platform === 'linux') || !spared.includes(command),
    );
  }

  /** A command that has just passed the gate has no process yet, so this is repeated for a while. */
  function killCommands(id: string, tries: number): void {
    agent.killCommands(id, commandsToKill(id));
    if (tries > 1 && store.running(id).some(({ state }) => state === 'stopping'))
      setTimeout(() => orNull(() => killCommands(id, tries - 1)), KILL_MS).unref();
  }

  function stopAll(id: string, chosen: TaskRecord[], name: string, actor: Actor | null): void {
    const family = new Set(chosen.map((task) => task.id));
    const running = store.running(id);
    for (const member of family) for (const task of running) if (task.parentId === member) family.add(task.id);
    db.transaction(() => {
      for (const task of running.filter((one) => family.has(one.id))) {
        tasks.save(id, { ...task, state: 'stopping', stoppedBy: task.stoppedBy ?? name });
        audit.record({ actor, action: 'task.stopped', sessionId: id, detail: { kind: task.kind, title: task.title } });
      }
      for (const { agentId, waitId } of waits.get(id) ?? [])
        if (family.has(agentId))
          agent.answer(id, waitId, { decision: 'deny', reason: reasonFor(name), endsTurn: true });
    });
    killCommands(id, KILL_TRIES);
  }

  function interrupt(id: string, name: string): void {
    const opening = news.get(id);
    if (opening && opening.turn === records.get(id).turn) news.set(id, { ...opening, stoppedBy: name });
    agent.interrupt(id);
  }

  function requireConnected(actor: Actor, id: string): void {
    authors.requireWriter(id, actor);
    if (!agent.state(id))
      throw new Refusal('unavailable', 'The session is not connected, so it was not stopped. Try again.');
  }

  function stopperOf(id: string, event: WaitingCall): string | undefined {
    if (event.agentId) return tasks.stopperOf(id, event.agentId)?.name;
    return woken.get(id)?.turn === turnKey(event.turnId) ? woken.get(id)?.name : undefined;
  }

  return {
    stop(actor, id) {
      requireConnected(actor, id);
      const turn = records.get(id).turn !== null || agent.state(id)?.phase === 'busy';
      const subagents = subagentsOf(id);
      const continuation = !turn && deps.dropWaitingWork(actor, id);
      if (turn && !records.get(id).turn) deps.localCommands.noteStopped(id, actor.name);
      interrupt(id, actor.name);
      stopAll(id, subagents, actor.name, actor);
      return {
        turn,
        continuation,
        subagents: subagents.length,
        shells: store.running(id).filter(({ state }) => state === 'running').length,
      };
    },
    stopWork(id, name) {
      interrupt(id, name);
      stopAll(id, subagentsOf(id), name, null);
    },
    stopTask(actor, id, taskId) {
      authors.requireWriter(id, actor);
      const task = store.find(id, taskId);
      if (!task) throw new Refusal('not_found', 'There is no such task.');
      if (isRunning(task)) stopAll(id, [task], actor.name, actor);
    },
    noteWaking(id, { turnId, prompt, origin, waitId = '' }) {
      const stopper = origin.kind === 'task' ? tasks.stopperOf(id, origin.taskId) : undefined;
      const turn = turnKey(turnId);
      const isAlone = records.get(id).turn !== turn || woken.get(id)?.turn === turn;
      const isNews = origin.kind === 'task' && isAlone;
      const stoppedBy = isNews && news.get(id)?.prompt === prompt ? news.get(id)?.stoppedBy : undefined;
      news.set(id, isNews ? { turn, prompt, stoppedBy } : undefined);
      const name = stopper?.name ?? stoppedBy;
      woken.set(id, name && isAlone ? { turn, name } : undefined);
      const context = stopper
        ? `${stopper.note} It did not finish or fail by itself. Do not start it again or do its work, unless they ask.`
        : stoppedBy && reasonFor(stoppedBy);
      agent.answer(id, waitId, { decision: 'none', context });
    },
    unlessStopped: (handler) => (id, event) => {
      const call: WaitingCall = event;
      const { agentId, waitId } = call;
      const name = stopperOf(id, call);
      if (name === undefined) {
        const open = (waits.get(id) ?? []).filter((wait) => agent.isWaiting(id, wait.waitId));
        if (agentId) waits.set(id, [...open, { agentId, waitId }]);
        return handler(id, event);
      }
      const decision: Decision = {
        verdict: 'deny',
        layer: 'stopped',
        reason: `${name} had stopped this work.`,
        risk: 'low',
        rules: 'none',
      };
      if (call.type === 'tool.requested')
        calls.add(id, { ...call.call, id: call.callId, by: authorshipKey(call), wait: waitId }, decision);
      agent.answer(id, waitId, { decision: 'deny', reason: reasonFor(name), endsTurn: true });
    },
  };
}
