import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findPaths } from '../../server/config/paths.ts';
import { installHooks } from '../../server/host/outside/installation.ts';
import { outsideHooks } from './outside.ts';

test('doctor names hooks that nobody answers, that are switched off, and that have lost a part', async () => {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'aipager-doctor-'));
  vi.stubEnv('CLAUDE_CONFIG_DIR', home);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    fs.rmSync(home, { recursive: true });
  });
  const paths = findPaths({ HOME: home });
  const check = async (daemon = null) => Object.values(await outsideHooks({ paths, daemon })).join(': ');
  expect(await check()).toMatch(/^ok: .*`aipager outside on`/);

  installHooks(paths, home);
  expect(await check()).toMatch(/^note: .*only the emergency stop/);
  expect(await check({ running: true })).toMatch(/^failed: The daemon does not answer/);
  const file = path.join(home, 'settings.json');
  const { hooks } = JSON.parse(fs.readFileSync(file, 'utf8'));
  fs.writeFileSync(file, JSON.stringify({ hooks, disableAllHooks: true }));
  expect(await check()).toMatch(/^failed: disableAllHooks in /);
  fs.writeFileSync(file, JSON.stringify({ hooks: { ...hooks, PreToolUse: [] } }));
  expect(await check()).toMatch(/^failed: .*incomplete/);
  installHooks(paths, home);
  expect(await check()).toMatch(/^note: /);
});
