import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readRunningRecord } from '../../claude/records/running.ts';
import { sleepingClaude } from './claude.fixture.ts';
import { endClaude } from './ending.ts';
import { identityInRow } from './identity.ts';
import { createRunning } from './running.ts';

const onLinux = test.runIf(process.platform === 'linux');

function scratch() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'aipager-running-'));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  return { home, running: createRunning(() => [home, `${home}/.`]) };
}

test('a process is listed once, with the session that hosts it, and no longer when it was killed', async () => {
  const { home, running } = scratch();
  const { child, pid } = await sleepingClaude(home, '/shop', { status: 'shell' }, { AIPAGER_SESSION: 'abc123' });
  fs.writeFileSync(path.join(home, 'sessions/7.json'), '{"pid": 7, "sess');
  expect(running.all()).toMatchObject([{ pid, status: 'idle', hasBackgroundCommand: true, isSure: true }]);
  if (process.platform === 'linux') expect(running.all()[0].hostedAs).toBe('abc123');
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(running.all()).toEqual([]);
});

test('a process that has been given the pid of a stale record is neither listed nor signalled', async () => {
  const { home, running } = scratch();
  const { child, pid } = await sleepingClaude(home, '/shop', { procStart: '1', startedAt: Date.now() - 60_000 });
  expect(running.all()).toEqual([]);
  await endClaude(readRunningRecord(home, pid));
  child.kill('SIGUSR2');
  expect((await once(child, 'exit'))[1]).toBe('SIGUSR2');
});

onLinux("a container's record counts as a writer for a while, and its process is never taken for sure", async () => {
  const { home, running } = scratch();
  const { write } = await sleepingClaude(home, '/shop', { procStart: '1', pidDomain: 'linux:0:pid:[1]' });
  expect(running.all()).toMatchObject([{ isSure: false }]);
  write({ statusUpdatedAt: Date.now() - 3_600_000 });
  expect(running.all()).toEqual([]);
});

test('without /proc, a process that began after its record was made is another one', () => {
  const row = 'S+   ttys003  Thu Dec  3 20:13:52 2026     claude --continue TERM=xterm AIPAGER_SESSION=abc123\n';
  const at = (time: string) => ({ startedAt: Date.parse(`2026-12-03T${time}Z`) });
  expect(identityInRow(row, at('20:13:52.400'))).toEqual({
    isSure: true,
    hostedAs: 'abc123',
    terminal: '/dev/ttys003',
  });
  expect(identityInRow(row, at('20:13:51'))).toBeNull();
  expect(identityInRow(row.replace('claude', 'vim'), at('20:13:53'))).toBeNull();
  expect(identityInRow('', at('20:13:53'))).toBeNull();
});
