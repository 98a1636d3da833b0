import fs from 'node:fs';
import path from 'node:path';
import type { Changes } from '../../changes/changes.ts';
import { hostPathsOf } from '../../host/paths.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { inSlices, ROWS_AT_ONCE, type Steps } from '../../store/slices.ts';
import { attachmentsOf } from '../messages/attachments.ts';
import type { Records } from '../records.ts';

/** Deletes history past `history.retention_days` in the background: now, daily, and when the setting changes. */
export type Retention = { stop(): void };

const DAY_MS = 24 * 60 * 60_000;
/** A session's folders get this ending when it is deleted, and are removed later, also after a restart. */
const DELETED = '.deleted';

/** What is still waiting, for an answer or to be sent, is kept however old it is. */
const IS_OVER = {
  events: `NOT (key GLOB 'message:*' AND EXISTS (SELECT 1 FROM messages WHERE id = substr(events.key, 9) AND state IN ('queued', 'typing')))
    AND NOT (key GLOB 'tool:*' AND EXISTS (SELECT 1 FROM calls WHERE session_id = events.session_id AND id = substr(events.key, 6) AND open))`,
  messages: "state NOT IN ('queued', 'typing')",
  calls: 'NOT open',
};

type RetentionDeps = Pick<Infrastructure, 'db' | 'bus' | 'log' | 'paths' | 'settings'> & {
  changes: Pick<Changes, 'forgetAllBut'>;
  records: Records;
  /** Returns how many it deleted. */
  deleteRequests(before: number, limit: number): number;
};

export function deleteOldHistory(deps: RetentionDeps): Retention {
  const { db, bus, log, paths, settings, changes, records, deleteRequests } = deps;
  const foldersOf = (id: string): string[] => [attachmentsOf(paths, id), hostPathsOf(paths, id).folder];
  let isStopped = false;
  let hasDeleted = false;
  let latest = Promise.resolve();

  /** Asked at each step, so that a setting which is put right saves what is left. Nothing is older than 0. */
  function cutoff(): number {
    const days = settings.get().history.retention_days;
    return days === 0 ? 0 : Math.round(Date.now() - days * DAY_MS);
  }

  /** Rows go before their sessions, which would otherwise take all of theirs along in one step. */
  function* deleteRows(): Steps {
    for (const [table, isOver] of Object.entries(IS_OVER)) {
      const sql = `DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM ${table} WHERE at < ? AND ${isOver} LIMIT ?)`;
      while (!isStopped && db.run(sql, cutoff(), ROWS_AT_ONCE).changes > 0) {
        hasDeleted = true;
        yield;
      }
    }
    while (!isStopped && deleteRequests(cutoff(), ROWS_AT_ONCE) > 0) yield;
  }

  function* deleteSessions(): Steps {
    for (const { id } of records.all()) {
      // It may have been resumed since the last step.
      const record = records.find(id);
      if (isStopped || !record?.ended || record.updatedAt >= cutoff()) continue;
      for (const folder of foldersOf(id)) if (fs.existsSync(folder)) fs.renameSync(folder, folder + DELETED);
      records.remove(id);
      hasDeleted = true;
      yield;
    }
    if (hasDeleted && !isStopped) bus.publish({ type: 'changed', topic: 'sessions' });
    hasDeleted = false;
  }

  async function removeFolders(): Promise<void> {
    for (const parent of foldersOf('any').map(path.dirname))
      for (const name of await fs.promises.readdir(parent).catch(() => []))
        if (name.endsWith(DELETED)) await fs.promises.rm(path.join(parent, name), { recursive: true, force: true });
  }

  function prune(): void {
    const parts = [
      () => inSlices(deleteRows()),
      () => inSlices(deleteSessions()),
      removeFolders,
      () => changes.forgetAllBut((id) => records.find(id) !== undefined),
    ];
    for (const part of parts)
      latest = latest
        .then(() => (isStopped ? undefined : part()))
        .catch((error: unknown) => log.error({ err: error }, 'could not delete old history'));
  }

  prune();
  const daily = setInterval(prune, DAY_MS).unref();
  settings.onChange((now, before) => now.history.retention_days !== before.history.retention_days && prune());
  return {
    stop() {
      isStopped = true;
      clearInterval(daily);
    },
  };
}
