import fs from 'node:fs';
import { expect, test } from 'vitest';
import { codeOf } from '../../e2e/harness/authenticator.ts';
import { ADMIN, CLI, DEVELOPER, OWNER, outcome, VIEWER } from '../access/access.fixture.ts';
import { estopFile, writeEngaged } from './estop-file.ts';
import { openGuards } from './guards.fixture.ts';

test('a developer may stop, only an admin may resume, and the stop outlasts a restart', async () => {
  const { estop, restart, published, actions } = openGuards({ audit: { enabled: true } });
  await expect(estop.engage(VIEWER)).rejects.toMatchObject({ code: 'forbidden' });
  await estop.engage(DEVELOPER);
  await estop.engage(ADMIN);
  expect(restart().estop.state()).toMatchObject({ engaged: true, by: 'Developer' });
  expect(outcome(() => estop.resume(DEVELOPER))).toBe('forbidden');
  expect(estop.resume(ADMIN).engaged).toBe(false);
  expect(published.map((event) => event.estop.engaged)).toEqual([true, false]);
  expect(await actions()).toEqual(['estop.engaged', 'estop.engaged', 'estop.resumed']);
});

test('a stop written by another process is in force at once, and is announced', async () => {
  const { estop, paths, published } = openGuards();
  writeEngaged(paths, 'Owner');
  expect(estop.state().engaged).toBe(true);
  await expect.poll(() => published, { timeout: 20_000 }).toMatchObject([{ type: 'estop', estop: { engaged: true } }]);
});

test.each([
  ['empty', (file) => fs.writeFileSync(file, '')],
  ['cut short', (file) => fs.writeFileSync(file, '{"engaged":fal')],
  ['of another shape', (file) => fs.writeFileSync(file, '{"engaged":"no"}')],
  ['a folder', (file) => fs.mkdirSync(`${file}/inner`, { recursive: true })],
  ['a dangling link', (file) => fs.symlinkSync('gone', file)],
])('state that is %s counts as engaged, says so, and can be cleared', (_, spoil) => {
  const { estop, paths } = openGuards();
  spoil(estopFile(paths));
  expect(estop.state()).toMatchObject({ engaged: true, problem: expect.stringContaining('cannot be read') });
  expect(estop.resume(CLI)).toEqual({ engaged: false, resumeNeedsCode: false });
});

test('a stop that cannot be saved holds all the same', async () => {
  const { estop, paths } = openGuards();
  fs.rmSync(paths.stateDir, { recursive: true });
  fs.symlinkSync('gone/state', paths.stateDir);
  expect(await estop.engage(OWNER)).toMatchObject({ engaged: true, problem: expect.stringContaining('not be saved') });
});

test('with estop.enabled, stopping needs no code, resuming does, and grace is over', async () => {
  const { estop, codes } = openGuards({ estop: { enabled: true }, otp: { grace_minutes: 15 } });
  const { secret } = codes.enroll(CLI);
  codes.verify(OWNER, codeOf(secret), { sessionId: 'one' });
  await estop.engage(OWNER);
  expect(outcome(() => estop.resume(CLI))).toBe('bad_code');
  expect(estop.state().engaged).toBe(true);
  expect(estop.resume(OWNER, codeOf(secret, 1)).engaged).toBe(false);
  expect(codes.isInGracePeriod([OWNER], 'one')).toBe(false);
});
