import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createReplyRestorer } from '../contract/reply-frames.ts';
import { openGuards } from '../guards/guards.fixture.ts';
import { makeCredentials, makePrivateKey } from '../guards/leaks/credentials.fixture.ts';
import { createSlimFrames } from './slim-frames.ts';

const ENDED = { reason: 'Ended.', failed: false };
const session = (id, more = {}) => ({ id, ended: null, trouble: null, ...more });
const hello = (more) => ({ type: 'hello', sessions: [], approvals: [], rev: 1, missed: [], ...more });
const event = (sessionId, rev, more = {}) => ({
  type: 'event',
  event: { id: rev, sessionId, rev, type: 'tool', ...more },
});
const reply = (rev, text, more = {}) => event('a', rev, { id: 1, type: 'reply', text, final: false, ...more });

/** One socket, with both of its ends. */
function open(followed?: string, redact = (value) => value) {
  const slim = createSlimFrames(redact, followed);
  const restore = createReplyRestorer();
  const socket = {
    bytes: 0,
    follow: (id) => JSON.parse(slim.follow(id)),
    pass(frame) {
      const text = slim.textOf(frame, () => JSON.stringify(redact(frame)));
      socket.bytes += text?.length ?? 0;
      return text && restore(JSON.parse(text));
    },
  };
  return socket;
}

test('a hello leaves out the ended sessions that nothing on screen needs, and counts them', () => {
  const sessions = [
    session('live'),
    session('crashed', { ended: ENDED, trouble: { kind: 'crash' } }),
    ...['open', 'asking', 'old', 'older'].map((id) => session(id, { ended: ENDED })),
  ];
  const { pass } = open('open');
  const sent = pass(hello({ sessions, approvals: [{ sessionId: 'asking' }] }));
  expect([sent.sessions.map(({ id }) => id), sent.leftOut]).toEqual([['live', 'crashed', 'open', 'asking'], 2]);
  const counts = ['old', 'old', 'live', 'new'].map((id) => pass({ type: 'session', session: session(id) }).leftOut);
  expect(counts).toEqual([1, undefined, undefined, undefined]);
});

test('a reconnect catches up with the followed session only, and says when it cannot', () => {
  const missed = [event('a', 1).event, event('b', 2).event];
  expect(open('a').pass(hello({ missed })).missed).toEqual([missed[0]]);
  expect(open('a').pass(hello({ missed: null })).missed).toBeNull();
  expect(open().pass(hello({ missed })).missed).toEqual([]);
});

test('of other sessions only the ends of turns come, and following one says what was left out', () => {
  const { pass, follow } = open('b');
  expect([pass(reply(4, 'Hello')), pass(event('a', 5))]).toEqual([null, null]);
  for (const frame of [event('a', 6, { type: 'turn' }), event('b', 7), { type: 'approval', approval: {} }])
    expect(pass(frame)).toEqual(frame);
  expect([follow('b').withheld, follow('a').withheld]).toEqual([0, 5]);
  expect(pass(reply(8, 'Hello there'))).toEqual(reply(8, 'Hello there'));
  expect(pass(event('b', 9))).toBeNull();
});

test('a socket that is sent no events still learns how far they have come', () => {
  const { pass } = open();
  const sent = Array.from({ length: 250 }, (_, at) => pass(event('a', at + 1))).filter(Boolean);
  expect(sent).toEqual([100, 200].map((rev) => ({ type: 'skipped', rev })));
});

test('a reply that streams in short pieces and is then confirmed twice costs less than three times its size', () => {
  const text = 'All work and no play'.repeat(1000);
  const place = { sessionId: crypto.randomUUID(), turnId: crypto.randomUUID(), position: Date.now(), at: Date.now() };
  const socket = open(place.sessionId);
  let rev = Date.now();
  for (let length = 20; length < text.length; length = Math.max(length + 20, Math.ceil(length * 1.02)))
    socket.pass(reply(++rev, text.slice(0, length), place));
  for (const witnesses of [['stream'], ['stream', 'answer'], ['stream', 'answer', 'transcript']])
    expect(socket.pass(reply(++rev, text, { ...place, final: true, witnesses })).event).toMatchObject({
      text,
      witnesses,
    });
  expect(socket.bytes).toBeLessThan(3 * text.length);
});

test('a secret that spans pieces is shown just as a whole frame would show it', () => {
  const { redactor } = openGuards();
  const secrets = [...makeCredentials(), makePrivateKey()].map(({ text }) => text);
  fc.assert(
    fc.property(fc.constantFrom(...secrets), fc.array(fc.nat(), { minLength: 1, maxLength: 4 }), (secret, cuts) => {
      const text = `Use this:\n${secret}\nand go on.`;
      const { pass } = open('a', redactor.redactValue);
      const ends = [...cuts.map((cut) => cut % text.length).sort((a, b) => a - b), text.length];
      const shown = ends.map((end, rev) => pass(reply(rev, text.slice(0, end))).event.text);
      expect(shown).toEqual(ends.map((end) => redactor.redact(text.slice(0, end))));
      expect(shown.at(-1)).toContain('[REDACTED]');
    }),
    { seed: 17, numRuns: 150 },
  );
});

test('whatever becomes of any number of replies, the app has each as it was stored', () => {
  const change = fc.record({
    id: fc.nat(11),
    cut: fc.nat(6),
    piece: fc.string({ unit: fc.constantFrom('a', '\n', '😀', '😁', '"'), maxLength: 4 }),
    fields: fc.record(
      { position: fc.nat(2), turnId: fc.constantFrom('t', undefined), pictures: fc.constant([{ id: 'p' }]) },
      { requiredKeys: ['position'] },
    ),
  });
  fc.assert(
    fc.property(fc.array(change, { maxLength: 80, size: 'max' }), (changes) => {
      const { pass } = open('a');
      const texts = new Map();
      for (const [rev, { id, cut, piece, fields }] of changes.entries()) {
        texts.set(id, (texts.get(id) ?? '').slice(0, cut) + piece);
        const frame = reply(rev, texts.get(id), { id, ...fields });
        expect(pass(frame)).toEqual(frame);
      }
    }),
    { seed: 17 },
  );
});
