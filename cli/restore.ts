import { findPaths, makeFolders, type Paths } from '../server/config/paths.ts';
import { openSettings } from '../server/config/settings.ts';
import { Refusal } from '../server/contract/errors.ts';
import { LOCAL_OWNER } from '../server/contract/rights.ts';
import { createRedactor } from '../server/guards/redactor.ts';
import { chooseBackup, type Source } from '../server/recovery/choose.ts';
import { type RestoreReport, restoreDatabase } from '../server/recovery/restore.ts';
import { SECRET_TABLES } from '../server/recovery/revocation.ts';
import { requireSound } from '../server/store/damage.ts';
import { DatabaseDamaged } from '../server/store/database.ts';
import { lockHome } from '../server/store/lock.ts';
import { openLog } from '../server/store/log.ts';
import { SAVES_AS_IT_STOPS } from '../server/store/store.ts';
import { daemonStatus } from './daemon.ts';
import { say, UsageError } from './output.ts';
import { findDaemon } from './service-control.ts';

export type RestoreOptions = { empty?: boolean; force?: boolean };

function refuseIfSound(paths: Paths): void {
  try {
    requireSound(paths);
  } catch (error) {
    if (error instanceof DatabaseDamaged) return;
    throw error;
  }
  const loss = 'A restore would drop the history since the backup; add --force if you mean that.';
  throw new Refusal('conflict', `No damage was found in ${paths.databaseFile}, so nothing was changed. ${loss}`);
}

/** Whether the daemon's open database has been removed or replaced. */
const isAwayFromDaemon = async (): Promise<boolean> =>
  (await daemonStatus())?.problems.some((problem) => problem.includes(SAVES_AS_IT_STOPS)) ?? false;

function describe(backup: Source | null, report: RestoreReport, requiresPairing: boolean): string[] {
  const { kept, revoked, failedMessages, running, unknownHosts, auditProblem } = report;
  const kinds = Object.entries(SECRET_TABLES).flatMap(([table, name]) => (revoked[table] ? name : []));
  return [
    backup ? `Restored the backup of ${new Date(backup.at).toLocaleString()}.` : 'Started a new database.',
    kept && `The one that it replaces is kept as ${kept}.`,
    kinds.length > 0 && `Revoked all ${new Intl.ListFormat('en').format(kinds)}.`,
    requiresPairing && 'Pair each device again, with `aipager devices confirm`.',
    failedMessages > 0 && `Messages that waited in the backup (${failedMessages}) are marked as failed, and not sent.`,
    running.length > 0 && `Sessions to take up again: ${running.join(', ')}.`,
    unknownHosts.length > 0 &&
      `No record was found for the sessions with the ids ${unknownHosts.join(', ')}. If they run, their calls are denied: end them in their terminals, and continue with \`aipager resume\`.`,
    auditProblem,
  ].flatMap((line) => line || []);
}

/**
 * A running daemon is stopped for it, and started again. It could not start on a damaged database, so it is not stopped
 * until a backup is known to be usable, unless it may save one as it stops.
 */
export async function restore(name: string | undefined, { empty, force }: RestoreOptions): Promise<void> {
  if (name && empty) throw new UsageError('Name a backup or give --empty, not both.');
  const paths = findPaths();
  makeFolders(paths);
  const settings = openSettings(paths);
  if (!force) refuseIfSound(paths);
  const choose = (): ReturnType<typeof chooseBackup> =>
    empty ? { backup: null, skipped: [] } : chooseBackup(paths, name);
  const daemon = await findDaemon();
  if (daemon && (name || !(await isAwayFromDaemon()))) choose();
  const redactor = createRedactor({ paths, settings });
  const log = openLog(paths.logFile, redactor.redactValue);

  await daemon?.stop();
  const unlock = lockHome(paths);
  try {
    const { backup, skipped } = choose();
    const report = restoreDatabase({ paths, settings, log, redactor }, backup, { ...LOCAL_OWNER, via: 'cli' });
    report.db.close();
    say(...skipped, ...describe(backup, report, settings.get().security.device_pairing.enabled));
  } finally {
    unlock();
  }
  await daemon?.start();
  say(daemon ? 'aipager is running again.' : 'Now run `aipager start`, or `aipager service start`.');
}
