import { findPaths } from '../server/config/paths.ts';
import type { Status } from '../server/contract/control.ts';
import { Refusal } from '../server/contract/errors.ts';
import { openService } from '../server/service/service.ts';
import { pollUntil } from '../server/tunnel/poll.ts';
import type { Daemon } from '../server/updates/switch-version.ts';
import { startInBackground } from './background.ts';
import { callDaemon, daemonStatus, ifRunning } from './daemon.ts';

const POLLING = { ms: 45_000, everyMs: 100 };

/** Whether the running daemon is the one that the service started. */
export async function isService(daemon: Status): Promise<boolean> {
  const status = await openService(findPaths()).status();
  return status.pid === daemon.pid;
}

/** Stops a daemon that was started by hand, and waits until it is gone. Its sessions run on. */
export async function stopDaemon(): Promise<void> {
  const daemon = await daemonStatus();
  if (!daemon) return;
  await ifRunning(callDaemon('POST /control/stop'));
  if (await pollUntil(POLLING, async () => !(await daemonStatus()))) return;
  throw new Refusal('failed', `aipager does not stop. End it with \`kill ${daemon.pid}\`.`);
}

/** Starts the service, in place of a daemon that was started by hand, and waits until it answers. */
export async function startService(): Promise<void> {
  const service = openService(findPaths());
  const daemon = await daemonStatus();
  if (daemon && (await service.status()).installed && !(await isService(daemon))) await stopDaemon();
  await service.start();
  if (await pollUntil(POLLING, async () => (await daemonStatus()) !== null)) return;
  throw new Refusal('failed', `The service does not come up. See \`aipager logs\` and \`${service.logs}\`.`);
}

/** How to stop the running daemon and start it again, as the service if it is one. Null if none runs. */
export async function findDaemon(): Promise<Daemon | null> {
  const running = await daemonStatus();
  if (!running) return null;
  if (await isService(running)) return { stop: openService(findPaths()).stop, start: startService };
  return { stop: stopDaemon, start: startInBackground };
}
