import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { Database } from '../../store/database.ts';
import { CountRow, jsonColumn } from '../../store/json.ts';
import { ROWS_AT_ONCE, type Steps } from '../../store/slices.ts';
import { Snapshot } from './store.ts';

const Baseline = z.object({ folder: z.string(), root: z.string(), snapshot: z.string() });
export type Baseline = z.infer<typeof Baseline>;

const TurnRow = z.object({
  id: z.string(),
  number: z.number(),
  title: z.string(),
  startedAt: z.number(),
  atStart: z.string(),
  /** Null while it runs. */
  atEnd: z.string().nullable(),
});
export type TurnRow = z.infer<typeof TurnRow>;

const SnapshotRow = z.object({ content: jsonColumn(Snapshot) });

const StoredRow = SnapshotRow.extend({ row: z.number() });
const Text = z.object({ text: z.string() }).transform(({ text }) => text);
const TreeRow = z.object({ id: z.string(), text: z.string() });

const DatedSnapshot = SnapshotRow.extend({ at: z.number() });
export type DatedSnapshot = z.infer<typeof DatedSnapshot>;

export type Ledger = ReturnType<typeof createLedger>;

/** Which snapshot belongs to which session and turn. A checkout that a session enters later has the id `SESSION:FOLDER`. */
export function createLedger(db: Database) {
  const rowsIn = (folder: string): { table: string; row: number; content: Snapshot }[] =>
    ['snapshots', 'latest_snapshots', 'review_marks'].flatMap((table) => {
      const joined = table === 'snapshots' ? '' : 'JOIN baselines USING (session_id)';
      const sql = `SELECT ${table}.rowid AS row, content FROM ${table} ${joined} WHERE folder = ?`;
      return db.all(StoredRow, sql, folder).map((found) => ({ table, ...found }));
    });

  return {
    /** Equal snapshots get the same id. */
    save(folder: string, snapshot: Snapshot): string {
      const content = JSON.stringify(snapshot);
      const id = createHash('sha256').update(`${folder}\0${content}`).digest('hex');
      db.run('INSERT OR IGNORE INTO snapshots VALUES (?, ?, ?)', id, folder, content);
      return id;
    },
    snapshot: (id: string): Snapshot =>
      Snapshot.parse(db.get(SnapshotRow, 'SELECT content FROM snapshots WHERE id = ?', id)?.content),
    baseline: (sessionId: string): Baseline | undefined =>
      db.get(Baseline, 'SELECT * FROM baselines WHERE session_id = ?', sessionId),
    /** Any session's root for this folder, so that all of them can share one store. */
    rootOf: (folder: string): string | undefined =>
      db.get(Baseline, 'SELECT * FROM baselines WHERE folder = ? LIMIT 1', folder)?.root,
    begin(sessionId: string, { folder, root, snapshot }: Baseline): void {
      db.run('INSERT INTO baselines VALUES (?, ?, ?, ?)', sessionId, folder, root, snapshot);
    },
    /** Newest first. */
    turns: (sessionId: string): TurnRow[] =>
      db.all(
        TurnRow,
        `SELECT id, number, title, started_at AS startedAt, at_start AS atStart, at_end AS atEnd
         FROM turn_snapshots WHERE session_id = ? ORDER BY number DESC`,
        sessionId,
      ),
    runningTurn(sessionId: string): string | undefined {
      const sql = 'SELECT id FROM turn_snapshots WHERE session_id = ? AND at_end IS NULL';
      return db.get(TurnRow.pick({ id: true }), sql, sessionId)?.id;
    },
    startTurn(sessionId: string, { id, title, atStart }: Pick<TurnRow, 'id' | 'title' | 'atStart'>): void {
      const [session = ''] = sessionId.split(':');
      const earlier =
        'SELECT count(DISTINCT id) + 1 FROM turn_snapshots WHERE (session_id = ? OR session_id GLOB ?) AND id != ?';
      // A turn goes on here when it comes back from another checkout.
      db.run(
        `INSERT INTO turn_snapshots VALUES (?, ?, (${earlier}), ?, ?, ?, NULL) ON CONFLICT DO UPDATE SET at_end = NULL`,
        ...[sessionId, id, session, `${session}:*`, id, title, Date.now(), atStart],
      );
    },
    endTurn(sessionId: string, atEnd: string): void {
      db.run('UPDATE turn_snapshots SET at_end = ? WHERE session_id = ? AND at_end IS NULL', atEnd, sessionId);
    },
    /** Has a finished turn end with what its background work wrote later. */
    extendTurn(sessionId: string, id: string, atEnd: string): void {
      db.run('UPDATE turn_snapshots SET at_end = ? WHERE session_id = ? AND id = ?', atEnd, sessionId, id);
    },
    /** The last snapshot whose changes were attributed, and when it was begun. */
    latest: (sessionId: string): DatedSnapshot | undefined =>
      db.get(DatedSnapshot, 'SELECT at, content FROM latest_snapshots WHERE session_id = ?', sessionId),
    setLatest(sessionId: string, { at, content }: DatedSnapshot): void {
      db.run('INSERT OR REPLACE INTO latest_snapshots VALUES (?, ?, ?)', sessionId, at, JSON.stringify(content));
    },
    /** The files as a person last reviewed them. */
    reviewMark: (sessionId: string, person: number): DatedSnapshot | undefined =>
      db.get(
        DatedSnapshot,
        'SELECT at, content FROM review_marks WHERE session_id = ? AND person = ?',
        sessionId,
        person,
      ),
    setReviewMark(sessionId: string, person: number, content: Snapshot): void {
      const row = [sessionId, person, Date.now(), JSON.stringify(content)];
      db.run('INSERT OR REPLACE INTO review_marks VALUES (?, ?, ?, ?)', ...row);
    },
    /** The ids under which a session's checkouts are tracked. */
    idsOf: (sessionId: string): string[] =>
      db
        .all(
          z.object({ id: z.string() }),
          'SELECT session_id AS id FROM baselines WHERE session_id GLOB ?',
          `${sessionId}:*`,
        )
        .map(({ id }) => id)
        .concat(sessionId),
    snapshotsIn: (folder: string): Snapshot[] => rowsIn(folder).map(({ content }) => content),
    /** Changes each of a folder's snapshots where it is. They keep their ids. */
    rewrite(folder: string, change: (snapshot: Snapshot) => Snapshot): void {
      db.transaction(() => {
        for (const { table, row, content } of rowsIn(folder))
          db.run(`UPDATE ${table} SET content = ? WHERE rowid = ?`, JSON.stringify(change(content)), row);
      });
    },
    /** The ids of all checkouts that are tracked, or of those in one folder. */
    ids: (folder?: string): string[] =>
      folder === undefined
        ? db.all(Text, 'SELECT session_id AS text FROM baselines')
        : db.all(Text, 'SELECT session_id AS text FROM baselines WHERE folder = ?', folder),
    folders: (): string[] => db.all(Text, 'SELECT DISTINCT folder AS text FROM baselines'),
    /** The trees that a session's views compare, a page at a time. */
    *trees(sessionId: string): Generator<string[]> {
      const tree = "content ->> 'tree' AS text";
      yield db.all(
        Text,
        `SELECT ${tree} FROM baselines JOIN snapshots ON id = snapshot WHERE session_id = ?
         UNION SELECT ${tree} FROM latest_snapshots WHERE session_id = ?
         UNION SELECT ${tree} FROM review_marks WHERE session_id = ?`,
        ...[sessionId, sessionId, sessionId],
      );
      const sql = `SELECT turn.id, ${tree}
        FROM (SELECT * FROM turn_snapshots WHERE session_id = ? AND id > ? ORDER BY id LIMIT ?) AS turn
        JOIN snapshots ON snapshots.id IN (at_start, at_end) ORDER BY turn.id`;
      for (let after: string | undefined = ''; after !== undefined; ) {
        const rows: { id: string; text: string }[] = db.all(TreeRow, sql, sessionId, after, ROWS_AT_ONCE);
        after = rows.at(-1)?.id;
        yield rows.map(({ text }) => text);
      }
    },
    /** Its turns go first, so that nothing can be reverted by a part of its edits. */
    *forget(sessionId: string): Steps {
      for (const table of ['turn_snapshots', 'edits']) {
        const sql = `DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM ${table} WHERE session_id = ? LIMIT ?)`;
        while (db.run(sql, sessionId, ROWS_AT_ONCE).changes > 0) yield;
      }
      db.run('DELETE FROM baselines WHERE session_id = ?', sessionId);
    },
    /** Deletes the folder's snapshots that no session begins with, and no turn begins or ends with. */
    *deleteUnused(folder: string): Steps {
      const page = 'SELECT rowid FROM snapshots WHERE folder = ? AND rowid > ? ORDER BY rowid LIMIT ?';
      const unused = `DELETE FROM snapshots WHERE rowid IN (${page})
        AND NOT EXISTS (SELECT 1 FROM baselines WHERE snapshot = snapshots.id)
        AND NOT EXISTS (SELECT 1 FROM turn_snapshots WHERE at_start = snapshots.id)
        AND NOT EXISTS (SELECT 1 FROM turn_snapshots WHERE at_end = snapshots.id)`;
      for (let after = 0; ; yield) {
        const last = db.get(
          CountRow,
          `SELECT coalesce(max(rowid), 0) AS count FROM (${page})`,
          folder,
          after,
          ROWS_AT_ONCE,
        );
        if (!last) return;
        db.run(unused, folder, after, ROWS_AT_ONCE);
        after = last;
      }
    },
  };
}
