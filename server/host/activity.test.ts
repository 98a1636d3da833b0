import { expect, test } from 'vitest';
import { PAYLOADS, payloadOf } from '../claude/payloads.fixture.ts';
import { busyHost, ESC, idleHost, openHost, pass, typingHost } from './session.fixture.ts';

test('a session starts, works and rests as its hooks say', async () => {
  const host = openHost();
  await host.show('hint', 5000);
  expect(host.view().phase).toBe('starting');
  host.hook(PAYLOADS.start);
  expect(host.view()).toMatchObject({ phase: 'idle', draft: false });
  host.hook(PAYLOADS.prompt);
  expect(host.view().phase).toBe('busy');
  host.hook(PAYLOADS.stop);
  await host.show('idle', 5000);
  expect(host.view().phase).toBe('idle');
  expect(host.eventsOf('interrupted')).toEqual([]);
});

test.each(['busy', 'streaming', 'permission'])('a turn that shows "%s" goes on without any hook', async (screen) => {
  const host = await busyHost();
  await host.show(screen, 600_000);
  expect(host.eventsOf('interrupted')).toEqual([]);
});

test('a turn that goes quiet with no Stop was interrupted, which is said once', async () => {
  const host = await busyHost();
  await host.show('interrupted', 600);
  expect(host.view().phase).toBe('busy');
  await pass(60_000);
  expect(host.eventsOf('interrupted')).toEqual([{ type: 'interrupted' }]);
  expect(host.sent.at(-1)).toBe('idle');
});

test('a turn that begins in the middle of a frame is at work before the daemon hears of it', async () => {
  const host = await idleHost();
  host.terminal.process.print('\x1b[2J\x1b[H❯ The start of a long prompt');
  await pass(50);
  host.hook(PAYLOADS.prompt);
  expect(host.sent.slice(-2)).toEqual(['busy', 'hook']);
});

test('a prompt that is still in the box because Claude is slow to draw has not come back', async () => {
  const host = await typingHost();
  host.hook(PAYLOADS.promptOfMessage);
  await pass(5000);
  await host.show('draft', 100);
  await host.show('busy', 60_000);
  expect(host.eventsOf('interrupted')).toEqual([]);
});

test('a turn of which nothing is ever drawn does end', async () => {
  const host = await idleHost();
  host.hook(PAYLOADS.prompt);
  await pass(11_000);
  expect(host.eventsOf('interrupted')).toHaveLength(1);
});

test('a turn is not interrupted while its call waits at the gate', async () => {
  const host = await busyHost();
  host.hook(PAYLOADS.gate);
  await host.show('idle', 20_000);
  expect(host.eventsOf('interrupted')).toEqual([]);
});

test("a subagent's call does not make the session busy", async () => {
  const host = await idleHost();
  host.hook(payloadOf('PreToolUse', 'agent_id'));
  expect(host.view().phase).toBe('idle');
});

test('a dialog counts only when the box stays away', async () => {
  const host = await busyHost();
  await host.show('permission', 200);
  await host.show('busy', 1000);
  expect(host.sent).not.toContain('dialog');
  await host.show('permission', 400);
  expect(host.sent.at(-1)).toBe('dialog');
});

test.each([
  ['refused', 'Refuse this', 'refused'],
  ['putBack', 'Fix the menu', 'put_back'],
  ['putBackAfterRefusal', 'Fix the menu', 'put_back'],
])('the screen "%s" tells that a message never reached the model', async (screen, prompt, why) => {
  const host = await typingHost(prompt);
  host.hook({ ...PAYLOADS.promptOfMessage, prompt });
  await host.show('busy');
  await host.show(screen, 1000);
  expect(host.eventsOf('interrupted')).toEqual([{ type: 'interrupted', unread: { message: 'm1', why } }]);
  expect(host.view()).toMatchObject({ phase: 'idle', draft: false });
});

test('a message that the model began to answer was read, whatever is in the box', async () => {
  const host = await typingHost();
  host.hook(PAYLOADS.promptOfMessage);
  host.hook({ ...PAYLOADS.reply, prompt_id: PAYLOADS.promptOfMessage.prompt_id });
  await host.show('putBack', 1000);
  expect(host.eventsOf('interrupted')).toEqual([{ type: 'interrupted' }]);
});

test('stopping an idle session presses nothing', async () => {
  const host = await idleHost();
  host.activity.interrupt();
  await pass(5000);
  expect(host.keys()).toEqual([]);
});

test('two stops in a row press one Esc, since two would open the rewind dialog', async () => {
  const host = await busyHost();
  host.activity.interrupt();
  await pass(100);
  host.activity.interrupt();
  await pass(5000);
  expect(host.keys()).toEqual([ESC]);
});

test.each([
  ['is pressed after a gap', [], [ESC, ESC]],
  ['is dropped when that turn ends first', [PAYLOADS.stop], [ESC]],
])('the Esc for a turn that began just after a stop %s', async (_, hooks, keys) => {
  const host = await busyHost();
  host.activity.interrupt();
  await pass(100);
  host.hook(PAYLOADS.prompt);
  host.activity.interrupt();
  await pass(1000);
  expect(host.keys()).toEqual([ESC]);
  for (const payload of hooks) host.hook(payload);
  await pass(200);
  expect(host.keys()).toEqual(keys);
});

test("in vim's insert mode a stop presses Esc again once that mode is left", async () => {
  const host = await idleHost('vimInsert');
  host.hook(PAYLOADS.prompt);
  host.activity.interrupt();
  await pass(200);
  expect(host.keys()).toEqual([ESC]);
  await host.show('vimNormal');
  expect(host.keys()).toEqual([ESC, ESC]);
});
