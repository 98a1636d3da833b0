import { expect, test } from 'vitest';
import { blocksOf, withEarlierIds } from './events.ts';
import { boundsFor } from './narrowing.ts';

const calls = (length, more = {}) =>
  Array.from({ length }, (_, at) => ({ id: at, position: at, type: 'tool', toolUseId: `call${at}`, ...more[at] }));

test('only what is far from the screen is let go, the longer end first', () => {
  expect(boundsFor(calls(240), { first: 230, last: 239 })).toBeNull();
  expect(boundsFor(calls(400), { first: 390, last: 399 })).toEqual({ from: 240 });
  expect(boundsFor(calls(400), { first: 0, last: 10 })).toEqual({ to: 160 });
  expect(boundsFor(calls(900), { first: 300, last: 310 })).toEqual({ to: 460 });
  expect(boundsFor(calls(900), { first: 5, last: 890 })).toBeNull();
});

test('a subagent stays for as long as one of its calls does', () => {
  const nested = { 400: { parent: 'call200' }, 210: { parent: 'call120' }, 100: { parent: 'call5' } };
  expect(boundsFor(calls(500, nested), { first: 490, last: 499 })).toEqual({ from: 120 });
});

test('a run of calls keeps its name when its first ones go or come, and two runs never share one', () => {
  const all = calls(6);
  const first = blocksOf(all.slice(2), []);
  const idsOf = (events) => withEarlierIds(blocksOf(events, []), first).map(({ id }) => id);
  expect([idsOf(all), idsOf(all.slice(4))]).toEqual([[2], [2]]);
  const split = idsOf([...all.slice(2, 4), { id: 9, type: 'reply' }, ...all.slice(4)]);
  expect([split[0], new Set(split).size]).toEqual([2, 3]);
});
