import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PAYLOADS, payloadOf } from '../../claude/payloads.fixture.ts';
import { pastes } from '../../claude/terminal/typing.ts';
import {
  busyHost,
  DIALOGS,
  ENTER,
  ESC,
  idleHost,
  MESSAGE,
  openHost,
  pass,
  SCREENS,
  typingHost,
} from '../session.fixture.ts';

const PASTE = pastes(MESSAGE.text);
const DELETION = expect.stringContaining('\x15');
const results = (host) => host.eventsOf('typed').map(({ result }) => result);

test('a message is pasted, entered once it shows in the box, and delivered when its hook comes', async () => {
  const host = await idleHost('hint');
  void host.type(MESSAGE);
  await pass(1000);
  expect(host.keys()).toEqual([PASTE]);
  expect(host.view().typing).toBe('m1');
  await host.show('draft');
  expect(host.keys()).toEqual([PASTE, ENTER]);
  expect(results(host)).toEqual([]);
  expect(host.hook(PAYLOADS.promptOfMessage).origin).toEqual({ message: 'm1' });
  await host.show('busy');
  expect(results(host)).toEqual(['delivered']);
  expect(host.view()).toMatchObject({ phase: 'busy', typing: null });
});

test('the daemon hears that the session is busy before it hears that the message arrived', async () => {
  const host = await typingHost();
  host.sent.length = 0;
  host.hook(PAYLOADS.promptOfMessage);
  expect(host.sent).toEqual(['busy', 'hook']);
});

test.each(
  Object.entries({
    'before the session has started': async () => {
      const host = openHost();
      await host.show('idle');
      return host;
    },
    'during a turn': busyHost,
    'into a dialog that has only just appeared': async () => {
      const host = await idleHost();
      await host.show('permission');
      return host;
    },
    "over a person's draft": async () => {
      const host = await idleHost();
      host.keyboard.press('Fix the menu', 'desk');
      await host.show('draft', 60_000);
      return host;
    },
    'just after a key that is not drawn yet': async () => {
      const host = await idleHost();
      host.keyboard.press('F', 'desk');
      return host;
    },
  }),
)('nothing is typed %s', async (_, open) => {
  const host = await open();
  const before = host.keys();
  void host.type(MESSAGE);
  await pass(100);
  expect(results(host)).toEqual(['later']);
  expect(host.keys()).toEqual(before);
});

test('a second message waits for the first', async () => {
  const host = await typingHost();
  void host.type({ ...MESSAGE, message: 'm2' });
  await pass(100);
  expect(host.eventsOf('typed')).toEqual([{ type: 'typed', message: 'm2', result: 'later' }]);
  expect(host.keys()).toEqual([PASTE, ENTER]);
});

test('a prompt that was put back is deleted before the next message is pasted', async () => {
  const host = await idleHost('putBack');
  void host.type(MESSAGE);
  await pass(100);
  expect(host.keys()).toEqual([DELETION]);
  await host.show('idle');
  expect(host.keys()).toEqual([DELETION, PASTE]);
});

test('a message fails, and is not pasted, when the box cannot be emptied', async () => {
  const host = await idleHost('scrolled');
  void host.type(MESSAGE);
  await pass(5000);
  expect(results(host)).toEqual(['failed']);
  expect(host.keys()).not.toContain(PASTE);
});

test('Enter is not pressed in shell mode, where it would run the message as a command', async () => {
  const host = await idleHost();
  void host.type(MESSAGE);
  await pass(0);
  await host.show('shell', 30_000);
  expect(host.keys()).not.toContain(ENTER);
  expect(results(host)).toEqual(['failed']);
});

test('Enter is pressed a second time for a message that stays in the box, and no more', async () => {
  const host = await typingHost();
  await pass(1500);
  expect(host.keys()).toEqual([PASTE, ENTER]);
  await pass(30_000);
  expect(host.keys().slice(0, 4)).toEqual([PASTE, ENTER, ENTER, DELETION]);
  expect(results(host)).toEqual(['failed']);
});

test('the second Enter is left out when a dialog has come up', async () => {
  const host = await typingHost();
  await host.show('permission', 30_000);
  expect(host.keys()).toEqual([PASTE, ENTER]);
});

test('a long message is entered only when its end shows', async () => {
  const host = await idleHost();
  void host.type({
    ...MESSAGE,
    text: 'a'.repeat(10_000) + Array.from({ length: 60 }, (_, at) => `\nLine ${at + 1}`).join(''),
  });
  await pass(0);
  await host.show('draft', 5000);
  for (let batch = 0; batch < 40; batch++) await host.show(batch % 2 ? 'draft' : 'command');
  expect(host.keys()).not.toContain(ENTER);
  await host.show('scrolled');
  expect(host.keys()).toContain(ENTER);
});

test('only a message that has left the box fails with a warning that Claude may yet begin on it', async () => {
  const stuck = await typingHost();
  await pass(30_000);
  expect(stuck.eventsOf('typed')).toEqual([{ type: 'typed', message: 'm1', result: 'failed' }]);
  const taken = await typingHost();
  await taken.show('busy', 30_000);
  expect(taken.eventsOf('typed')).toMatchObject([{ result: 'failed', reason: expect.stringContaining('It may yet') }]);
});

test('a message that is submitted after it was given up on still counts as that message, once', async () => {
  const host = await typingHost();
  await pass(30_000);
  expect(results(host)).toEqual(['failed']);
  expect(host.hook(PAYLOADS.promptOfMessage).origin).toEqual({ message: 'm1' });
  expect(host.hook(PAYLOADS.promptOfMessage).origin).toBe('other');
});

test('one that was given up on is still known after a notification and a later message, but not after another’s prompt', async () => {
  const later = { ...MESSAGE, message: 'm2', text: 'Something else' };
  for (const [between, origin] of [
    [payloadOf('UserPromptSubmit', 'task-notification'), { message: 'm1' }],
    [{ ...PAYLOADS.prompt, prompt: 'At the desk' }, 'other'],
  ]) {
    const host = await typingHost();
    await pass(30_000);
    await host.show('hint');
    void host.type(later);
    await pass(1000);
    await host.show('draft');
    expect(host.hook({ ...PAYLOADS.prompt, prompt: later.text }).origin).toEqual({ message: 'm2' });
    await host.show('busy');
    host.hook(between);
    expect(host.hook(PAYLOADS.promptOfMessage).origin).toEqual(origin);
  }
});

test("a task's notification that comes during typing is not taken for the message", async () => {
  const host = await typingHost();
  expect(host.hook(payloadOf('UserPromptSubmit', 'task-notification')).origin).toBe('other');
  await host.show('busy');
  expect(results(host)).toEqual([]);
});

/** A task's notification began a turn just before the message's Enter, so Claude Code keeps the message queued. */
async function overtakenHost() {
  const host = await typingHost();
  const notification = host.hook(payloadOf('UserPromptSubmit', 'task-notification'));
  host.waits.reply(notification.id, { go: true });
  expect(notification.responses).toEqual([]);
  await host.show('busy');
  expect(notification.responses).toEqual([{ go: true }]);
  return host;
}

test('a message that a notification overtook waits for as long as that turn lasts, and holds nothing up', async () => {
  const host = await overtakenHost();
  const gate = host.hook(PAYLOADS.gate);
  host.waits.reply(gate.id, { ask: true });
  host.keyboard.press('a', 'desk');
  expect([gate.responses, host.keys()]).toEqual([[{ ask: true }], [PASTE, ENTER, 'a']]);
  const other = host.hook({ ...PAYLOADS.prompt, prompt: `${MESSAGE.text}, said the desk` });
  host.waits.reply(other.id, {});
  expect(other.responses).toEqual([{}]);
  await pass(600_000);
  expect([results(host), host.view().typing]).toEqual([[], 'm1']);
  host.interrupt();
  expect(host.keys().at(-1)).toBe(ESC);
  expect(host.hook(PAYLOADS.promptOfMessage).origin).toEqual({ message: 'm1' });
  await pass(200);
  expect(results(host)).toEqual(['delivered']);
});

test('it fails once Claude has come to rest without it', async () => {
  const host = await overtakenHost();
  host.hook(PAYLOADS.stop);
  await host.show('idle', 11_000);
  expect(host.eventsOf('typed')).toMatchObject([{ result: 'failed', reason: expect.stringContaining('It may yet') }]);
});

test("a prompt with other words ends the typing, but does not get the sender's name", async () => {
  const host = await typingHost();
  expect(host.hook({ ...PAYLOADS.prompt, prompt: `${MESSAGE.text}, and more` }).origin).toBe('other');
  await host.show('busy');
  expect(results(host)).toEqual(['delivered']);
});

test('a local command, which fires no hook, is delivered when it leaves the box', async () => {
  const host = await idleHost();
  void host.type({ message: 'c1', text: '/context', command: true });
  await pass(0);
  await host.show('command', 1500);
  expect(results(host)).toEqual([]);
  await host.show('idle', 1500);
  expect(results(host)).toEqual(['delivered']);
});

test("vim's normal mode is left before the paste", async () => {
  const host = await idleHost('vimInsert');
  await host.show('vimNormal');
  void host.type(MESSAGE);
  await pass(100);
  expect(host.keys()).toEqual(['A']);
  await host.show('vimInsert');
  expect(host.keys()).toEqual(['A', PASTE]);
});

test("a person's keys are kept back while a message is typed, and then arrive in order", async () => {
  const host = await typingHost();
  for (const key of 'ab') host.keyboard.press(key, 'desk');
  expect(host.keys()).toEqual([PASTE, ENTER]);
  host.hook(PAYLOADS.promptOfMessage);
  await host.show('busy');
  expect(host.keys()).toEqual([PASTE, ENTER, 'a', 'b']);
});

test('whatever comes up during typing, no key goes into a dialog and each message gets one result', async () => {
  const screen = fc.constantFrom(...Object.keys(SCREENS), 'draft', 'draft', 'idle', ...DIALOGS);
  const hook = fc.constantFrom('promptOfMessage', 'prompt', 'gate', 'request', 'stop');
  const step = fc.record({
    act: fc.oneof({ arbitrary: screen, weight: 4 }, fc.record({ hook }), fc.record({ command: fc.boolean() })),
    ms: fc.constantFrom(1, 10, 50, 300, 2100),
  });
  let enters = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 10 }), async (steps) => {
      const host = await idleHost();
      const messages = ['first'];
      void host.type({ ...MESSAGE, message: 'first' });
      await pass(0);
      for (const [at, { act, ms }] of steps.entries()) {
        if (typeof act === 'string') await host.show(act, 0);
        else if ('hook' in act) host.hook(PAYLOADS[act.hook]);
        else {
          messages.push(`m${at}`);
          void host.type({ ...MESSAGE, ...act, message: `m${at}` });
        }
        await pass(ms);
      }
      for (let seconds = 0; seconds < 60 && host.view().typing; seconds++) await pass(1000);
      // One that another prompt overtook waits for the end of that turn.
      if (host.view().typing) {
        expect(host.view().phase).not.toBe('idle');
        host.hook(PAYLOADS.stop);
        await host.show('idle', 11_000);
      }
      expect(host.written.filter(({ screen }) => DIALOGS.includes(screen))).toEqual([]);
      const typed = host.eventsOf('typed').map(({ message }) => message);
      expect(typed.sort()).toEqual(messages.sort());
      enters += host.keys().filter((key) => key === ENTER).length;
    }),
    { seed: 7, numRuns: 80 },
  );
  expect(enters).toBeGreaterThan(20);
});

test('a long message is written in whole pastes, each batch once the box has taken the last', async () => {
  const host = await idleHost();
  const text = Array.from({ length: 200 }, (_, at) => `Line ${at + 1}`).join('\n');
  void host.type({ ...MESSAGE, text });
  await pass(2000);
  expect(host.keys()).toHaveLength(1);
  for (const screen of ['draft', 'scrolled', 'draft', 'scrolled']) await host.show(screen);
  const batches = host.keys().filter((keys) => keys !== ENTER);
  expect(batches.join('')).toBe(pastes(text));
  expect(batches.every((keys) => keys.length < 4096 && keys.endsWith('\x1b[201~'))).toBe(true);
});

test('a message that arrives damaged is followed by its exact copy, and an unrelated prompt is not the message', async () => {
  const text = 'Fix the menu of the shop, and then the basket';
  for (const [prompt, result] of [
    [text.replace('basket', '200~basket'), 'delivered'],
    ['Check the build', 'failed'],
  ]) {
    const host = await typingHost(text);
    const { responses } = host.hook({ ...PAYLOADS.promptOfMessage, prompt });
    await host.show('busy');
    host.hook(PAYLOADS.stop);
    await host.show('idle', 15_000);
    expect([results(host), JSON.stringify(responses).includes(text)]).toEqual([[result], result === 'delivered']);
  }
});

test('clearing the box goes on through a frame that is half drawn', async () => {
  const host = await idleHost('tall.draft');
  void host.type(MESSAGE);
  await pass(0);
  host.terminal.process.print('\x1b[2J\x1b[H  Line 20');
  await pass(50);
  await host.show('tall.prompt');
  await host.show('idle');
  expect(host.eventsOf('typed')).toEqual([]);
  expect(host.keys().at(-1)).toBe(pastes(MESSAGE.text));
});

test("text in the box is cleared though the screen does not show that vim's normal mode was left", async () => {
  const host = await idleHost('vimInsert');
  await host.show('putBack');
  void host.type(MESSAGE);
  await pass(1200);
  expect(host.keys()).toEqual(['A', DELETION]);
});
