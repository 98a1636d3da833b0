import fs from 'node:fs';
import path from 'node:path';
import type { RunningCommand } from '../claude/driver.ts';
import { orNull } from '../contract/errors.ts';
import { type Listener, listenersByLsof, listenersOf } from './listeners.ts';
import { processesOf } from './processes.ts';
import type { Process } from './tracing/table.ts';

/** Claude Code quotes a command once more for each shell that it passes through. */
const unquoted = (text: string): string => text.replace(/['"\\\s\0]/g, '');
const stdoutOf = ({ pid }: Process): string => orNull(() => fs.readlinkSync(`/proc/${pid}/fd/1`)) ?? '';

/** These listen inside a sandbox for its proxy, and in place of other commands' servers. */
const FORWARDER = /^[^\0]*socat\0.*\0(UNIX-CONNECT|PROXY):|^aipager-ports\0/s;
/** How Claude Code wraps a command for its shell. */
const SHELL_COMMAND = /\beval .*&& pwd -P/s;

/** Of a child of Claude Code. A command that ends in `exec` has lost its shell, but still writes to a task's file. */
export const isShellCommand = (one: Process): boolean =>
  SHELL_COMMAND.test(one.commandLine()) || /\/tasks\/[^/]+\.output/.test(stdoutOf(one));

/** The processes of each shell command that fits, the first of them being the one that Claude Code started. */
function runsOf(all: Process[], { command, taskId }: RunningCommand): Process[][] {
  const text = unquoted(command);
  const runsIt = (one: Process): boolean => {
    // On Linux a background command is known by the file that takes its output.
    if (taskId && process.platform === 'linux') return path.basename(stdoutOf(one)) === `${taskId}.output`;
    const line = unquoted(one.commandLine());
    return line.includes(`eval${text}</dev/null&&pwd`) || line.includes(`eval${text}&&pwd`);
  };
  const running = all.filter(runsIt);
  const roots = running.filter(({ parent }) => !running.some(({ pid }) => pid === parent));
  return roots.map((root) => {
    const found = new Set([root]);
    for (const member of found)
      for (const other of all) if (other.parent === member.pid || other.group === member.pid) found.add(other);
    return [...found];
  });
}

function portsOf(processes: Process[]): number[] {
  const servers = processes.filter((one) => !FORWARDER.test(one.commandLine()));
  const ports = servers.flatMap(({ pid }) => listenersOf(pid, pid).map(({ port }) => port));
  return [...new Set(ports)].sort((a, b) => a - b);
}

/**
 * Where a session's shell commands listen in the machine's own network. Claude Code's proxy, its MCP servers and what
 * those start are left out. `withOrphans` adds the processes that have outlived their parent, as `nohup … &` does.
 */
export function machineListeners(id: string, claude: number, withOrphans: boolean): Listener[] {
  const all = processesOf(id, { claude });
  const isOrphan = ({ parent }: Process): boolean => withOrphans && !all.some(({ pid }) => pid === parent);
  const found = new Set(
    all.filter((one) => one.group !== claude && (isOrphan(one) || SHELL_COMMAND.test(one.commandLine()))),
  );
  for (const member of found)
    for (const other of all) if (other.parent === member.pid || other.group === member.pid) found.add(other);
  const pids = [...found].map(({ pid }) => pid);
  return process.platform === 'linux' ? pids.flatMap((pid) => listenersOf(pid, 'self')) : listenersByLsof(pids);
}

/** Where each of a session's commands writes its output, and on which ports it listens. Only Linux tells either. */
export function inspectCommands(id: string, commands: RunningCommand[]): { ports: number[]; outputFile?: string }[] {
  const all = commands.length > 0 ? processesOf(id) : [];
  return commands.map((command) => {
    const runs = runsOf(all, command);
    // Two commands with the same text cannot be told apart.
    const processes = command.taskId || runs.length === 1 ? runs.flat() : [];
    return { ports: portsOf(processes), outputFile: (processes[0] && stdoutOf(processes[0])) || undefined };
  });
}

/** Kills these commands with all that they have started. It looks again, since one may have forked meanwhile. */
export function killCommands(id: string, commands: RunningCommand[]): void {
  for (let round = 0; round < 3 && commands.length > 0; round++) {
    const all = processesOf(id);
    const left = commands.flatMap((command) => runsOf(all, command).flat());
    if (left.length === 0) return;
    for (const { pid } of left) orNull(() => process.kill(pid, 'SIGKILL'));
  }
}
