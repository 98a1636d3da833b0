import * as z from 'zod';
import { isRunning } from '../../contract/task-states.ts';
import { Task } from '../../contract/tasks.ts';
import type { Database } from '../../store/database.ts';
import { bodyRow } from '../../store/json.ts';

export const TaskRecord = Task.omit({ ports: true }).extend({
  /** The subagent that started it. */
  parentId: z.string().optional(),
  outputFile: z.string().optional(),
  /** Its call has returned, so that the call's line follows the task. */
  isBackground: z.boolean().optional(),
  /** `stoppedBy` names an e-stop. */
  wasHalted: z.boolean().optional(),
});
export type TaskRecord = z.infer<typeof TaskRecord>;

export type TaskStore = {
  find(sessionId: string, id: string | undefined): TaskRecord | undefined;
  save(sessionId: string, task: TaskRecord): void;
  /** Oldest first. */
  running(sessionId: string): TaskRecord[];
  /** Newest first. */
  ended(sessionId: string, limit: number): TaskRecord[];
};

const Row = bodyRow(TaskRecord);
const SELECT = 'SELECT body FROM tasks WHERE session_id = ?';

export function createTaskStore(db: Database): TaskStore {
  return {
    find: (sessionId, id = '') => db.get(Row, `${SELECT} AND id = ?`, sessionId, id),
    save(sessionId, task) {
      const row = [sessionId, task.id, Number(isRunning(task)), task.startedAt, JSON.stringify(task)];
      db.run('INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?, ?)', ...row);
    },
    running: (sessionId) => db.all(Row, `${SELECT} AND running ORDER BY at`, sessionId),
    ended: (sessionId, limit) => db.all(Row, `${SELECT} AND NOT running ORDER BY at DESC LIMIT ?`, sessionId, limit),
  };
}
