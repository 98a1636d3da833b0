import fc from 'fast-check';
import { expect, test } from 'vitest';
import { helpLists, readCommandLine } from './command-line.ts';

const read = (...args: string[]) => readCommandLine(args, async (word) => word === 'brand-new');

test.each([
  [[], 'session'],
  [['update the docs'], 'session'],
  [['hello'], 'session'],
  [['--agent', 'doctor'], 'session'],
  [['--', 'doctor'], 'session'],
  [['--', '-p'], 'session'],
  [['-c', '--permission-mode', 'plan'], 'session'],
  [['mcp', 'add', '--scope', 'user', 'x', '--', 'npx', '-p', 'y'], 'tool'],
  [['--model', 'opus', 'mcp', 'list'], 'tool'],
  [['--model', 'opus', 'mcp', 'add', '--scope', 'user'], 'tool'],
  [['brand-new', '--json'], 'tool'],
  [['--model', 'opus', 'brand-new'], 'tool'],
  [['--dangerously-skip-permissions', '--version'], 'tool'],
  [['-p', 'Sum it up'], 'ungated'],
  [['-cp', 'Go on'], 'ungated'],
  [['rc'], 'ungated'],
  [['--add-dir', '..'], 'ungated'],
  [['--permission-mode=acceptEdits'], 'ungated'],
])('claude %j is a %s', async (args, kind) => {
  expect((await read(...args)).kind).toBe(kind);
});

test('a worktree is taken out of the flags, with its name if it has one', async () => {
  expect(await read('-w', 'fix', 'Mend it')).toMatchObject({ worktree: { name: 'fix' }, flags: { prompt: 'Mend it' } });
  expect(await read('--worktree=a=b')).toMatchObject({ worktree: { name: 'a=b' } });
  expect(await read('--worktree', '--model', 'opus')).toMatchObject({ worktree: {}, flags: { model: 'opus' } });
  expect(await read('--', '-w')).toEqual({ kind: 'session', flags: { lasting: [], opening: [], prompt: '-w' } });
});

test('any text after -- is the prompt, as it is', async () => {
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: 'grapheme', minLength: 1 }), async (prompt) => {
      expect(await read('--', prompt)).toEqual({ kind: 'session', flags: { lasting: [], opening: [], prompt } });
    }),
    { seed: 16 },
  );
});

test("only the help's list of commands counts, with their other names", () => {
  const help = 'Options:\n  prompt  Yours\n\nCommands:\n  stop|kill <id>   Stop a\n                   session\n';
  expect(['stop', 'kill', 'prompt', 'session'].filter((word) => helpLists(help, word))).toEqual(['stop', 'kill']);
});
