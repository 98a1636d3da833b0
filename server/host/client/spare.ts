import type { ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Paths } from '../../config/paths.ts';
import { orNull } from '../../contract/errors.ts';
import { spawnHost } from './socket.ts';

/** A host that loads its code while a launch is still being checked, which takes about as long. */
export type SpareHost = {
  start(): void;
  /** Hands it over, with its log moved to this file. Undefined if there is none. */
  take(logFile: string): ChildProcess | undefined;
};

/** After this long the launch has been refused. A spare also ends with the daemon, which closes its input. */
const UNUSED_MS = 10_000;

export function createSpareHost({ stateDir }: Pick<Paths, 'stateDir'>): SpareHost {
  const log = path.join(stateDir, 'spare-host.log');
  let spare: ChildProcess | undefined;
  return {
    start() {
      const child = spare ? null : orNull(() => spawnHost(log));
      if (!child) return;
      spare = child;
      const forget = (): void => {
        if (spare === child) spare = undefined;
      };
      child.on('exit', forget).on('error', forget);
      setTimeout(() => spare === child && child.kill() && forget(), UNUSED_MS).unref();
    },
    take(logFile) {
      const child = spare;
      spare = undefined;
      if (child) orNull(() => fs.renameSync(log, logFile));
      return child;
    },
  };
}
