import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { newBotToken, startBotApi } from '../../../e2e/stand-ins/bot-api.ts';
import { openDatabase } from '../../store/database.ts';
import { createClosedChats } from '../closed-chats.ts';
import { startPoller } from '../connection.ts';
import { bold } from '../render/rich.ts';
import { createOutbox, PRIORITY } from './outbox.ts';
import { createSender } from './sender.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 40_000 });

/** The real connection, outbox and sender, against the Bot API stand-in. */
async function openBot({ onUpdate = (_) => {} } = {}) {
  vi.stubEnv('no_proxy', '*');
  const token = newBotToken();
  const telegram = await startBotApi(token);
  const logged = [];
  const log = pino({}, { write: (line) => logged.push(line) });
  const removed = new Set();
  const audience = { mayRead: (chatId) => !removed.has(chatId), requiresPairing: () => false };
  const outbox = createOutbox(openDatabase(':memory:'), () => sender.wake());
  const sender = createSender({
    outbox,
    audience,
    log,
    connection: () => poller.connection(),
    onMigrated: outbox.move,
    closedChats: createClosedChats(openDatabase(':memory:'), () => {}),
    onHealth() {},
  });
  const heard = [];
  const healths = [];
  const poller = startPoller({
    token,
    log,
    apiRoot: telegram.url,
    onConnect: () => sender.retry(),
    onHealth: () => healths.push(poller.health().detail),
    onUpdate(update) {
      onUpdate(update);
      heard.push(update.message?.text);
    },
  });
  onTestFinished(async () => {
    await poller.close();
    await sender.stop();
    await telegram.close();
  });
  const post = (chatId, text, more = {}) =>
    outbox.add({
      chatId,
      key: text,
      priority: PRIORITY.notice,
      readers: 'members',
      content: { body: bold(text), ...more },
    });
  const texts = (chatId) => telegram.messages(chatId).map(({ text }) => text);
  await eventually(() => expect(poller.health().ok).toBe(true));
  return { token, telegram, outbox, logged, removed, sender, poller, heard, healths, post, texts };
}

test('messages go once and in order through a 429, server errors and a dropped connection', async () => {
  const { telegram, post, texts } = await openBot();
  for (const status of [429, 502, 'reset']) telegram.fail({ status, method: 'sendMessage', retryAfter: 2 });
  for (const text of ['one', 'two', 'three']) post(1, text);
  await telegram.waitFor(1, 'three');
  expect(texts(1)).toEqual(['one', 'two', 'three']);
  const [refused, next] = telegram.calls.filter(({ method }) => method === 'sendMessage');
  expect(next.at - refused.at).toBeGreaterThanOrEqual(2000);
  expect(telegram.refusals).toEqual([]);
});

test('a refused message loses its formatting, then its links, and at last is named as refused', async () => {
  const { telegram, post, sender, logged } = await openBot();
  const allow = { text: 'Allow', callback_data: 'allow:1' };
  const open = { text: 'Open', url: 'https://example.com' };
  const afterRefusals = (times: number, match: string) => {
    telegram.fail({ status: 400, method: 'sendMessage', times });
    post(times, 'card', { buttons: [[allow], [open]] });
    return match ? telegram.waitFor(times, match) : eventually(() => expect(sender.lastLoss()).toBeDefined());
  };
  expect(await afterRefusals(1, 'card')).toMatchObject({ entities: [], buttons: [allow, open], preview: false });
  expect(await afterRefusals(2, 'card')).toMatchObject({ entities: [], buttons: [allow], preview: false });
  expect(await afterRefusals(3, "refused a message from aipager (Bad Request: can't parse")).toMatchObject({
    buttons: [],
  });
  expect(sender.lastLoss()).toBeUndefined();
  await afterRefusals(4, '');
  expect(logged.filter((line) => line.includes("can't parse entities"))).toHaveLength(10);
});

test('where reactions are off, a taken message is answered instead', async () => {
  const { telegram, outbox } = await openBot();
  telegram.fail({ status: 400, method: 'setMessageReaction' });
  outbox.add({ chatId: -5, key: 'taken', priority: PRIORITY.reply, readers: 'members', content: { taken: 9 } });
  expect(await telegram.waitFor(-5, '👌')).toMatchObject({ replyTo: 9, silent: true });
});

test('a text that has outgrown a message or a caption arrives as a file', async () => {
  const { telegram, post } = await openBot();
  post(1, 'a'.repeat(5000));
  post(2, 'b'.repeat(2000), { file: { name: 'command.txt', text: 'make' } });
  expect((await telegram.waitFor(1, 'aaa')).file.content).toBe('a'.repeat(5000));
  expect((await telegram.waitFor(2, 'bbb')).file.content).toBe('make');
});

test('a blocked chat holds up no other, and keeps its messages', async () => {
  const { telegram, post, sender, texts } = await openBot();
  telegram.user({ id: 1 }).block();
  post(1, 'kept');
  post(2, 'delivered');
  await telegram.waitFor(2, 'delivered');
  await eventually(() => expect(sender.stalls().get(1).failure.kind).toBe('closed'));
  telegram.user({ id: 1 }).unblock();
  sender.retry(1);
  await eventually(() => expect(texts(1)).toEqual(['kept']));
});

test('what waited for someone who has been removed is not sent', async () => {
  const { telegram, post, removed, texts } = await openBot();
  telegram.setDown(true);
  post(1, 'private');
  post(2, 'delivered');
  removed.add(1);
  telegram.setDown(false);
  await telegram.waitFor(2, 'delivered');
  expect(texts(1)).toEqual([]);
});

test('messages follow a group that became a supergroup', async () => {
  const { telegram, post, texts } = await openBot();
  telegram.migrate(-5, -1_005_000_000_005);
  post(-5, 'one');
  post(-5, 'two');
  await eventually(() => expect(texts(-1_005_000_000_005)).toEqual(['one', 'two']));
});

test('the bot hears again when Telegram numbers its updates afresh', async () => {
  const { telegram, heard } = await openBot();
  telegram.user({ id: 1 }).send('before');
  await eventually(() => expect([heard, telegram.unconfirmed()]).toEqual([['before'], 0]));
  telegram.renumberUpdates();
  telegram.user({ id: 1 }).send('after');
  await eventually(() => expect(heard).toEqual(['before', 'after']));
});

test('a message that cannot be stored stays at Telegram until it can', async () => {
  const onUpdate = vi.fn().mockImplementationOnce(() => {
    throw new Error('disk full');
  });
  const { telegram, heard, healths } = await openBot({ onUpdate });
  telegram.user({ id: 1 }).send('keep me');
  await eventually(() => expect(heard).toEqual(['keep me']));
  expect(healths).toContainEqual(expect.stringContaining('cannot be stored (disk full)'));
});

test('a network error puts the token in neither the log nor the status', async () => {
  const { telegram, token, post, logged, healths, sender, poller } = await openBot();
  telegram.setDown(true);
  post(1, 'unsent');
  await eventually(() => expect([sender.stalls().size, poller.health().ok]).toEqual([1, false]));
  expect(logged.join()).toContain('Telegram cannot be reached');
  expect([...logged, ...healths].join()).not.toContain(token.split(':')[1]);
});
