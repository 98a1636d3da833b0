import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fillDisk, withSmallDisk } from './small-disk.ts';
import { spread } from './worlds.ts';

function scratchFolder(): string {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'small-disk-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

test('every fault of a count goes to one world, and each world has a seed of its own', () => {
  for (let count = 1; count < 30; count++)
    for (let worlds = 1; worlds < 8; worlds++) {
      const plans = spread({ seed: 5, count, sessions: 2, kinds: [] }, worlds);
      expect(plans.reduce((sum, plan) => sum + plan.count, 0)).toBe(count);
      expect(new Set(plans.filter((plan) => plan.count > 0).map(({ seed }) => seed)).size).toBe(
        Math.min(count, worlds),
      );
    }
});

test('a folder of the machine’s own disk is never filled', () => {
  const folder = scratchFolder();
  expect(() => fillDisk(folder)).toThrow('not a small file system');
  expect(fs.readdirSync(folder)).toEqual([]);
});

test.runIf(process.platform === 'linux')('the small disk gives ENOSPC until it is emptied, and leaves no mount', () => {
  const folder = scratchFolder();
  const script = `
    import fs from 'node:fs';
    import { emptyDisk, fillDisk } from './e2e/faults/small-disk.ts';
    const [, folder] = process.argv;
    const write = () => fs.promises.writeFile(folder + '/note', 'x').then(() => 'written', ({ code }) => code);
    fillDisk(folder);
    console.log(await write());
    emptyDisk(folder);
    console.log(await write(), process.getuid());`;
  const [program, ...words] = withSmallDisk(folder, 2);
  const node = [process.execPath, '--import', 'tsx', '--input-type=module', '-e', script, folder];
  const printed = execFileSync(program, [...words, ...node], { env: { PATH: process.env.PATH } });
  expect(String(printed)).toBe(`ENOSPC\nwritten ${process.getuid()}\n`);
  expect(fs.readdirSync(folder)).toEqual([]);
  expect(fs.readFileSync('/proc/self/mounts', 'utf8')).not.toContain(folder);
});
