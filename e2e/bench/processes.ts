import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import WebSocket from 'ws';
import { until } from '../harness/until.ts';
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

/** Resident memory after a full garbage collection, which is asked for through Node's debugger. */
export async function collectedMb(pid: number): Promise<number> {
  process.kill(pid, 'SIGUSR1');
  const list = () => fetch('http://127.0.0.1:9229/json').catch(() => null);
  const [target] = await (await until('the debugger', list)).json();
  const socket = new WebSocket(target.webSocketDebuggerUrl);
  await once(socket, 'open');
  async function call(method: string, params = {}) {
    socket.send(JSON.stringify({ id: 1, method, params }));
    const [reply] = await once(socket, 'message');
    return JSON.parse(String(reply)).result;
  }
  const { result } = await call('Runtime.evaluate', { expression: 'process.pid' });
  if (result.value !== pid) throw new Error('Another program is being debugged on port 9229.');
  await call('HeapProfiler.collectGarbage');
  const resident = residentMb(pid);
  await call('Runtime.evaluate', { expression: 'setTimeout(process._debugEnd, 100), 0' });
  socket.close();
  await until('the debugger to close', async () => !(await list()));
  return resident;
}
