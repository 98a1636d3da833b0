import { whyUnusable } from '../../server/recovery/choose.ts';
import { listBackups } from '../../server/store/backup-files.ts';
import { type CheckContext, type Finding, failed, note, ok } from './check.ts';

export function database({ paths, config, damage }: CheckContext): Finding {
  if (damage) return failed(damage);
  if (config.history.backups === 0) return note('It is sound, and has no backups. Set history.backups in config.yaml.');
  const [newest] = listBackups(paths);
  const unusable = newest && whyUnusable(newest.file);
  if (unusable) return note(`It is sound, but its newest backup is not: ${unusable} Run \`aipager backup create\`.`);
  const backups = newest
    ? `The newest backup is of ${new Date(newest.at).toLocaleString()}.`
    : 'No backup has been made yet.';
  return ok(`No damage in ${paths.databaseFile}. ${backups}`);
}
