import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createReplyRestorer } from '../../server/contract/reply-frames.ts';
import { createSlimFrames } from '../../server/http/slim-frames.ts';
import { createFeed, isWithin } from './feed.ts';

const PAGE = 4;
const CATCH_UP = 6;

/** A daemon and an app, between which every frame, request and reply waits until the test lets it go on. */
function openLink() {
  const stored = new Map();
  const all = () => [...stored.values()].sort((a, b) => a.position - b.position);
  const own = () => all().filter(({ sessionId }) => sessionId === 'a');
  const waiting = { up: [], down: [], requests: [], replies: [] };
  const app = { feed: null, lastRev: 0, restore: null, fetches: 0 };
  let rev = 0;
  let slim = null;

  function pageOf({ before = Number.POSITIVE_INFINITY, from }) {
    const found = own().filter(({ position }) => (from === undefined ? position < before : position >= from));
    return {
      events: from === undefined ? found.slice(-PAGE) : found.slice(0, PAGE),
      more: found.length > PAGE,
      unsent: [],
    };
  }

  function fetchPage(range) {
    app.fetches++;
    return new Promise((resolve) =>
      waiting.requests.push(() => {
        const page = pageOf(range);
        waiting.replies.push(() => resolve(page));
      }),
    );
  }

  function receive(text) {
    const frame = app.restore(JSON.parse(text));
    app.lastRev = Math.max(app.lastRev, frame.event?.rev ?? frame.rev ?? 0);
    app.feed?.receive(frame);
  }

  const send = (text) => text && waiting.down.push(() => receive(text));
  const pass = (frame) => send(slim?.textOf(frame, () => JSON.stringify(frame)));
  const follow = (id) => waiting.up.push(() => send(slim.follow(id)));
  const hello = (missed) => pass({ type: 'hello', sessions: [], approvals: [], rev, missed });

  function put(event) {
    stored.set(event.id, { ...event, rev: ++rev });
    pass({ type: 'event', event: stored.get(event.id) });
  }

  const add = (sessionId, type) => put({ id: rev + 1, position: rev + 1, sessionId, type, text: '' });
  const pick = (list, n) => list[n % list.length];
  const takeAny = (list, n) => list.splice(n % (list.length || 1), 1)[0]?.();

  const acts = {
    add: () => add('a', 'reply'),
    endOtherTurn: () => add('b', 'turn'),
    grow: (n) => put({ ...pick(own(), n), text: `${pick(own(), n).text}${n}` }),
    move: (n) => put({ ...pick(own(), n), position: rev + 1 }),
    up: () => waiting.up.shift()?.(),
    down: () => waiting.down.shift()?.(),
    request: (n) => takeAny(waiting.requests, n),
    reply: (n) => takeAny(waiting.replies, n),
    greet: () => hello([]),
    drop() {
      slim = null;
      for (const list of [waiting.up, waiting.down]) list.length = 0;
    },
    connect() {
      if (slim) return;
      waiting.up.length = 0;
      slim = createSlimFrames((value) => value, app.feed ? 'a' : undefined);
      app.restore = createReplyRestorer();
      const missed = all().filter((event) => event.rev > app.lastRev);
      hello(missed.length < CATCH_UP ? missed : null);
      if (app.feed) send(slim.follow('a'));
    },
    open(n) {
      if (app.feed) return;
      app.feed = createFeed('a', fetchPage);
      if (slim) follow('a');
      void app.feed.load(n % 3 === 1 ? pick(own(), n).position : undefined);
    },
    close() {
      if (slim && app.feed) follow(null);
      app.feed = null;
    },
    earlier: () => void app.feed?.loadEarlier(),
    later: () => void app.feed?.loadLater(),
    narrow(n) {
      const event = app.feed && pick(shown(), n);
      if (event) app.feed.narrow(n % 2 ? { from: event.position } : { to: event.position });
    },
  };

  const shown = () => app.feed.stretch.get().events.filter((event) => isWithin(app.feed.stretch.get(), event));

  async function settle() {
    do {
      for (const list of Object.values(waiting)) while (list.length > 0) list.shift()();
      await setImmediate();
    } while (Object.values(waiting).some((list) => list.length > 0));
  }

  for (let count = 0; count < 10; count++) acts.add();
  acts.connect();
  return { acts, app, own, shown, settle };
}

test('whatever the order of pages, frames, reconnects and scrolling, the timeline ends up as it is stored', async () => {
  const names = [
    ...Object.keys(openLink().acts),
    ...'add grow up down down request request reply reply connect open'.split(' '),
  ];
  const steps = fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(30)), { maxLength: 70, size: 'max' });
  await fc.assert(
    fc.asyncProperty(steps, async (chosen) => {
      const { acts, app, own, shown, settle } = openLink();
      await settle();
      for (const [name, n] of [...chosen, ['connect'], ['open', 0]]) {
        acts[name](n);
        if (name === 'reply') await setImmediate();
      }
      await settle();
      const stretch = app.feed.stretch.get;
      expect(shown()).toEqual(own().filter((event) => isWithin(stretch(), event)));
      while (stretch().from || stretch().to) {
        acts[stretch().from ? 'earlier' : 'later']();
        await settle();
      }
      expect(shown()).toEqual(own());
    }),
    { seed: 17, numRuns: 1000 },
  );
});

test('a session is fetched once when it opens, and not again for a short gap', async () => {
  const { acts, app, own, shown, settle } = openLink();
  await settle();
  for (const name of ['add', 'open']) acts[name](0);
  await settle();
  for (const name of ['drop', 'add', 'connect', 'greet']) acts[name]();
  await settle();
  expect([app.fetches, shown()]).toEqual([1, own().slice(-PAGE - 1)]);
});

test('an event between the page and a `follow` that is lost with the socket is not missed', async () => {
  const { acts, own, shown, settle } = openLink();
  await settle();
  for (const name of ['open', 'request', 'reply']) acts[name](0);
  await setImmediate();
  for (const name of ['add', 'endOtherTurn', 'down', 'drop', 'connect']) acts[name]();
  await settle();
  expect(shown()).toEqual(own().slice(-PAGE));
});
