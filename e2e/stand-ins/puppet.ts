import { once } from 'node:events';
import fs from 'node:fs';
import net, { type AddressInfo } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';

export type Run = {
  /** The file that was run. */
  file: string;
  args: string[];
  env: Record<string, string | undefined>;
  pid: number;
  out(text: string): void;
  err(text: string): void;
  /** Resolves when the process has ended, however that came about. */
  gone: Promise<void>;
};

export type Puppet = { script: string; install(folder: string, name: string): void; close(): void };

/** A real program whose output and exit code are decided by `play`, in the test's own process. */
export async function startPuppet(play: (run: Run) => Promise<number> | number): Promise<Puppet> {
  const sockets = new Set<net.Socket>();
  const server = net.createServer(async (socket) => {
    sockets.add(socket.on('error', () => {}));
    const gone = new Promise<void>((resolve) => socket.on('close', () => resolve()));
    const send = (message: object): void => void socket.write(`${JSON.stringify(message)}\n`);
    const [line] = await once(
      createInterface({ input: socket }).on('error', () => {}),
      'line',
    ).catch(() => []);
    if (!line) return;
    const run: Run = { ...JSON.parse(line), gone, out: (out) => send({ out }), err: (err) => send({ err }) };
    send({ code: await play(run) });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const script = `#!${process.execPath}
const socket = require('node:net').connect(${(server.address() as AddressInfo).port}, '127.0.0.1');
socket.write(JSON.stringify({ file: __filename, args: process.argv.slice(2), env: process.env, pid: process.pid }) + '\\n');
socket.on('close', () => (process.exitCode ??= 1));
require('node:readline').createInterface({ input: socket }).on('line', (line) => {
  const { out, err, code } = JSON.parse(line);
  if (out) process.stdout.write(out);
  if (err) process.stderr.write(err);
  if (code === undefined) return;
  process.exitCode = code;
  socket.destroy();
});
`;
  return {
    script,
    install(folder, name) {
      fs.mkdirSync(folder, { recursive: true });
      fs.writeFileSync(path.join(folder, name), script, { mode: 0o755 });
    },
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
