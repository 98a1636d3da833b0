import type { AgentDriver } from '../../claude/driver.ts';
import type { AgentEvent, Handler } from '../../claude/events.ts';
import { NOT_WOKEN } from '../../claude/notifications.ts';
import { isRunning } from '../../contract/task-states.ts';
import type { Estop } from '../../guards/estop.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import type { Notes } from '../messages/notes.ts';
import type { Records } from '../records.ts';
import type { Timeline } from '../timeline/timeline.ts';
import { turnKey } from '../turns/authors.ts';
import type { TaskRecord, TaskStore } from './store.ts';
import type { Tasks } from './tasks.ts';

/** The e-stop's hold on tasks. The hosts have killed their commands, and Claude Code reports each of those as a failure. */
export type Halting = {
  /**
   * Drops a task's notification or a scheduled prompt that would start a turn during the stop, and the news of a task
   * that the stop killed. Hands any other prompt to the handlers.
   */
  unlessHalted(handlers: Handler<'turn.started'>[]): Handler<'turn.started'>;
};

type HaltingDeps = Pick<Infrastructure, 'db' | 'bus'> & {
  estop: Pick<Estop, 'state'>;
  agent: AgentDriver;
  records: Records;
  timeline: Timeline;
  notes: Pick<Notes, 'add'>;
  store: TaskStore;
  tasks: Tasks;
};

export function createHalting({ db, bus, estop, agent, records, timeline, notes, store, tasks }: HaltingDeps): Halting {
  function markStopped(id: string, task: TaskRecord | undefined): void {
    if (!task || task.stoppedBy || task.state === 'done') return;
    const { by } = estop.state();
    const stoppedBy = by ? `${by}'s e-stop` : 'The e-stop';
    tasks.save(id, { ...task, state: isRunning(task) ? 'stopping' : 'stopped', stoppedBy, wasHalted: true });
  }

  bus.subscribe((event) => {
    if (event.type !== 'estop' || !event.estop.engaged) return;
    db.transaction(() => {
      for (const { id } of records.live()) for (const task of store.running(id)) markStopped(id, task);
    });
  });

  function dropNews(id: string, event: AgentEvent<'turn.started'>, taskId: string | undefined): void {
    tasks.noteNotification(id, event);
    const note = tasks.stopperOf(id, taskId)?.note;
    timeline.notice(id, 'info', note ?? 'A background task sent news during the e-stop. Claude was not woken.');
    if (note) notes.add(id, `${note} It did not finish or fail by itself. Do not start it again, unless they ask.`);
    else notes.add(id, `Task ${taskId} sent news during an emergency stop. Its output has it.`);
  }

  /** A schedule can fire every minute, so this is said once between two turns. */
  function dropScheduled(id: string): void {
    const key = `notice:unscheduled-${records.get(id).lastTurn?.id}`;
    if (timeline.find(id, key, 'notice')) return;
    const text = 'A scheduled prompt was dropped for the e-stop. Claude was not woken.';
    timeline.put(id, key, { type: 'notice', level: 'info', text });
    notes.add(id, 'Scheduled prompts that came during an emergency stop were dropped.');
  }

  return {
    unlessHalted: (handlers) => (id, event) => {
      const { origin, turnId, followsHalt = false, waitId = '' } = event;
      const { engaged } = estop.state();
      const news = origin.kind === 'task' ? origin : undefined;
      // The CLI kills commands before the daemon has seen the stop, and with no daemon at all.
      if ((engaged || followsHalt) && (news?.outcome === 'failed' || news?.outcome === 'stopped'))
        markStopped(id, store.find(id, news.taskId));
      // The news of a kill can come after the resume.
      const isUnwanted = news
        ? engaged || store.find(id, news.taskId)?.wasHalted
        : engaged && origin.kind === 'unknown';
      const isDropped = agent.isWaiting(id, waitId)
        ? isUnwanted && records.get(id).turn !== turnKey(turnId)
        : followsHalt;
      if (!isDropped) {
        for (const handler of handlers) handler(id, event);
        return;
      }
      if (news) dropNews(id, event, news.taskId);
      else dropScheduled(id);
      agent.answer(id, waitId, { decision: 'deny', reason: NOT_WOKEN });
    },
  };
}
