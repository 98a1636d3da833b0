import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dialogReply, gateReply, NO_OPINION } from '../../hook/replies.ts';
import { PAYLOADS, payloadOf } from '../claude/payloads.fixture.ts';
import { busyHost, ENTER, ESC, idleHost, pass, typingHost } from './session.fixture.ts';

const ALLOW = gateReply('allow', 'A rule allows it.');
const YES = dialogReply({ behavior: 'allow' });
const NO = dialogReply({ behavior: 'deny', message: 'Not that.' });
const SUBAGENT_REQUEST = payloadOf('PermissionRequest', 'agent_id');
const DAY_MS = 24 * 60 * 60 * 1000;

async function asking() {
  const host = await busyHost();
  const request = host.hook(PAYLOADS.request);
  await host.show('permission');
  return { host, request };
}

test("the gate waits for the daemon's reply, and takes only the first", async () => {
  const host = await busyHost();
  const gate = host.hook(PAYLOADS.gate);
  await pass(29_000);
  expect(gate.responses).toEqual([]);
  host.waits.reply(gate.id, ALLOW);
  host.waits.reply(gate.id, gateReply('deny', 'Too late.'));
  await pass(DAY_MS);
  expect(gate.responses).toEqual([ALLOW]);
  expect(gate.ends()).toEqual([]);
});

test('a call that no daemon checks is denied, and a late allow changes nothing', async () => {
  const host = await busyHost();
  const gate = host.hook(PAYLOADS.gate);
  await pass(30_000);
  host.waits.reply(gate.id, ALLOW);
  expect(gate.responses).toEqual([gateReply('deny', expect.stringContaining('aipager start'))]);
  expect(gate.ends()).toEqual(['timeout']);
});

test('a call that was put to a person has no deadline, and the daemon is told how it ends', async () => {
  const host = await busyHost();
  const gate = host.hook(PAYLOADS.gate);
  host.waits.hold(gate.id);
  await pass(DAY_MS);
  host.waits.reply(gate.id, ALLOW);
  expect([gate.responses, gate.ends()]).toEqual([[ALLOW], ['replied']]);
});

test("a tool's result goes on by itself after two seconds", async () => {
  const result = (await busyHost()).hook(PAYLOADS.result);
  await pass(1900);
  expect(result.responses).toEqual([]);
  await pass(100);
  expect([result.responses, result.ends()]).toEqual([[NO_OPINION], []]);
});

test('a reply to the gate is kept back while a message is typed', async () => {
  const host = await typingHost();
  const gate = host.hook(payloadOf('PreToolUse', 'agent_id'));
  host.waits.reply(gate.id, ALLOW);
  await pass(1000);
  expect(gate.responses).toEqual([]);
  host.hook(PAYLOADS.promptOfMessage);
  await host.show('busy');
  expect(gate.responses).toEqual([ALLOW]);
});

test('a request waits for days, and its reply presses no key', async () => {
  const { host, request } = await asking();
  await pass(DAY_MS);
  host.waits.reply(request.id, YES);
  expect([request.responses, request.ends(), host.keys()]).toEqual([[YES], ['replied'], []]);
});

test('a Yes at the desk counts once the dialog has gone', async () => {
  const { host, request } = await asking();
  host.keyboard.press(ENTER, 'desk');
  await pass(5000);
  expect(request.ends()).toEqual([]);
  await host.show('busy', 500);
  expect([request.responses, request.ends()]).toEqual([[NO_OPINION], ['desk_yes']]);
});

test('an answer at the desk is on disk at once, in case the host is killed', async () => {
  const { host, request } = await asking();
  host.keyboard.press('1', 'desk');
  expect(host.spooled().at(-1)).toEqual({ type: 'settled', wait: request.id, how: 'desk_yes' });
});

test.each([
  ['a No after Esc', [ESC], 'desk_no'],
  ['a Yes after a Yes, as when Claude dies', [ENTER], 'desk_yes'],
  ['abandoned when no key was pressed', [], 'abandoned'],
])('a request whose command Claude ends is %s', async (_, keys, how) => {
  const { host, request } = await asking();
  for (const key of keys) host.keyboard.press(key, 'desk');
  request.abandon();
  expect([request.responses, request.ends()]).toEqual([[], [how]]);
});

test('a No from the phone just after a Yes at the desk is not reported as taken', async () => {
  const { host, request } = await asking();
  host.keyboard.press(ENTER, 'desk');
  host.waits.reply(request.id, NO);
  await pass(1000);
  await host.show('busy', 3000);
  expect([request.responses, request.ends()]).toEqual([[NO_OPINION], ['desk_yes']]);
});

test("the phone's reply counts when the dialog ignored the desk's key", async () => {
  const { host, request } = await asking();
  host.keyboard.press(ENTER, 'desk');
  host.waits.reply(request.id, NO);
  await pass(2100);
  expect([request.responses, request.ends()]).toEqual([[NO], ['replied']]);
});

test('a redraw that shows the box, with no key pressed, answers nothing', async () => {
  const { host, request } = await asking();
  host.keyboard.press('\x1b[I', 'desk');
  await host.show('busy', 5000);
  expect(request.ends()).toEqual([]);
});

test('a question that is answered at the desk ends as a Yes', async () => {
  const host = await busyHost();
  const question = host.hook(PAYLOADS.question);
  await host.show('question');
  host.keyboard.press(ENTER, 'desk');
  await host.show('busy', 500);
  expect(question.ends()).toEqual(['desk_yes']);
});

test.each([
  ['requestA', 'requestB'],
  ['requestB', 'requestA'],
])('of parallel requests (%s, %s) a key answers the one on screen', async (...names) => {
  const host = await busyHost();
  const requests = Object.fromEntries(names.map((name) => [name, host.hook(PAYLOADS[name])]));
  await host.show('parallelFirst');
  const { requestA, requestB } = requests;
  const [first, second] = host.terminal.text().split('───').at(-1).includes('a.txt')
    ? [requestA, requestB]
    : [requestB, requestA];
  host.keyboard.press(ENTER, 'desk');
  await host.show('parallelSecond');
  expect([first.ends(), second.ends()]).toEqual([['desk_yes'], []]);
  host.keyboard.press(ESC, 'desk');
  second.abandon();
  expect([first.ends(), second.ends()]).toEqual([['desk_yes'], ['desk_no']]);
});

test("a Yes in the main turn's dialog does not answer a subagent's request", async () => {
  const host = await busyHost();
  const hidden = host.hook(SUBAGENT_REQUEST);
  const request = host.hook(PAYLOADS.request);
  await host.show('permission');
  host.keyboard.press(ENTER, 'desk');
  await host.show('busy', 5000);
  expect([request.ends(), hidden.ends()]).toEqual([['desk_yes'], []]);
});

test('every wait ends exactly once, whatever the order of replies, keys, screens and timeouts', async () => {
  const payloads = [
    PAYLOADS.gate,
    PAYLOADS.request,
    PAYLOADS.requestA,
    PAYLOADS.requestB,
    PAYLOADS.result,
    SUBAGENT_REQUEST,
  ];
  const step = fc.oneof(
    fc.record({ payload: fc.constantFrom(...payloads) }),
    fc.record({ act: fc.constantFrom('reply', 'reply', 'hold', 'abandon'), which: fc.nat() }),
    fc.record({ key: fc.constantFrom(ENTER, ESC, '1', '2', '3', 'x') }),
    fc.record({ screen: fc.constantFrom('busy', 'idle', 'permission', 'parallelFirst', 'parallelSecond') }),
    fc.record({ ms: fc.constantFrom(1, 100, 450, 2100, 31_000) }),
  );
  const seen = new Set<string>();
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 15, maxLength: 40 }), async (steps) => {
      const host = await busyHost();
      const calls = [];
      for (const { payload, act, which, key, screen, ms } of steps) {
        const call = calls[which % calls.length];
        if (payload) calls.push({ ...host.hook(payload), hook: payload.hook_event_name });
        if (key) host.keyboard.press(key, 'desk');
        if (screen) await host.show(screen);
        if (ms) await pass(ms);
        if (call && act === 'reply') host.waits.reply(call.id, ALLOW);
        if (call && act === 'hold') host.waits.hold(call.id);
        if (call && act === 'abandon') {
          call.abandoned ??= call.responses.length === 0;
          call.abandon();
        }
      }
      for (const { id } of calls) host.waits.reply(id, ALLOW);
      await pass(60_000);
      expect(host.waits.open()).toEqual([]);
      for (const { hook, responses, ends, abandoned } of calls) {
        expect(responses).toHaveLength(abandoned ? 0 : 1);
        expect(hook === 'PermissionRequest' ? [1] : [0, 1]).toContain(ends().length);
        if (ends().length > 0) expect(responses[0] === ALLOW).toBe(ends()[0] === 'replied');
        // No opinion would skip the gate.
        if (hook === 'PreToolUse') expect(responses).not.toContainEqual(NO_OPINION);
        for (const how of ends()) seen.add(how);
      }
    }),
    { seed: 7, numRuns: 150 },
  );
  expect([...seen].sort()).toEqual(['abandoned', 'desk_no', 'desk_yes', 'replied', 'timeout']);
});

test("a scheduled prompt waits for the daemon, and Claude's notes are kept for one that is let in", async () => {
  const host = await idleHost();
  host.note('A file was reverted.');
  const refused = host.hook({ ...PAYLOADS.prompt, prompt_id: 'first' });
  host.waits.reply(refused.id, { decision: 'block', reason: 'Stopped.' });
  const allowed = host.hook({ ...PAYLOADS.prompt, prompt_id: 'second' });
  host.waits.reply(allowed.id, {});
  expect(refused.responses).toEqual([{ decision: 'block', reason: 'Stopped.' }]);
  expect(allowed.responses).toMatchObject([{ hookSpecificOutput: { additionalContext: 'A file was reverted.' } }]);
});

test('after a halt with no daemon, scheduled prompts are refused until the desk types one', async () => {
  const host = await idleHost();
  async function responseTo(prompt_id) {
    const { responses } = host.hook({ ...PAYLOADS.prompt, prompt_id });
    await pass(2000);
    return responses[0].decision;
  }
  host.halt();
  expect([await responseTo('a'), await responseTo('b')]).toEqual(['block', 'block']);
  host.keyboard.press(`Say hello${ENTER}`, 'desk');
  expect([await responseTo('c'), await responseTo('d')]).toEqual([undefined, undefined]);
  const prompts = host.eventsOf('hook').slice(-4);
  expect(prompts.map(({ followsHalt }) => followsHalt)).toEqual([true, true, undefined, undefined]);
});
