import fc from 'fast-check';
import { expect, test } from 'vitest';
import { answerOf, readScreen } from './screen.ts';

const RULE = '─'.repeat(40);
const read = (...lines: string[]) => readScreen(lines.map((text) => ({ text, typed: text })));
const DIALOG = [RULE, ' Bash command', ' Do you want to proceed?', ' ❯ 1. Yes', '   2. No'];

test('the box is read with its draft, its shell mode, and when it has scrolled', () => {
  expect(read(RULE, '❯ ', RULE).box).toBe('');
  expect(read(RULE, '❯ one', '  two', RULE).box).toBe('one\ntwo');
  expect(read(RULE, '! ', RULE).box).toBe('!');
  expect(read('─── ↑ 185 more ───', '  last', RULE).box).toBe('last');
  expect(readScreen([RULE, '❯ Try "fix lint"', RULE].map((text) => ({ text, typed: '' }))).box).toBe('');
});

test("a dialog and a subagent's box are not the session's box", () => {
  expect(read('❯ An earlier prompt', ...DIALOG).box).toBeNull();
  expect(read(RULE, '❯ Message @helper', RULE).box).toBeNull();
  expect(read(' ❯ No, exit', '   Yes, I trust this folder').trust).toBe('no');
  expect(read('   No, exit', ' ❯ Yes, I trust this folder').trust).toBe('yes');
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

test('a key in a dialog is read as the Yes or the No that it picks', () => {
  const onYes = ['   1. Yes, said an earlier reply', ...DIALOG].join('\n');
  const onNo = '   1. Yes\n   2. Yes, and switch to accept edits\n ❯ 3. No';
  const answers = (screen: string) => ['\r', '1', '2', '3', '\x1b', '\x1b[B'].map((keys) => answerOf(screen, keys));
  expect(answers(onYes)).toEqual(['yes', 'yes', 'no', null, 'no', null]);
  expect(answers(onNo)).toEqual(['no', 'yes', 'yes', 'no', 'no', null]);
  expect(answerOf(' ❯ 1. Node\n   2. Yesterday', '\r')).toBeNull();
});
