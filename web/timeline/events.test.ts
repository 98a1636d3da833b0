import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blocksOf, merge, unsentOf } from './events.ts';

const event = (id, rev, position, entry) => ({ id, rev, position, sessionId: 's', at: 0, ...entry });
const reply = (id, rev, text = '') => event(id, rev, id, { type: 'reply', text, final: false });
const call = (id, parent?) => event(id, id, id, { type: 'tool', toolUseId: `use-${id}`, parent });
const message = (id, state) => event(id, id, id, { type: 'message', state });

test('pages and live frames give the same timeline in whatever order they arrive', () => {
  const copies = fc.array(fc.integer({ min: 1, max: 6 })).map((ids) => ids.map((id, rev) => reply(id, rev, `${rev}`)));
  const twoOrders = copies.chain((all) =>
    fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
  );
  fc.assert(
    fc.property(twoOrders, ([inOrder, shuffled]) => {
      const newest = [...new Map(inOrder.map((one) => [one.id, one])).values()].sort((a, b) => a.id - b.id);
      expect(shuffled.reduce((held, one) => merge(held, [one]), [])).toEqual(newest);
    }),
    { seed: 1 },
  );
});

test('a queued message takes its place in the timeline only when it is delivered', () => {
  const held = [message(1, 'queued'), reply(2, 2), message(3, 'failed'), message(4, 'removed')];
  expect(unsentOf(held).map(({ id }) => id)).toEqual([1, 3]);
  expect(blocksOf(held).map(({ id }) => id)).toEqual([2]);

  const later = merge(held, [{ ...message(1, 'delivered'), rev: 5, position: 5 }]);
  expect(unsentOf(later).map(({ id }) => id)).toEqual([3]);
  expect(blocksOf(later).map(({ id }) => id)).toEqual([2, 1]);
});

test('a subagent’s calls nest under the call that started it, even after other text', () => {
  const blocks = blocksOf([call(1), call(2), reply(3, 3), call(4, 'use-1'), call(5, 'use-4'), call(6)]);
  const shape = (calls) => calls.map(({ event, calls }) => (calls.length ? [event.id, shape(calls)] : event.id));
  expect(blocks.map((block) => (block.type === 'calls' ? shape(block.calls) : block.type))).toEqual([
    [[1, [[4, [5]]]], 2],
    'reply',
    [6],
  ]);
});

test('a subagent’s call is still shown when its parent is on an earlier page', () => {
  expect(blocksOf([call(7, 'use-1')])).toMatchObject([{ type: 'calls', calls: [{ event: { id: 7 } }] }]);
});
