import { setTimeout as sleep } from 'node:timers/promises';
import type { RunningRecord } from '../../claude/records/running.ts';
import type { Paths } from '../../config/paths.ts';
import { orNull } from '../../contract/errors.ts';
import { isShellCommand } from '../command-processes.ts';
import { listProcesses } from '../tracing/table.ts';
import { identify } from './identity.ts';
import { hookedHomes } from './installation.ts';
import { createRunning } from './running.ts';

const EXIT_MS = 8000;

/** Looks at the process once more, since its pid may have been given to another. */
function signal(claude: RunningRecord, name: NodeJS.Signals): void {
  if (identify(claude)?.isSure) orNull(() => process.kill(claude.pid, name));
}

async function exits(claude: RunningRecord): Promise<boolean> {
  for (let waited = 0; waited < EXIT_MS && identify(claude); waited += 50) await sleep(50);
  return identify(claude) === null;
}

/** Kills the shell commands of a Claude Code, with all that they started. Its MCP servers and hooks are spared. */
function killCommandsOf(claude: RunningRecord): void {
  for (let round = 0; round < 3 && identify(claude)?.isSure; round++) {
    const all = listProcesses();
    const found = new Set(all.filter((one) => one.parent === claude.pid && isShellCommand(one)));
    if (found.size === 0) return;
    for (const { pid } of found)
      for (const other of all) if (other.parent === pid || other.group === pid) found.add(other);
    for (const { pid } of found) orNull(() => process.kill(pid, 'SIGKILL'));
  }
}

/** On SIGTERM Claude Code ends its commands, restores its terminal and exits. Says whether it has gone. */
export async function endClaude(claude: RunningRecord): Promise<boolean> {
  signal(claude, 'SIGTERM');
  // One that was suspended with Ctrl+Z takes no signal until it goes on.
  signal(claude, 'SIGCONT');
  if (await exits(claude)) return true;
  killCommandsOf(claude);
  signal(claude, 'SIGKILL');
  return exits(claude);
}

/** For the e-stop: ends the commands of the sessions outside, where their owner has switched the hooks on. */
export function haltOutside(paths: Pick<Paths, 'stateDir' | 'runDir'>): void {
  for (const claude of createRunning(() => hookedHomes(paths)).all()) if (!claude.hostedAs) killCommandsOf(claude);
}
