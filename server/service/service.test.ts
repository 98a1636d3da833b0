import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { startPuppet } from '../../e2e/stand-ins/puppet.ts';
import { findPaths } from '../config/paths.ts';
import { launcherScript, loginCommand } from './launcher.ts';
import { openService } from './service.ts';

const root = fs.mkdtempSync(path.join(os.tmpdir(), 'aipager-service-'));
afterAll(() => fs.rmSync(root, { recursive: true }));

test('any folder name passes through the login shell and the launcher as it is', () => {
  const name = fc.string({ unit: fc.constantFrom(...' \'"$`\\%&;*!é#a\n'), minLength: 1 });
  fc.assert(
    fc.property(name, (odd) => {
      const folder = path.join(root, odd);
      const [entry, launcher] = [path.join(root, 'main.cjs'), path.join(folder, 'service.sh')];
      fs.mkdirSync(folder, { recursive: true });
      fs.writeFileSync(entry, 'console.log(JSON.stringify(process.env))');
      fs.writeFileSync(launcher, launcherScript(entry, { PATH: `${folder}:.`, AIPAGER_HOME: folder, SECRET: 'x' }));
      const [shell, ...args] = loginCommand(launcher, '/bin/tcsh');
      const printed = execFileSync(shell, args, { env: { HOME: root, XDG_STATE_HOME: '/other' }, encoding: 'utf8' });
      const env = JSON.parse(printed.trim().split('\n').at(-1));
      expect(env.AIPAGER_HOME).toBe(folder);
      expect(env.PATH.startsWith(`${folder}:/`)).toBe(true);
      expect([env.SECRET, env.XDG_STATE_HOME]).toEqual([undefined, undefined]);
    }),
    { seed: 1, numRuns: 15 },
  );
});

test('on macOS it is an agent that is loaded, left its sessions, and unloaded', async () => {
  let loaded = false;
  const launchctl = await startPuppet(({ args: [verb], out }) => {
    if (verb !== 'enable' && loaded === (verb === 'bootstrap')) return 5;
    if (verb === 'print') out('aipager.daemon = {\n\tstate = running\n\tpid = 4242\n}\n');
    if (verb.startsWith('boot')) loaded = verb === 'bootstrap';
    return 0;
  });
  onTestFinished(launchctl.close);
  launchctl.install(path.join(root, 'bin'), 'launchctl');
  vi.stubEnv('PATH', path.join(root, 'bin'));
  vi.stubEnv('SHELL', '/bin/zsh');
  const service = openService(findPaths({ HOME: path.join(root, 'R&D') }), 'darwin');

  await expect(service.start()).rejects.toThrow('aipager service install');
  await service.install();
  await service.start();
  await service.start();
  const { file, pid } = await service.status();
  expect(pid).toBe(4242);
  const plist = fs.readFileSync(file, 'utf8');
  expect(plist).toContain('<key>AbandonProcessGroup</key><true/>');
  expect(plist).toMatch(/<string>\/bin\/zsh<\/string><string>-l<\/string>.*R&#38;D/);

  await service.uninstall();
  expect([loaded, fs.existsSync(file)]).toEqual([false, false]);
});
