import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import type { Paths } from '../config/paths.ts';
import { Refusal } from '../contract/errors.ts';
import { type Backup, listBackups } from '../store/backup-files.ts';
import { findDamage } from '../store/damage.ts';
import { MIGRATIONS } from '../store/migrations/index.ts';

function whyUnusable({ file }: Backup): string | null {
  const damage = findDamage(file);
  if (damage) return `${file} is damaged (${damage}).`;
  const sqlite = new DatabaseSync(file, { readOnly: true });
  const format = Number(sqlite.prepare('PRAGMA user_version').get().user_version);
  sqlite.close();
  if (format === 0) return `${file} is empty.`;
  return format > MIGRATIONS.length ? `${file} was written by a newer aipager.` : null;
}

/** The named backup, or else the newest that can be used, with why the newer ones cannot. Null only if there is none at all. */
export function chooseBackup(paths: Paths, name?: string): { backup: Backup | null; skipped: string[] } {
  const candidates = listBackups(paths).filter(({ file }) => !name || path.basename(file) === path.basename(name));
  if (name && candidates.length === 0)
    throw new Refusal('not_found', `There is no backup ${name}. \`aipager backup ls\` lists them.`);
  const skipped: string[] = [];
  for (const backup of candidates) {
    const problem = whyUnusable(backup);
    if (!problem) return { backup, skipped };
    skipped.push(problem);
  }
  if (skipped.length === 0) return { backup: null, skipped };
  throw new Refusal(
    'failed',
    `${skipped.join('\n')}\nNothing was changed. \`aipager restore --empty\` starts a new database.`,
  );
}
