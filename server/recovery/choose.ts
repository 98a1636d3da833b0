import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import type { Paths } from '../config/paths.ts';
import { Refusal } from '../contract/errors.ts';
import { type Backup, backupFolder, listBackups } from '../store/backup-files.ts';
import { findDamage, hasContent, hasForeignLog } from '../store/damage.ts';
import { hasGoneBack, lastWriteIn } from '../store/last-write.ts';
import { MIGRATIONS } from '../store/migrations/index.ts';

/** A database to restore, and the time after which it knows nothing. */
export type Source = Pick<Backup, 'file' | 'at'>;

export function whyUnusable(file: string): string | null {
  const damage = findDamage(file);
  if (damage) return `${file} is damaged (${damage}).`;
  const sqlite = new DatabaseSync(file, { readOnly: true });
  const format = Number(sqlite.prepare('PRAGMA user_version').get().user_version);
  const tables = sqlite.prepare('SELECT name FROM sqlite_schema').all();
  sqlite.close();
  if (tables.length === 0) return `${file} is empty.`;
  if (format === 0 || !tables.some(({ name }: { name: string }) => name === 'sessions'))
    return `${file} is not a database of aipager's.`;
  return format > MIGRATIONS.length ? `${file} was written by a newer aipager.` : null;
}

const copyAt = (file: string): Source => ({ file, at: lastWriteIn(file) || Math.round(fs.statSync(file).mtimeMs) });

/** A path, or a name in the folder of backups. */
function named(paths: Paths, name: string): Source {
  const isFile = (file: string): boolean => fs.statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;
  const file = [path.resolve(name), path.join(backupFolder(paths), path.basename(name))].find(isFile);
  if (!file) throw new Refusal('not_found', `There is no backup ${name}. \`aipager backup ls\` lists them.`);
  return listBackups(paths).find((backup) => backup.file === file) ?? copyAt(file);
}

/** Newest first. A database that has gone back in time is as good as a backup of that time. */
function candidates(paths: Paths): Source[] {
  const isOlder = hasContent(paths) && !hasForeignLog(paths) && hasGoneBack(paths);
  return [...listBackups(paths), ...(isOlder ? [copyAt(paths.databaseFile)] : [])].sort((a, b) => b.at - a.at);
}

/** The named file, or else the newest backup that can be used, with why the newer ones cannot. Null only if there is none at all. */
export function chooseBackup(paths: Paths, name?: string): { backup: Source | null; skipped: string[] } {
  const skipped: string[] = [];
  for (const backup of name ? [named(paths, name)] : candidates(paths)) {
    const problem = whyUnusable(backup.file);
    if (!problem) return { backup, skipped };
    skipped.push(problem);
  }
  if (skipped.length === 0) return { backup: null, skipped };
  const remedy = name ? '`aipager backup ls` lists the backups.' : '`aipager restore --empty` starts a new database.';
  throw new Refusal('failed', `${skipped.join('\n')}\nNothing was changed. ${remedy}`);
}
