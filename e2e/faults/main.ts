import { randomInt } from 'node:crypto';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { stringify } from 'yaml';
import * as z from 'zod';
import { REPOSITORY } from '../harness/machine.ts';
import { FAULTS } from './faults.ts';
import { runWorlds, spread } from './worlds.ts';

const text = { type: 'string' } as const;
const whole = z.coerce.number().int().min(1);
const Options = z.object({
  seed: whole.default(randomInt(1, 1e9)),
  count: whole.default(500),
  sessions: whole.default(3),
  worlds: whole.default(1),
  kind: z.array(z.enum(Object.keys(FAULTS))).default(Object.keys(FAULTS)),
});
const options = Options.safeParse(
  parseArgs({ options: { seed: text, count: text, sessions: text, worlds: text, kind: { ...text, multiple: true } } })
    .values,
);
if (!options.success) {
  console.error(z.prettifyError(options.error));
  process.exit(2);
}

const { seed, count, sessions, worlds, kind: kinds } = options.data;
const plans = spread({ seed, count, sessions, kinds }, worlds);
const results = path.join(REPOSITORY, 'test-results');
const seeds = plans.map((plan) => plan.seed);
console.log(`${count} faults with seed ${seeds.join(', ')}. The traces are in ${results}/faults-SEED.`);

const stop = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stop.abort());

function trace(line: string, seed: number): void {
  if (/^(FAULT|VIOLATION)/.test(line)) console.log(`${seed}: ${line}`);
}

const start = Date.now();
const report = await runWorlds(plans, results, trace, stop.signal);
console.log(stringify({ seeds, seconds: Math.round((Date.now() - start) / 1000), ...report }));
process.exit(report.violations.length > 0 ? 1 : 0);
