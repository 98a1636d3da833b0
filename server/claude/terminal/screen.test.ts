import fc from 'fast-check';
import { expect, test } from 'vitest';
import { knownDialog } from './known-dialogs.ts';
import { answerOf, readPlainScreen, readScreen } from './screen.ts';

const RULE = '─'.repeat(40);
const readAt = (cursor: number, lines: string[]) =>
  readScreen(
    lines.map((text) => ({ text, typed: text })),
    cursor,
  );
const read = (...lines: string[]) => readAt(lines.length - 1, lines);
const DIALOG = [RULE, ' Bash command', ' Do you want to proceed?', ' ❯ 1. Yes', '   2. No'];

test('the box is read with its draft, its shell mode, and when it has scrolled', () => {
  expect(read(RULE, '❯ ', RULE).box).toBe('');
  expect(read(RULE, '❯ one', '  two', RULE).box).toBe('one\ntwo');
  expect(read(RULE, '! ', RULE).box).toBe('!');
  expect(read('─── ↑ 185 more ───', '  last', RULE).box).toBe('last');
  expect(
    readScreen(
      [RULE, '❯ Try "fix lint"', RULE].map((text) => ({ text, typed: '' })),
      1,
    ).box,
  ).toBe('');
});

test('a box that is taller than the screen is read to its end, wherever its cursor is', () => {
  const line = fc.oneof(fc.constantFrom('', RULE, '❯ 1. Yes'), fc.stringMatching(/^[a-z]+$/));
  fc.assert(
    fc.property(fc.array(line), fc.nat(), fc.constantFrom('  ', '❯\u00a0'), (lines, cursor, start) => {
      const text = ['first', ...lines, 'last'];
      const drawn = text.map((one, at) => (at === 0 ? start : '  ') + one);
      const screen = readAt(cursor % text.length, [...drawn, RULE, '  manual mode on', RULE, '❯ a status line', RULE]);
      expect(screen).toMatchObject({ box: text.join('\n'), menu: null });
    }),
    { seed: 11 },
  );
  for (const cursor of [0, 1]) expect(readAt(cursor, ['  first', '', RULE, '  manual mode on']).box).toBe('first\n');
});

test('a dialog below a reply that fills the screen is no box, also while the reply is redrawn', () => {
  const lines = ['  one', '  two', '', ...DIALOG];
  expect([0, 1, 3, 6].map((cursor) => readAt(cursor, lines).box)).toEqual([null, null, null, null]);
});

test("a dialog and a subagent's box are not the session's box", () => {
  expect(read('❯ An earlier prompt', ...DIALOG).box).toBeNull();
  expect(read(RULE, '❯ Message @helper', RULE).box).toBeNull();
});

test('a refusal counts only while it is the last thing above the box', () => {
  const refusal = ['∷ UserPromptSubmit operation blocked by hook:', '  Original prompt: Hello'];
  expect(read(...refusal, RULE, '❯ ', RULE).refused).toBe(true);
  expect(read(...refusal, '❯ A later prompt', RULE, '❯ ', RULE).refused).toBe(false);
});

test('nothing that the model prints can make a dialog look like the box', () => {
  const printed = fc.array(fc.oneof(fc.constantFrom(RULE, '❯ ', '! ', '─── ↑ 3 more ───'), fc.string()));
  fc.assert(
    fc.property(printed, (lines) => read(...lines.map((line) => `  ${line}`), ...DIALOG).box === null),
    { seed: 11 },
  );
});

test("nothing that the model prints, or puts in a call, is one of Claude Code's own dialogs", () => {
  const parts = [RULE, 'Settings Warning', '❯ 1. Continue', '2. Exit and fix manually', ''];
  const printed = fc.array(fc.constantFrom(...parts)).map((lines) => lines.map((line) => `  ${line}`));
  fc.assert(
    fc.property(printed, printed, (reply, call) => {
      const dialog = [...DIALOG.slice(0, 2), ...call, '', ...DIALOG.slice(2)];
      return [[RULE, '❯ ', RULE], dialog].every((end) => knownDialog(read(...reply, ...end).menu) === null);
    }),
    { seed: 11 },
  );
});

test('in screen-reader mode only the bottom of the screen says whether the box or a dialog is up', () => {
  const asks = ['1. Yes', '2. No', 'Select with numbers [1-2]. Then Enter to submit or Escape to cancel:'];
  const box = ['manual mode on', '$\u00a0 Hello'];
  const printed = fc.array(fc.constantFrom(...asks, ...box, '$', '! for shell mode', 'esc to cancel', ''));
  const boxOf = (lines: string[]) =>
    readPlainScreen(
      [...lines, ''].map((text) => ({ text, typed: text })),
      lines.length - 1,
    ).box;
  fc.assert(
    fc.property(printed, (lines) => boxOf([...lines, ...asks]) === null && boxOf([...lines, ...box]) === 'Hello'),
    { seed: 11 },
  );
});

test('a key in a dialog is read as the Yes or the No that it picks', () => {
  const onYes = ['   1. Yes, said an earlier reply', ...DIALOG].join('\n');
  const onNo = '   1. Yes\n   2. Yes, and switch to accept edits\n ❯ 3. No';
  const answers = (screen: string) => ['accept', '1', '2', '3', 'down'].map((keys) => answerOf(screen, keys));
  expect(answers(onYes)).toEqual(['yes', 'yes', 'no', null, null]);
  expect(answers(onNo)).toEqual(['no', 'yes', 'yes', 'no', null]);
  expect(answerOf(' ❯ 1. Node\n   2. Yesterday', 'accept')).toBeNull();
});
