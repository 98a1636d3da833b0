import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { SESSION_MARK } from '../../server/claude/group-witness.ts';
import { orNull } from '../../server/contract/errors.ts';

function read(pid: number, file: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return ''; // It has ended.
  }
}

const parentOf = (pid: number) => Number(/^PPid:\s+(\d+)/m.exec(read(pid, 'status'))?.[1]);

/** Claude, and all that it has started, for one of this run's sessions. */
export const processesOf = (sessionId: string): number[] =>
  fs
    .readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid && read(pid, 'environ').split('\0').includes(`${SESSION_MARK}=${sessionId}`));

export function hostAndClaude(sessionId: string): { host: number; claude: number } | undefined {
  const claude = processesOf(sessionId).find((pid) => read(parentOf(pid), 'cmdline').includes('dist/host/main.js'));
  return claude ? { host: parentOf(claude), claude } : undefined;
}

/** The command lines of the processes that work in one of these folders. */
export const commandsIn = (folders: string[]): string[] =>
  fs
    .readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid && folders.includes(orNull(() => fs.readlinkSync(`/proc/${pid}/cwd`))))
    .map((pid) => read(pid, 'cmdline').replaceAll('\0', ' '));

/** False if the process had already ended. */
export function signal(pid: number, name: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** Writes past this offset of any file fail. Only the soft limit is set, so lifting it needs no privilege. */
export function limitFileSize(pid: number, bytes: number | 'unlimited'): void {
  execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`], { stdio: 'pipe' });
}

/** Lifts the limit from a process and from those that inherited it meanwhile. */
export function liftFileSizeLimit(pid: number): void {
  if (!/^Max file size\s+\d/m.test(read(pid, 'limits'))) return;
  try {
    limitFileSize(pid, 'unlimited');
  } catch {
    return; // It has ended.
  }
  for (const other of fs.readdirSync('/proc').map(Number))
    if (other && parentOf(other) === pid) liftFileSizeLimit(other);
}
