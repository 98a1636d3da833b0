import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkFlood } from '../../../e2e/stand-ins/bot-api-rules.ts';
import { openDatabase } from '../../store/database.ts';
import { bold, rich, styled } from '../render/rich.ts';
import { createOutbox, PRIORITY } from './outbox.ts';
import { createRateLimiter } from './rate-limiter.ts';
import { withRedaction } from './redaction.ts';

const open = (db = openDatabase(':memory:')) => createOutbox(db, () => {});
const post = (key, more = {}) => ({
  chatId: 1,
  key,
  priority: PRIORITY.notice,
  readers: 'members',
  sessionId: 's',
  content: { body: rich(key) },
  ...more,
});

function drain(outbox, chatId = 1) {
  const texts = [];
  for (let row = outbox.next(chatId); row; row = outbox.next(chatId)) {
    texts.push(row.content.body.text);
    outbox.settle(row, { botId: 7, messageId: row.id });
  }
  return texts;
}

test('each post goes once, requests ahead of answers and otherwise in order, also after a restart', () => {
  const posts = fc.array(
    fc.record({ key: fc.nat(15).map(String), chatId: fc.constantFrom(1, 2), priority: fc.nat(2) }),
    { maxLength: 40 },
  );
  fc.assert(
    fc.property(posts, (all) => {
      const db = openDatabase(':memory:');
      for (const one of all) open(db).add(post(one.key, one));
      const first = all.filter(({ chatId }) => chatId === 1);
      const distinct = first.filter(({ key }, at) => first.findIndex((other) => other.key === key) === at);
      expect(drain(open(db))).toEqual(distinct.toSorted((a, b) => a.priority - b.priority).map(({ key }) => key));
      for (const one of all) open(db).add(post(one.key, one));
      expect(drain(open(db))).toEqual([]);
      db.close();
    }),
    { seed: 3, numRuns: 50 },
  );
});

test('a chat ends up showing the last content, however changes and deliveries interleave', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom('a', 'b', 'c', 'begin', 'finish'), { maxLength: 30 }), (steps) => {
      const db = openDatabase(':memory:');
      const outbox = open(db);
      let [wanted, shown, inFlight] = [];
      for (const step of [...steps, 'finish', 'begin', 'finish']) {
        if (step === 'begin') inFlight ??= outbox.next(1);
        else if (step !== 'finish') {
          wanted = step;
          outbox.show(post('card', { content: { body: rich(step) } }));
        } else if (inFlight) {
          shown = inFlight.content.body.text;
          outbox.settle(inFlight, { botId: 7, messageId: 1 });
          inFlight = undefined;
        }
      }
      expect([shown, outbox.next(1)]).toEqual([wanted, undefined]);
      db.close();
    }),
    { seed: 3, numRuns: 60 },
  );
});

test('a post can be taken back only until it is on its way', async () => {
  const outbox = open();
  outbox.add(post('first'));
  outbox.add(post('second'));
  expect(outbox.cancel(outbox.next(1))).toBe(true);
  const row = outbox.next(1);
  await outbox.whileSending(row, async () => expect(outbox.cancel(row)).toBe(false));
  expect(drain(outbox)).toEqual(['second']);
  expect(outbox.cancel(row)).toBe(false);
});

test('a held answer goes when its hold ends if it is still wanted, or ahead of a later one', () => {
  const outbox = open();
  const later = Date.now() + 3_600_000;
  outbox.add(post('wanted', { heldUntil: 1 }));
  outbox.add(post('seen', { heldUntil: 1 }));
  outbox.add(post('held', { heldUntil: later }));
  expect(drain(outbox)).toEqual([]);
  expect(outbox.release(({ key }) => (key === 'wanted' ? null : 'answer'))).toBe(later);
  expect(drain(outbox)).toEqual(['wanted']);
  outbox.add(post('at once'));
  outbox.release(() => null);
  expect(drain(outbox)).toEqual(['held', 'at once']);
});

test("another bot keeps what is unsent, and forgets the old one's messages", () => {
  const outbox = open();
  outbox.add(post('sent'));
  drain(outbox);
  outbox.add(post('unsent'));
  outbox.noteAttempt(outbox.next(1), 7);
  outbox.adopt(7);
  expect(outbox.ofMessage(1, 1).key).toBe('sent');
  outbox.adopt(8);
  expect(outbox.ofMessage(1, 1)).toBeUndefined();
  expect(drain(outbox)).toEqual(['unsent']);
});

test('no part of a post is stored with a secret in it', () => {
  const outbox = withRedaction(open(), (text) => text.replaceAll('hush', '[redacted]'));
  const link = styled({ type: 'text_link', url: 'https://example.com/hush' }, 'here');
  const buttons = [[{ text: 'hush', callback_data: 'option' }]];
  outbox.add(post('a', { content: { body: bold('say hush'), buttons, file: { name: 'a.txt', text: 'hush' } } }));
  outbox.show(post('b', { chatId: 2, content: { body: link } }));
  expect(outbox.next(1).stored.match(/hush|\[redacted\]/g)).toEqual(Array(3).fill('[redacted]'));
  expect(outbox.next(2).content.body).toEqual({ text: 'here', entities: [] });
});

test("the pace keeps within Telegram's limits in a chat, a group and overall", () => {
  const sends = fc.array(fc.tuple(fc.oneof(fc.constantFrom(1, -1), fc.nat(99)), fc.nat(20)), { size: 'large' });
  fc.assert(
    fc.property(sends, (all) => {
      const pace = createRateLimiter();
      const sent = [];
      let now = 0;
      for (const [chatId, pause] of all) {
        now = Math.max(now + pause, pace.readyAt(chatId));
        pace.note(chatId, now);
        const own = sent.filter((one) => one.chatId === chatId).map(({ at }) => at - now + Date.now());
        checkFlood(own, chatId);
        expect(sent.filter(({ at }) => at > now - 1000).length).toBeLessThan(30);
        sent.push({ chatId, at: now });
      }
    }),
    { seed: 3, numRuns: 30 },
  );
});
