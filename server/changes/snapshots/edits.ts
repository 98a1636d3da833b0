import * as z from 'zod';
import type { Database } from '../../store/database.ts';
import { jsonColumn } from '../../store/json.ts';
import { ROWS_AT_ONCE } from '../../store/slices.ts';
import { Blob, type Change } from './compare.ts';

/** One file going from one content to another; null is no file. */
export const Step = z.object({ path: z.string(), before: Blob.nullable(), after: Blob.nullable() });
export type Step = z.infer<typeof Step>;

/** `isUnknown`: what the file held before was not kept. */
const Edit = Step.extend({ isUnknown: z.boolean(), status: z.string() });
export type Edit = z.infer<typeof Edit>;

/**
 * What could have made a change: one of Claude's calls, only a background task, or nothing of Claude's. Two mark a turn
 * and hold no change: it is `attributed` at all, and a call ran `early`, before its first snapshot was complete.
 */
const Cause = z.enum(['call', 'background', 'other', 'attributed', 'early']);
export type Cause = z.infer<typeof Cause>;

const Row = z.object({ turnId: z.string(), cause: Cause, changes: jsonColumn(z.array(Edit)) });
export type EditRow = z.infer<typeof Row>;
const NumberedRow = Row.extend({ rowid: z.number() });

export const editOf = ({ path, before, after, status, kind, wasIgnored }: Change): Edit => ({
  ...{ path, before, after, status },
  isUnknown: kind === 'unkept' || wasIgnored,
});

export type Edits = ReturnType<typeof createEdits>;

/** The changes between one snapshot and the next, each with its turn and its cause. */
export function createEdits(db: Database) {
  const SELECT = 'SELECT turn_id AS turnId, cause, changes FROM edits';
  return {
    add(sessionId: string, turnId: string, cause: Cause, changes: Change[] = []): void {
      db.run('INSERT INTO edits VALUES (?, ?, ?, ?)', sessionId, turnId, cause, JSON.stringify(changes.map(editOf)));
    },
    /** Newest first. */
    of: (sessionId: string): EditRow[] => db.all(Row, `${SELECT} WHERE session_id = ? ORDER BY rowid DESC`, sessionId),
    earlyTurns: (sessionId: string): string[] =>
      db.all(Row, `${SELECT} WHERE session_id = ? AND cause = 'early'`, sessionId).map(({ turnId }) => turnId),
    drop(folder: string, isDropped: (file: string) => boolean): void {
      const sql = 'SELECT edits.rowid AS row, changes FROM edits JOIN baselines USING (session_id) WHERE folder = ?';
      for (const { row, changes } of db.all(Row.pick({ changes: true }).extend({ row: z.number() }), sql, folder)) {
        const kept = changes.filter(({ path }) => !isDropped(path));
        if (kept.length < changes.length)
          db.run('UPDATE edits SET changes = ? WHERE rowid = ?', JSON.stringify(kept), row);
      }
    },
    /** As `of`, a page at a time. */
    *pages(sessionId: string): Generator<EditRow[]> {
      const sql = `SELECT rowid, turn_id AS turnId, cause, changes FROM edits
        WHERE session_id = ? AND rowid < ? ORDER BY rowid DESC LIMIT ?`;
      for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before !== undefined; ) {
        const rows: z.infer<typeof NumberedRow>[] = db.all(NumberedRow, sql, sessionId, before, ROWS_AT_ONCE);
        before = rows.at(-1)?.rowid;
        yield rows;
      }
    },
  };
}
