import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { Config } from '../../config/schema.ts';
import { openDatabase } from '../../store/database.ts';
import { createOutbox } from './outbox.ts';
import { createRequestCards } from './request-cards.ts';

const DENIED = { result: 'denied', by: { id: 0, name: 'Owner', via: 'desk' } };
const request = (id) => ({
  ...{ id, sessionId: 's', sessionName: 'shop', tool: 'Bash', input: {}, reason: 'No rule allows it.', revision: 0 },
  ...{ decision: { risk: 'medium' }, needsCode: false, outcome: null, createdAt: 0, authors: [] },
  subject: { kind: 'command', command: `touch ${id}`, cwd: '/srv/shop' },
});

/** One owner's chat. Each `start` is another daemon on the same outbox. */
function chatWith(...requests) {
  const outbox = createOutbox(openDatabase(':memory:'), () => {});
  const peek = (id) => requests.find((one) => one.id === id);
  function start() {
    const cards = createRequestCards({
      ...{ outbox, settings: { get: () => Config.parse({}) }, log: pino({ enabled: false }) },
      ...{ redactor: { redactValue: (value) => value }, openButton: () => [], isClosed: () => false },
      approvals: { peek, open: () => requests.filter(({ outcome }) => !outcome) },
      audience: {
        ...{ actor: () => null, authors: () => [1], members: () => [1], groups: () => [], readers: () => 'members' },
        ...{ mayRead: () => true, isLooking: () => false, requiresPairing: () => false },
      },
    });
    onTestFinished(cards.stop);
    cards.syncAll();
    return cards;
  }
  /** Sends and edits all that is due, and returns the texts. */
  function deliver() {
    const texts = [];
    for (let row = outbox.next(1); row; row = outbox.next(1)) {
      texts.push(row.content.body.text);
      outbox.settle(row, { botId: 7, messageId: row.id });
    }
    return texts;
  }
  return { start, deliver };
}

test('a request that closes before its card goes out sends nothing', () => {
  const one = request('a');
  const { start, deliver } = chatWith(one);
  const cards = start();
  one.outcome = DENIED;
  cards.sync('a');
  expect(deliver()).toEqual([]);
});

test('after a restart, only the card that may have gone out unnoted is followed by its outcome', () => {
  const requests = [request('a'), request('b')];
  const { start, deliver } = chatWith(...requests);
  start();
  for (const one of requests) one.outcome = DENIED;
  start();
  expect(deliver()).toEqual([expect.stringMatching(/Denied.*touch a/s)]);
});

test('a request that closes before its new revision goes out still shows its outcome, once', () => {
  const one = request('a');
  const { start, deliver } = chatWith(one);
  const cards = start();
  deliver();
  one.revision = 1;
  cards.sync('a');
  one.outcome = DENIED;
  cards.sync('a');
  cards.sync('a');
  expect(deliver().filter((text) => text.includes('Denied'))).toHaveLength(1);
  cards.sync('a');
  expect(deliver()).toEqual([]);
});
