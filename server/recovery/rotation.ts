import fs from 'node:fs/promises';
import type { Paths } from '../config/paths.ts';
import type { Config } from '../config/schema.ts';
import { type Backup, datedFiles, listBackups } from '../store/backup-files.ts';

type History = Config['history'];

export const HOUR_MS = 60 * 60_000;
const DAY_MS = 24 * HOUR_MS;

/** Whether it was made when more history was kept than now. */
export const holdsTooMuch = ({ retentionDays }: Backup, { retention_days: days }: History): boolean =>
  days > 0 && (retentionDays === 0 || retentionDays > days);

/**
 * Deletes what is past the count, and what would keep history past its retention: backups from before the retention was
 * shortened, and those older than one round. The newest stays until all that it holds has expired.
 */
export async function rotateBackups(paths: Paths, history: History, now = Date.now()): Promise<void> {
  const { backups: count, backup_hours: hours, retention_days: days } = history;
  const isOlder = ({ at }: { at: number }, ms: number): boolean => days > 0 && now - at > ms;
  const isStale = (backup: Backup): boolean =>
    holdsTooMuch(backup, history) || isOlder(backup, Math.max(count * hours * HOUR_MS, DAY_MS));
  const unwanted = [
    ...listBackups(paths).filter(
      (backup, index) => index >= count || isOlder(backup, days * DAY_MS) || (index > 0 && isStale(backup)),
    ),
    ...datedFiles(paths, 'damaged', '\\.db(-wal|-shm)?').filter((copy) => isOlder(copy, days * DAY_MS)),
    // What a backup that was killed has left.
    ...datedFiles(paths, 'aipager', '.*\\.draft.*').filter(({ at }) => now - at > HOUR_MS),
  ];
  await Promise.all(unwanted.map(({ file }) => fs.rm(file, { force: true })));
}
