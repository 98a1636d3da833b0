import { randomInt } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { stringify } from 'yaml';
import * as z from 'zod';
import { REPOSITORY } from '../harness/machine.ts';
import { startWorld } from '../harness/start-world.ts';
import { FAULTS } from './faults.ts';
import { runFaults } from './run.ts';

const text = { type: 'string' } as const;
const whole = z.coerce.number().int().min(1);
const Options = z.object({
  seed: whole.default(randomInt(1, 1e9)),
  count: whole.default(500),
  sessions: whole.default(3),
  kind: z.array(z.enum(Object.keys(FAULTS))).default(Object.keys(FAULTS)),
});
const options = Options.safeParse(
  parseArgs({ options: { seed: text, count: text, sessions: text, kind: { ...text, multiple: true } } }).values,
);
if (!options.success) {
  console.error(z.prettifyError(options.error));
  process.exit(2);
}

const { seed, count, sessions, kind: kinds } = options.data;
const folder = path.join(REPOSITORY, 'test-results', `faults-${seed}`);
fs.mkdirSync(folder, { recursive: true });
const traceFile = fs.openSync(path.join(folder, 'trace.txt'), 'w');
console.log(`${count} faults with seed ${seed}. The trace is in ${folder}.`);

function trace(line: string): void {
  fs.writeSync(traceFile, `${Date.now()} ${line}\n`);
  if (/^(FAULT|VIOLATION)/.test(line)) console.log(line);
}

const world = await startWorld();
for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => world.close().then(() => process.exit(1)));
try {
  const { evidence, ...report } = await runFaults(world, { seed, count, sessions, kinds, trace });
  fs.writeFileSync(path.join(folder, 'evidence.json'), JSON.stringify({ ...evidence, runs: [...evidence.runs] }));
  console.log(stringify({ seed, ...report }));
  process.exitCode = report.violations.length > 0 ? 1 : 0;
} finally {
  fs.writeFileSync(path.join(folder, 'daemon.log'), world.log());
  await world.close();
}
process.exit();
