import { expect, test } from 'vitest';
import { codeOf } from '../../e2e/harness/authenticator.ts';
import { ADMIN, CLI, OWNER, outcome } from '../access/access.fixture.ts';
import { openGuards } from './guards.fixture.ts';

test('only the owner changes a switch, and each one reaches the settings', () => {
  const { switches, codes } = openGuards();
  codes.enroll(CLI);
  const flags = Object.entries(switches.get(ADMIN).switches).map(([name, on]) => [name, !on]);
  const wanted = { ...Object.fromEntries(flags), injectionGuard: 'block', graceMinutes: 60 };
  expect(outcome(() => switches.change(ADMIN, wanted))).toBe('forbidden');
  expect(switches.change(OWNER, wanted).switches).toEqual(wanted);
});

test('codes cannot be switched on with no authenticator, nor off without a code', () => {
  const { switches, codes } = openGuards();
  expect(() => switches.change(OWNER, { otp: true })).toThrow('Set up an authenticator first');
  const { secret } = codes.enroll(CLI);
  switches.change(OWNER, { otp: true });
  expect(outcome(() => switches.change(OWNER, { otp: false }))).toBe('bad_code');
  expect(switches.change(OWNER, { otp: false, code: codeOf(secret) }).switches.otp).toBe(false);
});

test('the audit log names who switched it on and off', async () => {
  const { switches, audit } = openGuards();
  switches.change(OWNER, { audit: true });
  switches.change(OWNER, { audit: false });
  const named = (await audit.list(CLI, { limit: 9 })).entries.filter(({ actor }) => actor?.id === OWNER.id);
  expect(named.map(({ detail }) => detail)).toEqual([{ audit: false }, { audit: true }]);
});
