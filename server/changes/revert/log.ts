import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Database } from '../../store/database.ts';
import { jsonColumn } from '../../store/json.ts';
import { Step } from '../snapshots/edits.ts';

/** A revert from before its details were kept has none. */
const Row = z
  .object({
    id: z.string(),
    steps: jsonColumn(z.array(Step)),
    undone: z.number(),
    at: z.number().nullable(),
    title: z.string().nullable(),
    undone_paths: jsonColumn(z.array(z.string())).nullable(),
  })
  .transform(({ id, steps, undone, at, title, undone_paths }) => {
    const undonePaths = new Set(undone_paths);
    return {
      id,
      steps,
      at,
      title: title ?? 'Revert',
      remaining: undone ? [] : steps.filter(({ path }) => !undonePaths.has(path)),
    };
  });
export type LoggedRevert = z.infer<typeof Row>;

export type RevertLog = ReturnType<typeof createRevertLog>;

/** What each revert did, and which of its files have been brought back. */
export function createRevertLog(db: Database) {
  const SELECT = 'SELECT * FROM reverts LEFT JOIN revert_details USING (id)';
  const saveDetails = ({ id, at, title }: Pick<LoggedRevert, 'id' | 'at' | 'title'>, undone: string[]): void =>
    void db.run('INSERT OR REPLACE INTO revert_details VALUES (?, ?, ?, ?)', id, at, title, JSON.stringify(undone));
  return {
    add(sessionId: string, title: string, steps: Step[]): string {
      const id = randomUUID();
      db.transaction(() => {
        db.run('INSERT INTO reverts (id, session_id, steps) VALUES (?, ?, ?)', id, sessionId, JSON.stringify(steps));
        saveDetails({ id, at: Date.now(), title }, []);
      });
      return id;
    },
    /** Newest first. */
    of: (sessionId: string): LoggedRevert[] =>
      db.all(Row, `${SELECT} WHERE session_id = ? ORDER BY reverts.rowid DESC`, sessionId),
    markUndone(revert: LoggedRevert, paths: string[]): void {
      const left = new Set(revert.remaining.map(({ path }) => path));
      for (const path of paths) left.delete(path);
      saveDetails(
        revert,
        revert.steps.flatMap(({ path }) => (left.has(path) ? [] : path)),
      );
      if (left.size === 0) db.run('UPDATE reverts SET undone = 1 WHERE id = ?', revert.id);
    },
    drop(folder: string, isDropped: (file: string) => boolean): void {
      for (const { id, steps } of db.all(Row, `${SELECT} JOIN baselines USING (session_id) WHERE folder = ?`, folder)) {
        const kept = steps.filter(({ path }) => !isDropped(path));
        if (kept.length < steps.length) db.run('UPDATE reverts SET steps = ? WHERE id = ?', JSON.stringify(kept), id);
      }
    },
  };
}
