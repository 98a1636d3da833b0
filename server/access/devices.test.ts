import { randomUUID } from 'node:crypto';
import { afterEach, expect, test, vi } from 'vitest';
import { LIMITS } from '../contract/limits.ts';
import { ADMIN, CLI, DEVELOPER, OWNER, openAccess, outcome, VIEWER } from './access.fixture.ts';

afterEach(() => vi.useRealTimers());

function open(enabled = true) {
  const core = openAccess({ security: { device_pairing: { enabled } } });
  const { devices } = core.access;
  function phone(who) {
    const key = randomUUID();
    const ask = () => devices.requestPairing(who, { key, name: 'iPhone' });
    return { key, ask, ...ask(), signIn: () => outcome(() => core.signIn(who, { device: key })) };
  }
  return { ...core, devices, phone };
}

test('a new device gets nothing until its code is confirmed, nor after it is revoked', () => {
  const { devices, phone, signIn, published } = open();
  const mine = phone(DEVELOPER);
  expect([mine.signIn(), outcome(() => signIn(DEVELOPER))]).toEqual(['device_unpaired', 'device_unpaired']);
  expect(outcome(() => signIn(DEVELOPER, { unpaired: true }))).toBe('ok');
  expect(mine.ask().code).toBe(mine.code);
  expect(JSON.stringify(devices.list(CLI))).not.toContain(mine.code);

  devices.confirm(CLI, ` ${mine.code.toLowerCase().replace('-', '')}`);
  expect([mine.signIn(), mine.ask().code]).toEqual(['ok', null]);
  expect(outcome(() => devices.confirm(CLI, mine.code))).toBe('bad_code');

  published.length = 0;
  devices.revoke(DEVELOPER, mine.id);
  expect(mine.signIn()).toBe('device_unpaired');
  expect(published).toEqual([{ type: 'changed', topic: 'people' }]);
});

test("a paired device's key is no good with someone else's launch data", () => {
  const { devices, phone, signIn } = open();
  const viewers = phone(VIEWER);
  devices.confirm(CLI, viewers.code);
  expect(outcome(() => signIn(OWNER, { device: viewers.key }))).toBe('device_unpaired');
});

test('people confirm, see and revoke their own devices and those of people they manage', () => {
  const { devices, phone } = open();
  const [owners, developers] = [phone(OWNER), phone(DEVELOPER)];
  expect(devices.list(VIEWER).devices).toEqual([]);
  expect(devices.list(ADMIN).devices.map(({ id }) => id)).toEqual([developers.id]);
  expect(outcome(() => devices.confirm(VIEWER, developers.code))).toBe('bad_code');
  expect(outcome(() => devices.confirm(ADMIN, owners.code))).toBe('bad_code');
  expect(outcome(() => devices.revoke(ADMIN, owners.id))).toBe('not_found');
  expect(devices.confirm(ADMIN, developers.code).paired).toBe(true);
  expect(devices.confirm(OWNER, owners.code).paired).toBe(true);
});

test('a code lapses, and waiting devices are few', () => {
  vi.useFakeTimers();
  const { devices, phone } = open();
  const last = Array.from({ length: 30 }, () => phone(OWNER)).at(-1);
  expect(devices.list(CLI).devices).toHaveLength(LIMITS.waitingDevicesPerPerson);
  vi.advanceTimersByTime(LIMITS.pairingMinutes * 60_000);
  expect(outcome(() => devices.confirm(CLI, last.code))).toBe('bad_code');
  expect(devices.confirm(CLI, last.ask().code).paired).toBe(true);
});

test('while pairing is off, only an owner can pair ahead', () => {
  const { phone, settings } = open(false);
  const owners = phone(OWNER);
  expect(outcome(() => phone(ADMIN))).toBe('forbidden');
  settings.edit({ set: ['security', 'device_pairing', 'enabled'], value: true });
  expect(owners.signIn()).toBe('ok');
});

test('someone who is removed and added again has no devices', () => {
  const { devices, phone, people } = open();
  const mine = phone(DEVELOPER);
  devices.confirm(CLI, mine.code);
  people.remove(CLI, DEVELOPER.id);
  people.add(CLI, { id: DEVELOPER.id, role: 'developer' });
  expect(mine.signIn()).toBe('device_unpaired');
});

test('a revocation says whether it signed anyone out', () => {
  const { devices, phone, settings } = open(false);
  const [early, later] = [phone(OWNER), phone(OWNER)];
  expect([devices.revoke(OWNER, early.id).signedOut, early.signIn()]).toEqual([false, 'ok']);
  settings.edit({ set: ['security', 'device_pairing', 'enabled'], value: true });
  expect(early.signIn()).toBe('device_unpaired');
  expect(devices.revoke(OWNER, phone(OWNER).id).signedOut, 'it only waited').toBe(false);
  expect([devices.revoke(OWNER, later.id).signedOut, later.signIn()]).toEqual([true, 'device_unpaired']);
});

test('two like devices differ by which one asks, when each was paired and seen, and a name of their own', () => {
  vi.useFakeTimers({ now: 1e12 });
  const { devices, phone } = open(false);
  const first = phone(OWNER);
  vi.advanceTimersByTime(3_600_000);
  const second = phone(OWNER);
  vi.advanceTimersByTime(3_600_000);
  first.signIn();
  devices.rename(OWNER, second.id, 'Work phone');
  expect(outcome(() => devices.rename(ADMIN, first.id, 'Mine now'))).toBe('not_found');
  expect(devices.list(OWNER, first.key).devices).toMatchObject([
    { name: 'iPhone', isCurrent: true, pairedAt: 1e12, seenAt: Date.now() },
    { name: 'Work phone', isCurrent: false, pairedAt: 1e12 + 3_600_000, seenAt: 1e12 + 3_600_000 },
  ]);
});
