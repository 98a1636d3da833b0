import fs from 'node:fs';
import os from 'node:os';
import type { Command } from 'commander';
import { findPaths } from '../../server/config/paths.ts';
import { orNull } from '../../server/contract/errors.ts';
import { listBackups } from '../../server/store/backup-files.ts';
import { say, show, table } from '../output.ts';

export function define(program: Command): void {
  const backup = program.command('backup').description("the database's backups, which the daemon makes by itself");
  backup.command('ls', { isDefault: true }).description('list them').option('--json', 'print JSON').action(list);
  backup.command('create').description('make one now').action(create);
}

function list(options: { json?: boolean }): void {
  // The daemon may rotate one out meanwhile.
  const backups = listBackups(findPaths()).flatMap(
    ({ file, at }) => orNull(() => ({ file, at, bytes: fs.statSync(file).size })) ?? [],
  );
  const rows = backups.map(({ file, at, bytes }) => [
    new Date(at).toLocaleString(),
    `${(bytes / 2 ** 20).toFixed(1)} MB`,
    file,
  ]);
  show(options, { backups }, () =>
    rows.length > 0 ? table(rows) : ['There is none yet. `aipager backup create` makes one.'],
  );
}

async function create(): Promise<void> {
  const [{ makeBackup }, { openSettings }] = await Promise.all([
    import('../../server/recovery/backup.ts'),
    import('../../server/config/settings.ts'),
  ]);
  orNull(() => os.setPriority(os.constants.priority.PRIORITY_LOW));
  const paths = findPaths();
  say(`Made ${await makeBackup(paths, openSettings(paths).get().history)}`);
}
