import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findPaths, makeFolders } from '../../config/paths.ts';
import { createHostedDriver } from './driver.ts';
import { spawnHost } from './socket.ts';

vi.mock('./socket.ts', async (original) => ({ ...(await original()), spawnHost: vi.fn() }));

test('a host that has not listened in time is ended, so that it cannot start a session that counts as over', async () => {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'aipager-'));
  const paths = findPaths({ HOME: home, AIPAGER_HOME: home });
  makeFolders(paths);
  const late = spawn('sleep', ['600']);
  spawnHost.mockReturnValue(late);
  vi.useFakeTimers({ toFake: ['Date'] });
  const heard = [];
  const db = { afterCommit: (work) => work() };
  const driver = createHostedDriver({
    paths,
    db,
    log: pino({ enabled: false }),
    dispatch: (_, one) => heard.push(one),
  });
  onTestFinished(() => {
    vi.useRealTimers();
    driver.close();
    late.kill();
    fs.rmSync(home, { recursive: true });
  });

  driver.start('s', { program: 'claude', curl: 'curl', cwd: home, env: {}, settings: {}, args: [], model: null });
  const exited = once(late, 'exit');
  vi.setSystemTime(Date.now() + 60_000);

  await driver.gone('s');
  expect(heard).toMatchObject([{ type: 'agent.exited', exit: null }]);
  expect(await exited).toEqual([null, 'SIGKILL']);
});
