import fs from 'node:fs';
import path from 'node:path';
import { Secret } from 'otpauth';
import { expect, test, vi } from 'vitest';
import { codeOf, wrongCode } from '../../e2e/harness/authenticator.ts';
import { ADMIN, CLI, DEVELOPER, OWNER, outcome } from '../access/access.fixture.ts';
import { holdClock, openGuards } from './guards.fixture.ts';
import { stepOf } from './totp.ts';

function enrolled(otp = {}) {
  const wait = holdClock();
  const guards = openGuards({ otp, audit: { enabled: true } });
  const { secret } = guards.codes.enroll(CLI);
  const give = (actor, code) => () => guards.codes.verify(actor, code, { sessionId: 'one' });
  return { ...guards, secret, wait, give };
}

test.each([
  [59, '287082'],
  [1111111109, '081804'],
  [1234567890, '005924'],
  [20000000000, '353130'],
])("accepts RFC 6238's code for second %i", (second, code) => {
  const secret = Secret.fromUTF8('1234567890'.repeat(2)).base32;
  holdClock();
  vi.setSystemTime(second * 1000);
  expect(stepOf(code, secret, 0)).toBe(Math.floor(second / 30));
  expect(codeOf(secret)).toBe(code);
});

test('a code works once, for anyone, also after a restart', () => {
  const { secret, give, restart, wait } = enrolled();
  const code = codeOf(secret);
  give(OWNER, `${code.slice(0, 3)} ${code.slice(3)}\r\n`)();
  expect(give(ADMIN, code)).toThrow('That code has been used');
  expect(give(OWNER, codeOf(secret, -1))).toThrow('That code has been used');
  expect(() => restart().codes.verify(OWNER, code)).toThrow('That code has been used');
  wait(0.5);
  expect(outcome(give(OWNER, codeOf(secret)))).toBe('ok');
});

test('a wrong, a late and a missing code are each refused in their own words', () => {
  const { secret, give } = enrolled();
  expect(give(OWNER, wrongCode(secret))).toThrow('That code is wrong');
  expect(give(OWNER, codeOf(secret, -2))).toThrow('That code has expired');
  expect(give(OWNER, codeOf(secret, 2))).toThrow("check both devices' clocks");
  for (const slip of [undefined, '', '12345', '1234567', 'abcdef', '１２３４５６']) {
    expect(give(OWNER, slip)).toThrow('the six digits');
  }
  expect(outcome(give(OWNER, codeOf(secret, -1)))).toBe('ok');
});

test('five misses lock that person out for five minutes, across a restart', async () => {
  const { secret, give, restart, wait, actions } = enrolled();
  for (let miss = 0; miss < 4; miss++) expect(give(DEVELOPER, wrongCode(secret))).toThrow(/wrong\.$/);
  expect(give(DEVELOPER, wrongCode(secret))).toThrow('Try again in 5 minutes');
  expect((await actions()).slice(-2)).toEqual(['code.refused', 'code.locked']);
  wait(4.9);
  expect(outcome(() => restart().codes.verify(DEVELOPER, codeOf(secret)))).toBe('too_fast');
  expect(outcome(give(OWNER, codeOf(secret)))).toBe('ok');
  wait(0.5);
  expect(outcome(give(DEVELOPER, codeOf(secret)))).toBe('ok');
});

test('enrolling again at the machine lifts a lock and retires the old authenticator', () => {
  const { secret, codes, give } = enrolled();
  for (let miss = 0; miss < 5; miss++) outcome(give(CLI, wrongCode(secret)));
  expect(outcome(() => codes.enroll(OWNER))).toBe('forbidden');
  const fresh = codes.enroll(CLI);
  expect(fresh.uri).toMatch(/^otpauth:\/\/totp\/aipager:/);
  expect(outcome(give(CLI, codeOf(secret)))).toBe('bad_code');
  expect(outcome(give(CLI, codeOf(fresh.secret)))).toBe('ok');
});

test('a code is never taken from a chat, and is not used up there', () => {
  const { secret, give } = enrolled();
  expect(give({ ...OWNER, via: 'chat' }, codeOf(secret))).toThrow('never typed in a chat');
  expect(outcome(give(OWNER, codeOf(secret)))).toBe('ok');
});

test("a member's own authenticator replaces the machine's for them alone", () => {
  const { secret, codes, give } = enrolled();
  const own = codes.enroll(CLI, DEVELOPER.id).secret;
  expect(outcome(give(DEVELOPER, codeOf(secret)))).toBe('bad_code');
  expect(outcome(give(ADMIN, codeOf(own)))).toBe('bad_code');
  expect(outcome(give(DEVELOPER, codeOf(own)))).toBe('ok');
  expect(() => codes.enroll(CLI, 99)).toThrow('Nobody here has the id 99');
});

test("grace covers one person's turns in one session, for its minutes", () => {
  const { secret, codes, give, wait } = enrolled({ grace_minutes: 15 });
  give(DEVELOPER, codeOf(secret))();
  wait(14.9);
  expect(codes.isInGracePeriod([DEVELOPER], 'one')).toBe(true);
  expect(codes.isInGracePeriod([DEVELOPER], 'two')).toBe(false);
  expect(codes.isInGracePeriod([DEVELOPER, ADMIN], 'one')).toBe(false);
  expect(codes.isInGracePeriod([], 'one')).toBe(false);
  wait(0.2);
  expect(codes.isInGracePeriod([DEVELOPER], 'one')).toBe(false);
});

test('with no grace, a code covers nothing further', () => {
  const { secret, codes, give } = enrolled();
  give(OWNER, codeOf(secret))();
  expect(codes.isInGracePeriod([OWNER], 'one')).toBe(false);
});

test('an authenticator replaced by another process ends the grace that its codes gave', () => {
  const { secret, codes, give, restart } = enrolled({ grace_minutes: 15 });
  give(OWNER, codeOf(secret))();
  expect(codes.isInGracePeriod([CLI], 'one')).toBe(true);
  restart().codes.enroll(CLI);
  expect(codes.isInGracePeriod([OWNER], 'one')).toBe(false);
});

test.each(['', '{"seeds":', '[]'])('stored state of %j accepts no code until the owner enrols again', (text) => {
  const { secret, codes, give, paths } = enrolled();
  fs.writeFileSync(path.join(paths.stateDir, 'otp.json'), text);
  expect(give(OWNER, codeOf(secret))).toThrow(/cannot be read.*aipager otp enroll/);
  expect(outcome(() => codes.offer(OWNER))).toBe('bad_code');
  expect(outcome(give(OWNER, codeOf(codes.enroll(CLI).secret)))).toBe('ok');
});

test('the app sets up only the first authenticator, and only once its code is confirmed', () => {
  const { codes } = openGuards();
  expect(() => codes.verify(OWNER, '123456')).toThrow('no authenticator is set up');
  expect(outcome(() => codes.offer(ADMIN))).toBe('forbidden');
  const { secret } = codes.offer(OWNER);
  expect(outcome(() => codes.confirm(OWNER, wrongCode(secret)))).toBe('bad_code');
  expect(codes.isEnrolled(OWNER)).toBe(false);
  codes.confirm(OWNER, codeOf(secret));
  expect(codes.isEnrolled(DEVELOPER)).toBe(true);
  expect(outcome(() => codes.offer(OWNER))).toBe('conflict');
});
