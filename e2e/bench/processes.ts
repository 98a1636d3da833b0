import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { median, timed } from './figure.ts';

export const runNode = (args: string[], env = {}) =>
  once(spawn(process.execPath, args, { env, stdio: 'ignore' }), 'exit');

export async function bareNodeMs(): Promise<number> {
  const times: number[] = [];
  while (times.length < 30) times.push(await timed(() => runNode(['-e', '0'])));
  return median(times);
}

export const residentMb = (pid: number): number => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;

/** A Node program that prints one line when it is ready. */
export async function startNode(source: string, input = '') {
  const child = spawn(process.execPath, ['-e', source], { env: {}, stdio: ['pipe', 'pipe', 'inherit'] });
  child.stdin.end(input);
  const [line] = await once(child.stdout, 'data');
  return { pid: child.pid, line: String(line).trim(), stop: () => child.kill() };
}
