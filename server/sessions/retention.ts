import fs from 'node:fs';
import { placesOf } from '../host/places.ts';
import { attachmentsOf } from './attachments.ts';
import type { Parts } from './parts.ts';

const DAY_MS = 24 * 60 * 60_000;

/** What is still waiting, for an answer or to be sent, is kept however old it is. */
const OLD_ROWS = [
  `DELETE FROM events WHERE at < ? AND key NOT IN (SELECT 'message:' || id FROM messages WHERE state IN ('queued', 'typing'))
     AND key NOT IN (SELECT 'tool:' || id FROM calls WHERE open)`,
  "DELETE FROM messages WHERE at < ? AND state NOT IN ('queued', 'typing')",
  'DELETE FROM calls WHERE at < ? AND NOT open',
  'DELETE FROM approvals WHERE at < ? AND NOT open',
];

/** Deletes history past `history.retention_days`: now, daily, and when the setting changes. */
export function keepRetention({ db, log, paths, settings, changes, records }: Parts): void {
  function prune(): void {
    const days = settings.get().history.retention_days;
    if (days === 0) return;
    const cutoff = Math.round(Date.now() - days * DAY_MS);
    try {
      for (const { id, ended, updatedAt } of records.all()) {
        if (!ended || updatedAt >= cutoff) continue;
        for (const folder of [attachmentsOf(paths, id), placesOf(paths, id).folder])
          fs.rmSync(folder, { recursive: true, force: true });
        void changes.forget(id);
        records.remove(id);
      }
      for (const sql of OLD_ROWS) db.run(sql, cutoff);
    } catch (error) {
      log.error({ err: error }, 'could not delete old history');
    }
  }
  prune();
  setInterval(prune, DAY_MS).unref();
  settings.onChange((now, before) => now.history.retention_days !== before.history.retention_days && prune());
}
