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

const remove = (unwanted: { file: string }[]): Promise<unknown> =>
  Promise.all(unwanted.map(({ file }) => fs.rm(file, { force: true })));

/** Deletes what the settings do not allow at all: backups when they are off, and copies in which everything has expired. */
export async function expireBackups(paths: Paths, history: History, now = Date.now()): Promise<void> {
  const { backups: count, retention_days: days } = history;
  const hasExpired = ({ at }: { at: number }): boolean => days > 0 && now - at > days * DAY_MS;
  await remove([
    ...listBackups(paths).filter((backup) => count === 0 || hasExpired(backup)),
    ...datedFiles(paths, 'damaged', '\\.db(-wal|-shm)?').filter(hasExpired),
    // What a backup that was killed has left.
    ...datedFiles(paths, 'aipager', '.*\\.draft.*').filter(({ at }) => now - at > HOUR_MS),
  ]);
}

/**
 * For when a sound backup has just been made. It deletes those past the count, and the others that would keep history
 * past its retention: those from before the retention was shortened, and those older than one round.
 */
export async function rotateBackups(paths: Paths, history: History, now = Date.now()): Promise<void> {
  const roundMs = Math.max(history.backups * history.backup_hours * HOUR_MS, DAY_MS);
  const isStale = (backup: Backup): boolean =>
    holdsTooMuch(backup, history) || (history.retention_days > 0 && now - backup.at > roundMs);
  await expireBackups(paths, history, now);
  // Those from before the clock was set back would pass for newer than the new one.
  await remove(listBackups(paths).filter(({ at }) => at > now));
  await remove(
    listBackups(paths).filter((backup, index) => index >= history.backups || (index > 0 && isStale(backup))),
  );
}
