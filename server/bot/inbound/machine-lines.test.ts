import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { BRIEF_MS } from '../../machines/hub/connection.ts';
import { createMachineLines } from './machine-lines.ts';

afterEach(() => vi.useRealTimers());

test('a slow machine’s first message steps aside after a moment, and the next at once', async () => {
  vi.useFakeTimers();
  const placeOf = createMachineLines();
  const aside = [];
  await placeOf(1, 1, () => aside.push('first')).join('box');
  vi.advanceTimersByTime(BRIEF_MS - 1);
  expect(aside).toEqual([]);
  vi.advanceTimersByTime(1);
  void placeOf(1, 1, () => aside.push('second')).join('box');
  vi.advanceTimersByTime(1);
  expect(aside).toEqual(['first', 'second']);
});

test('a session that starts late takes its sender’s messages, unless they have turned elsewhere', async () => {
  const placeOf = createMachineLines();
  const [starting, overtaken] = [placeOf(1, 1, () => {}), placeOf(1, 2, () => {})];
  await starting.join('box', {});
  await overtaken.join('other', {});
  expect(placeOf(1, 2, () => {}).turnTo('here')).toBe(true);

  const deciding = placeOf(1, 1, () => {}).deciding();
  expect([placeOf(1, 2, () => {}).deciding(), placeOf(2, 1, () => {}).deciding()]).toEqual([undefined, undefined]);
  expect([starting.turnTo('new'), overtaken.turnTo('late')]).toEqual([true, false]);
  expect(deciding).toMatchObject({ machine: 'box', sessionId: 'new' });
  starting.leave();
  expect(placeOf(1, 1, () => {}).deciding()).toBeUndefined();
});

test('whichever machines hang, each of the others gets all its messages, in order', async () => {
  const machine = fc.constantFrom('a', 'b', 'c');
  const property = fc.asyncProperty(fc.array(machine), fc.uniqueArray(machine), async (wanted, hung) => {
    const placeOf = createMachineLines();
    const begun = [];
    for (const [at, name] of wanted.entries()) {
      const place = placeOf(1, 1, () => {});
      void place.join(name).then(() => begun.push(at) && !hung.includes(name) && place.leave());
    }
    await new Promise(setImmediate);
    for (const name of new Set(wanted)) {
      const own = [...wanted.keys()].filter((at) => wanted[at] === name);
      expect(begun.filter((at) => wanted[at] === name)).toEqual(hung.includes(name) ? own.slice(0, 1) : own);
    }
  });
  await fc.assert(property, { seed: 1 });
});
