import fs from 'node:fs';
import { backupFile, backupFolder, listBackups } from '../store/backup-files.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import type { Store } from '../store/store.ts';

/** If the database's file has been removed or replaced, the open connection has the only copy. This saves it as a backup. */
export function rescueIfRemoved({
  paths,
  settings,
  db,
  log,
}: Pick<Infrastructure, 'paths' | 'settings' | 'log'> & { db: Store }): void {
  if (!db.isAway()) return;
  // It must count as the newest, even if the clock has been set back.
  const at = Math.max(Date.now(), (listBackups(paths)[0]?.at ?? 0) + 1);
  const file = backupFile(paths, at, settings.get().history.retention_days);
  const draft = `${file}.draft`;
  try {
    fs.mkdirSync(backupFolder(paths), { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, '', { mode: 0o600 });
    db.run('VACUUM INTO ?', draft);
    fs.renameSync(draft, file);
  } catch (error) {
    log.error({ err: error }, 'could not save the database that was removed');
  }
}
