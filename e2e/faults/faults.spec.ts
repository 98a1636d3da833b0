import { expect, test } from '../harness/world.ts';
import { FAULTS } from './faults.ts';
import { runFaults } from './run.ts';

test('through one fault of each kind, nothing runs unallowed and no answer or message is lost', async ({ world }) => {
  test.slow();
  const trace: string[] = [];
  const kinds = Object.keys(FAULTS);
  const count = kinds.length;
  const report = await runFaults(world, { seed: 1, count, sessions: 2, kinds, trace: (line) => trace.push(line) });

  expect(report.violations, trace.join('\n')).toEqual([]);
  expect(Object.values(report.struck)).toEqual(Array(count).fill(1));
  expect(report.calls.ran).toBeGreaterThan(0);
  expect(report.messages.delivered).toBeGreaterThanOrEqual(2);
});
