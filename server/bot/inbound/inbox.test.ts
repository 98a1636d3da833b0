import { pino } from 'pino';
import { expect, test, vi } from 'vitest';
import { openDatabase } from '../../store/database.ts';
import { createInbox } from './inbox.ts';

const CONNECTION = { botId: 7 };
const eventually = (check) => vi.waitFor(check, { timeout: 20_000 });
const message = (messageId, text, more = {}) => ({
  chatId: 1,
  messageId,
  text,
  from: { id: 1, name: 'Dev' },
  isToBot: false,
  files: [],
  ...more,
});

/** An inbox whose handler never finishes a message that says "slow" or "aside", unless `isQuick`. */
function open(db = openDatabase(':memory:'), isQuick = false) {
  const handled = [];
  const inbox = createInbox({ db, log: pino({ enabled: false }) }, async (incoming, { signal }, stepAside) => {
    if (incoming.text === 'aside') stepAside();
    if (['slow', 'aside'].includes(incoming.text) && !isQuick)
      await new Promise((_, reject) => signal.addEventListener('abort', reject));
    handled.push(incoming);
  });
  return { db, inbox, handled, texts: () => handled.map(({ text }) => text) };
}

test('a message that Telegram delivers twice is handled once', async () => {
  const { inbox, texts } = open();
  inbox.accept(CONNECTION, message(1, 'one'));
  await eventually(() => expect(texts()).toEqual(['one']));
  inbox.accept(CONNECTION, message(1, 'one'));
  inbox.accept(CONNECTION, message(2, 'two'));
  await eventually(() => expect(texts()).toEqual(['one', 'two']));
});

test('a slow message holds up its own chat but not /estop, and what waited is handled after a restart', async () => {
  const { db, inbox, texts } = open();
  for (const [at, text] of ['slow', 'next', '/estop'].entries()) inbox.accept(CONNECTION, message(at, text));
  inbox.accept(CONNECTION, message(1, 'other chat', { chatId: 2 }));
  await eventually(() => expect(texts()).toEqual(['/estop', 'other chat']));
  await inbox.stop();
  const restarted = open(db, true);
  restarted.inbox.resume(CONNECTION);
  await eventually(() => expect(restarted.texts()).toEqual(['slow', 'next']));
});

test('a message that steps aside lets its chat go on, and is still handled after a restart', async () => {
  const { db, inbox, texts } = open();
  for (const [at, text] of ['aside', 'next'].entries()) inbox.accept(CONNECTION, message(at, text));
  await eventually(() => expect(texts()).toEqual(['next']));
  await inbox.stop();
  const restarted = open(db, true);
  restarted.inbox.resume(CONNECTION);
  await eventually(() => expect(restarted.texts()).toEqual(['aside']));
});

test('files sent together become one message', async () => {
  const { inbox, handled } = open();
  const files = ['a', 'b'].map((id) => ({ id, name: `${id}.jpg`, bytes: 1 }));
  inbox.accept(CONNECTION, message(1, 'compare these', { album: 'x', files: [files[0]] }));
  inbox.accept(CONNECTION, message(2, '', { album: 'x', files: [files[1]] }));
  await eventually(() => expect(handled).toMatchObject([{ text: 'compare these', files }]));
});

test('a message that met a full disk is handled later, with no other message to prompt that', async () => {
  const handle = vi
    .fn()
    .mockRejectedValueOnce(Object.assign(new Error('database or disk is full'), { code: 'ERR_SQLITE_ERROR' }));
  createInbox({ db: openDatabase(':memory:'), log: pino({ enabled: false }) }, handle).accept(
    CONNECTION,
    message(1, 'one'),
  );
  await eventually(() => expect(handle).toHaveBeenCalledTimes(2));
});
