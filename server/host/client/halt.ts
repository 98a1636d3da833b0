import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import type { Paths } from '../../config/paths.ts';
import { orNull } from '../../contract/errors.ts';
import { haltOutside } from '../outside/ending.ts';
import { CONTROL_SUFFIX, GROUPS_SUFFIX } from '../paths.ts';
import { killProcesses } from '../processes.ts';
import { readRemembered } from '../tracing/group-memory.ts';
import { connectHost } from './socket.ts';

const TIMEOUT_MS = 3000;

/**
 * Interrupts every session and ends the commands it runs, with or without a daemon. Returns how many there were.
 * Where a host is gone or does not answer, Claude is ended with its commands; the conversation can be resumed.
 */
export async function haltHosts({ runDir, stateDir }: Pick<Paths, 'runDir' | 'stateDir'>): Promise<number> {
  const sockets = fs.existsSync(runDir) ? fs.readdirSync(runDir).filter((name) => name.endsWith(CONTROL_SUFFIX)) : [];
  const halted = await Promise.all(
    sockets.map(async (name) => {
      let answered = false;
      const link = await connectHost(path.join(runDir, name), () => {
        answered = true;
        link?.socket.destroy();
      }).catch(() => null);
      if (link) {
        link.socket.setTimeout(TIMEOUT_MS, () => link.socket.destroy());
        link.send({ type: 'halt' });
        await once(link.socket, 'close').catch(() => null);
      }
      const id = path.basename(name, CONTROL_SUFFIX);
      if (!answered) killProcesses(id, { remembered: readRemembered(path.join(runDir, id + GROUPS_SUFFIX)) });
      return link !== null;
    }),
  );
  orNull(() => haltOutside({ runDir, stateDir }));
  return halted.filter(Boolean).length;
}
