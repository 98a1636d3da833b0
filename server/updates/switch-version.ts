import fs from 'node:fs';
import type { Paths } from '../config/paths.ts';
import { messageOf, orNull } from '../contract/errors.ts';
import { copyDatabase, openDatabase } from '../store/database.ts';
import { forgetLastWrite } from '../store/last-write.ts';

/** The running daemon. `start` resolves once it answers, and throws with the reason if it does not. */
export type Daemon = { stop(): Promise<void>; start(): Promise<void> };

type SwitchPlan = { packageDir: string; next: string; previous: string; paths: Paths; daemon: Daemon | null };

/**
 * Puts `next` in the installed package's place and restarts the daemon on it. If it does not start, the old version
 * is put back and the reason is returned; if that does not start either, both reasons are thrown.
 * This process must load no more of its own code from here on.
 */
export async function switchVersion({ packageDir, next, previous, paths, daemon }: SwitchPlan): Promise<string | null> {
  const { databaseFile } = paths;
  const backup = `${databaseFile}.before-update`;
  fs.rmSync(previous, { recursive: true, force: true });
  let failure: string | null = null;
  // Stopped first, since a running daemon loads parts of itself on demand.
  await daemon?.stop();
  try {
    if (daemon) copyDatabase(databaseFile, backup);
    fs.renameSync(packageDir, previous);
    fs.renameSync(next, packageDir);
    await daemon?.start();
  } catch (error) {
    failure = messageOf(error);
    await daemon?.stop();
    if (fs.existsSync(previous)) {
      fs.rmSync(packageDir, { recursive: true, force: true });
      fs.renameSync(previous, packageDir);
      if (daemon && !opens(databaseFile)) {
        copyDatabase(backup, databaseFile);
        forgetLastWrite(paths);
      }
    }
    await daemon?.start().catch((again: unknown) => {
      const old = `The old one is back, and did not start either: ${messageOf(again)}`;
      throw new Error(`The new version did not start: ${failure}\n${old}`);
    });
  }
  for (const left of [previous, backup, `${backup}-wal`]) fs.rmSync(left, { recursive: true, force: true });
  return failure;
}

/** False when the new version migrated it. Otherwise it is kept, with whatever that version stored. */
function opens(file: string): boolean {
  return orNull(() => openDatabase(file).close()) !== null;
}
