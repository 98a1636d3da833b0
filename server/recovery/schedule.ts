import { CLI_FILE } from '../config/paths.ts';
import { runProgram } from '../config/run-program.ts';
import { messageOf } from '../contract/errors.ts';
import { listBackups } from '../store/backup-files.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { expireBackups, HOUR_MS, holdsTooMuch } from './rotation.ts';

export type BackupSchedule = { problem(): string | null; stop(): void };

/** After a start or a change of settings, old history is deleted first. */
const FIRST_MS = 60_000;
/** The clock is read again and again, since a timer does not count the hours in which a laptop sleeps. */
const LOOK_MS = 15 * 60_000;
const SHORTEST_MS = 1000;

/** Has backups made as they fall due. A process of its own makes them, so they cost the daemon no time and no memory. */
export function scheduleBackups({
  paths,
  settings,
  log,
}: Pick<Infrastructure, 'paths' | 'settings' | 'log'>): BackupSchedule {
  const stopped = new AbortController();
  let problem: string | null = null;
  let timer: NodeJS.Timeout | undefined;
  let isRunning = false;
  const intervalMs = (): number => settings.get().history.backup_hours * HOUR_MS;

  function isDue(): boolean {
    const { history } = settings.get();
    const backups = listBackups(paths);
    const [newest] = backups;
    if (history.backups === 0) return false;
    if (!newest || backups.length > history.backups) return true;
    return Math.abs(Date.now() - newest.at) >= intervalMs() || holdsTooMuch(newest, history);
  }

  async function backUp(): Promise<string | null> {
    await expireBackups(paths, settings.get().history);
    if (!isDue()) return null;
    const { error, stderr } = await runProgram(process.execPath, [CLI_FILE, 'backup', 'create'], {
      signal: stopped.signal,
    });
    return error && (stderr.trim() || error.message);
  }

  async function look(): Promise<void> {
    isRunning = true;
    const failure = await backUp().catch(messageOf);
    isRunning = false;
    if (stopped.signal.aborted) return;
    problem = failure && `The last backup failed. ${failure}`;
    if (problem) log.error(problem);
    lookIn(LOOK_MS);
  }

  function lookIn(ms: number): void {
    clearTimeout(timer);
    if (!isRunning) timer = setTimeout(look, Math.max(Math.min(ms, intervalMs()), SHORTEST_MS)).unref();
  }

  lookIn(FIRST_MS);
  settings.onChange(
    (now, before) => JSON.stringify(now.history) !== JSON.stringify(before.history) && lookIn(FIRST_MS),
  );
  return {
    problem: () => problem,
    stop() {
      clearTimeout(timer);
      stopped.abort();
    },
  };
}
