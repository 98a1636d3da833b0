import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { detachedEnv, findPaths, makeFolders, PACKAGE_DIR } from '../server/config/paths.ts';
import type { Status } from '../server/contract/control.ts';
import { Refusal } from '../server/contract/errors.ts';
import { callDaemon, ifRunning } from './daemon.ts';

const PATIENCE_MS = 60_000;

/** Starts the daemon so that it outlives this command, and waits until it answers. Refuses with its reason if it ends. */
export async function startInBackground(): Promise<Status> {
  const paths = findPaths();
  makeFolders(paths);
  const complaints = path.join(paths.stateDir, 'start.log');
  const stderr = fs.openSync(complaints, 'w', 0o600);
  const child = spawn(process.execPath, [path.join(PACKAGE_DIR, 'dist/cli/main.js'), 'start'], {
    cwd: '/',
    env: detachedEnv(paths),
    detached: true,
    stdio: ['ignore', 'ignore', stderr],
  });
  fs.closeSync(stderr);
  child.unref();
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(25)) {
    const hasEnded = child.exitCode !== null || child.signalCode !== null;
    const status = await ifRunning(callDaemon('GET /control/status'));
    if (status) return status;
    if (hasEnded)
      throw new Refusal('failed', fs.readFileSync(complaints, 'utf8').trim() || 'aipager ended as it started.');
  }
  throw new Refusal('failed', 'aipager does not come up. See `aipager logs`.');
}
