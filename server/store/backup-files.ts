import fs from 'node:fs';
import path from 'node:path';
import type { Paths } from '../config/paths.ts';
import { orNull } from '../contract/errors.ts';

/** `retentionDays` is the setting that it was made under. */
export type Backup = { file: string; at: number; retentionDays: number };

type Place = Pick<Paths, 'stateDir'>;

export const backupFolder = ({ stateDir }: Place): string => path.join(stateDir, 'backups');

const timeInName = (at: number): string => new Date(at).toISOString().replaceAll(':', '');

export const backupFile = (paths: Place, at: number, retentionDays: number): string =>
  path.join(backupFolder(paths), `aipager-${timeInName(at)}-${retentionDays}d.db`);

/** Where a restore keeps the database that it replaces. */
export const damagedFile = (paths: Place, at: number): string =>
  path.join(backupFolder(paths), `damaged-${timeInName(at)}.db`);

/** The files whose names have this beginning, a time and this end, newest first. Copying a file changes its own times. */
export function datedFiles(paths: Place, start: string, end: string): { file: string; at: number; part?: string }[] {
  const pattern = new RegExp(`^${start}-([\\d-]{10}T\\d\\d)(\\d\\d)(\\d\\d\\.\\d{3}Z)${end}$`);
  const names = orNull(() => fs.readdirSync(backupFolder(paths))) ?? [];
  return names
    .sort()
    .reverse()
    .flatMap((name) => {
      const [, hour, minute, second, part] = pattern.exec(name) ?? [];
      const at = Date.parse(`${hour}:${minute}:${second}`);
      return hour && at ? [{ file: path.join(backupFolder(paths), name), at, part }] : [];
    });
}

/** Newest first. */
export const listBackups = (paths: Place): Backup[] =>
  datedFiles(paths, 'aipager', '-([\\d.e+-]+)d\\.db').map(({ file, at, part }) => ({
    file,
    at,
    retentionDays: Number(part),
  }));
