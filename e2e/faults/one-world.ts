import fs from 'node:fs';
import path from 'node:path';
import { startWorld } from '../harness/start-world.ts';
import { type Remote, startRemote } from '../machines/linked.ts';
import { wholeLog } from './evidence.ts';
import { LINK_FAULTS } from './faults.ts';
import { runFaults } from './run.ts';
import { STUCK_MS } from './worker.ts';

// The process of one world. `worlds.ts` starts it in a mount namespace that has the small file system.

// A fault may wait for a session that other faults hold up, for as long as that is not stuck.
process.env.AIPAGER_TEST_PATIENCE_MS ??= String(STUCK_MS);

const { plan, folder, disk } = JSON.parse(process.argv[2]);
const save = (name: string, text: string) => fs.writeFileSync(path.join(folder, name), text);
const traceFile = fs.openSync(path.join(folder, 'trace.txt'), 'w');

function trace(line: string): void {
  fs.writeSync(traceFile, `${Date.now()} ${line}\n`);
  if (process.connected) process.send(line);
}

const world = await startWorld();
let remote: Remote | undefined;
let isEnding = false;

async function end(error?: unknown): Promise<void> {
  if (isEnding) return;
  isEnding = true;
  if (error) trace(`VIOLATION The run did not finish: ${error instanceof Error ? error.stack : error}`);
  try {
    save('daemon.log', wholeLog(world));
    if (remote) save('machine.log', wholeLog(remote.world));
  } finally {
    // A fault that is under way must not start a daemon again.
    for (const one of remote ? [world, remote.world] : [world]) one.start = async () => {};
    await Promise.allSettled([remote?.close(), world.close()]);
    process.exit(error ? 1 : 0);
  }
}
for (const name of ['SIGINT', 'SIGTERM', 'disconnect']) process.on(name, () => end('it was interrupted.'));
process.on('uncaughtException', end);

world.env.XDG_STATE_HOME = disk;
if (plan.kinds.some((kind: string) => kind in LINK_FAULTS)) remote = await startRemote(world, 'laptop');
const { report, evidence, ledger } = await runFaults({ world, remote, disk, trace }, plan);
save(
  'evidence.json',
  JSON.stringify({ ...evidence, ledger }, (_, value) => (value instanceof Map ? [...value] : value)),
);
save('report.json', JSON.stringify(report));
await end();
