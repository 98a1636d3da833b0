import { expect, test } from '@playwright/test';
import { FAULTS, LINK_FAULTS } from './faults.ts';
import { runWorlds } from './worlds.ts';

async function oneOfEach(kinds: string[], sessions: number): Promise<void> {
  test.slow();
  const trace: string[] = [];
  const count = kinds.length;
  const report = await runWorlds([{ seed: 1, count, sessions, kinds }], test.info().outputDir, (line) =>
    trace.push(line),
  );

  expect(report.violations, trace.join('\n')).toEqual([]);
  expect(Object.values(report.struck)).toEqual(Array(count).fill(1));
  expect(report.calls.ran).toBeGreaterThan(0);
  expect(report.messages.delivered).toBeGreaterThanOrEqual(2);
}

test('through one fault of each kind, nothing runs unallowed and no answer or message is lost', () =>
  oneOfEach(
    Object.keys(FAULTS).filter((kind) => !(kind in LINK_FAULTS)),
    2,
  ));

test('the same holds on a linked machine, through each fault of the link', () =>
  oneOfEach(['daemon killed', ...Object.keys(LINK_FAULTS)], 1));
