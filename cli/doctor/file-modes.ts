import fs from 'node:fs';
import path from 'node:path';
import type { Paths } from '../../server/config/paths.ts';
import { shellQuote } from '../../server/config/shell-quote.ts';
import { listBackups } from '../../server/store/backup-files.ts';
import { type Finding, failed, ok } from './check.ts';

/** aipager's folders, its settings, token, database, backups, log and keys must be the user's alone. */
export function fileModes({ protectedDirs, stateDir, configFile, tokenFile, databaseFile, logFile }: Paths): Finding {
  const keys = fs.existsSync(stateDir) ? fs.readdirSync(stateDir).filter((name) => name.endsWith('.key')) : [];
  const backups = listBackups({ stateDir }).map(({ file }) => file);
  const files = [
    configFile,
    tokenFile,
    databaseFile,
    logFile,
    ...backups,
    ...keys.map((name) => path.join(stateDir, name)),
  ];
  const filesWhere = (wrong: (stat: fs.Stats) => boolean): string =>
    [...protectedDirs, ...files]
      .filter((file) => fs.existsSync(file) && wrong(fs.statSync(file)))
      .map(shellQuote)
      .join(' ');
  const foreign = filesWhere(({ uid }) => uid !== process.getuid?.());
  if (foreign) return failed(`Some files belong to another user. Run: sudo chown "$USER" ${foreign}`);
  const open = filesWhere(({ mode }) => (mode & 0o077) !== 0);
  return open ? failed(`Other users have rights to some files. Run: chmod go= ${open}`) : ok('Private to you.');
}
