import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blocksOf, merge, unsentOf } from './events.ts';

const shown = (events, stored = []) => blocksOf(events, unsentOf(events, stored));

const event = (id, rev, position, entry) => ({ id, rev, position, sessionId: 's', at: 0, ...entry });
const reply = (id, rev, text = '') => event(id, rev, id, { type: 'reply', text, final: false });
const call = (id, parent?) => event(id, id, id, { type: 'tool', toolUseId: `use-${id}`, parent });
const message = (id, state, via = 'app') =>
  event(id, id, id, { type: 'message', messageId: `m${id}`, state, author: { via } });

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
  expect(unsentOf(held, []).map(({ id }) => id)).toEqual([1, 3]);
  expect(shown(held).map(({ id }) => id)).toEqual([2]);

  const later = merge(held, [{ ...message(1, 'delivered'), rev: 5, position: 5 }]);
  expect(unsentOf(later, []).map(({ id }) => id)).toEqual([3]);
  expect(shown(later).map(({ id }) => id)).toEqual([2, 1]);
});

test('a subagent’s calls nest under the call that started it, even after other text', () => {
  const blocks = shown([call(1), call(2), reply(3, 3), call(4, 'use-1'), call(5, 'use-4'), call(6)]);
  const shape = (calls) => calls.map(({ event, calls }) => (calls.length ? [event.id, shape(calls)] : event.id));
  expect(blocks.map((block) => (block.type === 'calls' ? shape(block.calls) : block.type))).toEqual([
    [[1, [[4, [5]]]], 2],
    'reply',
    [6],
  ]);
});

test('a subagent’s call is still shown when its parent is on an earlier page', () => {
  expect(shown([call(7, 'use-1')])).toMatchObject([{ type: 'calls', calls: [{ event: { id: 7 } }] }]);
});

test('a failed prompt from the desk is in the timeline, unless the daemon can send it again', () => {
  const held = [message(1, 'failed', 'desk'), message(2, 'failed', 'desk')];
  expect(shown(held, [2]).map(({ id }) => id)).toEqual([1]);
  expect(unsentOf(held, [2]).map(({ id }) => id)).toEqual([2]);
});

test('a turn shows its task list once, as it last stood, and a failed change to it keeps its row', () => {
  const list = (id, state, checklist?) => ({ ...call(id), tool: 'TaskUpdate', state, checklist });
  const items = [{ id: '1', text: 'Write it', state: 'pending' }];
  const end = event(5, 5, 5, { type: 'turn' });
  const events = [call(1), list(2, 'done', items), call(3), list(4, 'done', items), end];
  const next = [list(6, 'done', items), list(7, 'failed'), list(8, 'running')];
  expect(shown([...events, ...next]).map(({ type, id, calls }) => [type, id, calls?.length])).toEqual([
    ['calls', 1, 2],
    ['checklist', 4, undefined],
    ['turn', 5, undefined],
    ['checklist', 6, undefined],
    ['calls', 7, 1],
  ]);
});

test("a message that waited on the hub is replaced by its machine's line for it, in either order", () => {
  const [waiting, arrived] = [{ ...message(7, 'queued'), id: -1, rev: 1 }, message(7, 'delivered')];
  expect([merge([waiting], [arrived]), merge([arrived], [waiting])]).toEqual([[arrived], [arrived]]);
});
