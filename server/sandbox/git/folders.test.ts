import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openShop } from '../../approvals/judge/shop.fixture.ts';
import { gitLayout, trackedAmong } from './folders.ts';

test('git is asked what it tracks again after a failure, for other files, and once the index has changed', () => {
  const { workspace, home, put } = openShop();
  const { PATH } = process.env;
  const git = (...args) => execFileSync('git', args, { cwd: workspace, env: { PATH, HOME: home }, stdio: 'pipe' });
  const [first, second] = ['.bashrc', '.zshrc'].map((name) => `${workspace}/${name}`);
  for (const name of ['.bashrc', '.zshrc']) put(name, '');
  for (const args of [['init'], ['add', '.bashrc']]) git(...args);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  function tracked(files: string[], hasGit = true) {
    vi.stubEnv('PATH', hasGit ? PATH : '/nonexistent');
    return trackedAmong(gitLayout(workspace), files);
  }
  expect(tracked([first], false)).toEqual([]);
  expect(tracked([first])).toEqual([first]);
  expect(tracked([first], false)).toEqual([first]);
  expect(tracked([second])).toEqual([]);
  git('add', '.zshrc');
  expect(tracked([second])).toEqual([second]);
});
