import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { beforeAll, expect, test, vi } from 'vitest';
import { findSecrets } from './find.ts';

const DEFAULTS = { enabled: true, sensitivity: 0.7, high_entropy_tokens: true };
const git = (...args) => execFileSync('git', args, { encoding: 'utf8', maxBuffer: 1 << 28 });
const hits = (text) => findSecrets(text, DEFAULTS).map(({ start, end }) => text.slice(Math.max(0, start - 20), end));

// A copy that is no checkout gets a history of one commit, kept elsewhere.
beforeAll(() => {
  if (fs.existsSync('.git')) return;
  const history = fs.mkdtempSync(`${os.tmpdir()}/history-`);
  vi.stubEnv('GIT_DIR', history).stubEnv('GIT_WORK_TREE', process.cwd());
  git('init', '-q');
  git('add', '-A');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Add the source');
  return () => fs.rmSync(history, { recursive: true });
});

test("nothing in this project's source, docs or lock file is redacted", () => {
  const files = git('ls-files', '-z', ':!*.png', ':!*.db').split('\0').filter(fs.existsSync);
  expect(files).toContain('package-lock.json');
  expect(files.flatMap((file) => hits(fs.readFileSync(file, 'utf8')).map((hit) => `${file}: ${hit}`))).toEqual([]);
});

test("nothing in this project's git log is redacted", () => {
  const log = git('log', '--format=fuller', '--parents', '--raw', '--no-abbrev', '--stat');
  expect(log).toMatch(/^commit [0-9a-f]{40}/);
  expect(hits(log)).toEqual([]);
});
