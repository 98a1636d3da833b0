import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readFlags, skipsUserHooks } from './flags.ts';

test('flags are sorted into those that last, those that open, the model and the prompt', () => {
  expect(readFlags(['Fix it', '-c', '--model', 'opus', '--effort=high', '--betas', 'a', 'b'])).toEqual({
    lasting: ['--effort=high', '--betas=a', '--betas=b'],
    opening: ['--continue'],
    model: 'opus',
    prompt: 'Fix it',
  });
});

test('a refusal names the flag and what to do instead', () => {
  expect(() => readFlags(['--add-dir', '/srv'])).toThrow(/--add-dir.*allowed_roots/);
  expect(() => readFlags(['--permission-mode', 'acceptEdits'])).toThrow(/manual or plan/);
  expect(() => readFlags(['--effort'])).toThrow('--effort needs a value.');
});

test('no arguments get a flag that undoes the gate through to Claude Code', () => {
  const unsafe = [
    '--bare',
    '--safe-mode',
    '--settings',
    '--dangerously-skip-permissions',
    '-p',
    '--',
    '--permission-mode=auto',
  ];
  const word = fc.oneof(
    fc.constantFrom(...unsafe, '--agent', '--resume', '--tools', '--verbose', '--permission-mode', 'plan'),
    fc.string(),
  );
  fc.assert(
    fc.property(fc.array(word, { maxLength: 4 }), (args) => {
      let passed: string[];
      try {
        const { lasting, opening } = readFlags(args);
        passed = [...lasting, ...opening];
      } catch (error) {
        return void expect(error).toMatchObject({ code: 'bad_input' });
      }
      expect(
        passed.filter(
          (arg) => !arg.startsWith('--') || unsafe.some((flag) => arg === flag || arg.startsWith(`${flag}=`)),
        ),
      ).toEqual([]);
    }),
    { seed: 7, numRuns: 2000 },
  );
});

test("some flags leave out the user's hooks", () => {
  const skipping = ['-c --bare', '--safe-mode', '--setting-sources project,local', '--setting-sources='];
  const keeping = ['-c', '-- --bare', '--setting-sources=project,user'];
  expect([...skipping, ...keeping].filter((line) => skipsUserHooks(line.split(' ')))).toEqual(skipping);
});
