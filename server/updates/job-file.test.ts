import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readJob, writeJob } from './job-file.ts';
import { launchUpdate } from './launch.ts';

const paths = { stateDir: fs.mkdtempSync(path.join(os.tmpdir(), 'aipager-job-')) };
const running = {
  program: 'claude',
  state: 'running',
  steps: [],
  outcome: null,
  startedAt: Date.now(),
  pid: process.pid,
};
afterAll(() => fs.rmSync(paths.stateDir, { recursive: true }));

test('a second update is refused while one runs', () => {
  writeJob(paths, running);
  expect(() => launchUpdate(paths, 'aipager')).toThrow('An update of Claude Code is running.');
});

test('an update whose process died, or that a reboot cut, counts as failed', () => {
  for (const cut of [{ pid: spawnSync('true').pid }, { startedAt: 0 }]) {
    writeJob(paths, { ...running, ...cut });
    expect(readJob(paths)).toMatchObject({ state: 'failed', outcome: expect.stringContaining('cut short') });
  }
});
