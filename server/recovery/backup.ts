import fs from 'node:fs';
import { backup, DatabaseSync } from '@photostructure/sqlite';
import type { Paths } from '../config/paths.ts';
import type { Config } from '../config/schema.ts';
import { messageOf, Refusal } from '../contract/errors.ts';
import { backupFile, backupFolder } from '../store/backup-files.ts';
import { damagedError, findDamage, isDamage, requireCurrent } from '../store/damage.ts';
import { rotateBackups } from './rotation.ts';

/** For the copy and its compaction, and as much again for the daemon, so that a backup never fills the disk. */
const ROOM_FACTOR = 3;

function requireRoom({ databaseFile, stateDir }: Paths): void {
  const sizeOf = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const needed = ROOM_FACTOR * (sizeOf(databaseFile) + sizeOf(`${databaseFile}-wal`));
  const { bavail, bsize } = fs.statfsSync(stateDir);
  if (bavail * bsize >= needed) return;
  const room = `${Math.ceil(needed / 2 ** 20)} MB free in ${stateDir}`;
  throw new Refusal('failed', `A backup needs ${room}. Free some space, or lower history.retention_days.`);
}

/** In one step, which reads one moment of the database and holds up no writer. In several, each write would restart it. */
async function copy(from: string, to: string): Promise<void> {
  fs.writeFileSync(to, '', { mode: 0o600, flag: 'wx' });
  const source = new DatabaseSync(from, { readOnly: true, timeout: 5000 });
  await backup(source, to, { rate: -1 }).finally(() => source.close());
}

function execIn(file: string, sql: string): void {
  const sqlite = new DatabaseSync(file);
  try {
    sqlite.exec(sql);
  } finally {
    sqlite.close();
  }
}

/**
 * Copies the database, with the daemon running or not, and returns the file. Older backups go only once this one is
 * known to be sound, so damage that nobody has noticed cannot push out the last good one.
 */
export async function makeBackup(paths: Paths, history: Config['history']): Promise<string> {
  if (history.backups === 0) throw new Refusal('conflict', 'Backups are off. Set history.backups in config.yaml.');
  requireCurrent(paths);
  if (!fs.existsSync(paths.databaseFile)) throw new Refusal('not_found', 'There is no database yet.');
  requireRoom(paths);
  fs.mkdirSync(backupFolder(paths), { recursive: true, mode: 0o700 });
  const file = backupFile(paths, Date.now(), history.retention_days);
  const draft = `${file}.${process.pid}.draft`;
  try {
    await copy(paths.databaseFile, draft);
    execIn(draft, 'PRAGMA journal_mode = DELETE');
    const damage = findDamage(draft);
    if (damage) throw damagedError(paths, damage);
    // Free pages still hold the text of what retention has deleted.
    execIn(draft, 'VACUUM');
    fs.renameSync(draft, file);
  } catch (error) {
    throw isDamage(error) ? damagedError(paths, messageOf(error)) : error;
  } finally {
    for (const suffix of ['', '-wal', '-shm', '-journal']) fs.rmSync(draft + suffix, { force: true });
  }
  await rotateBackups(paths, history);
  return file;
}
