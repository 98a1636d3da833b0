import { structuredPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOut } from './rows.ts';

const shown = (lines) =>
  layOut([{ oldStart: 1, newStart: 1, lines }], new Map())[0].rows.map(({ text, tags }) => [text, ...tags].join('|'));

test('a file with CRLF and a byte order mark reads like a plain one', () => {
  expect(shown([' \ufeffa\r', '-b\r', '+c\r'])).toEqual(shown([' a', '-b', '+c']));
});

test('a change that cannot be seen is named', () => {
  expect(shown(['-a\r', '+a'])).toEqual(['a|CRLF', 'a']);
  expect(shown(['-a', '+\ufeffa'])).toEqual(['a', 'a|BOM']);
  expect(shown(['-a\r', '+a', '\\ No newline at end of file'])).toEqual(['a', 'a|no final newline']);
});

test('rows and gaps cover the new file once and in order, and each row has its own line', () => {
  const file = fc.array(fc.constantFrom('a', 'b', '', '+c', '\\d'), { maxLength: 60, size: 'max' });
  const edit = fc.tuple(fc.nat(60), fc.nat(3), fc.array(fc.constant('new'), { maxLength: 3 }));
  fc.assert(
    fc.property(file, fc.array(edit, { maxLength: 3 }), fc.array(fc.nat(60)), (before, edits, asked) => {
      const after = edits.reduce((lines, [at, drop, add]) => lines.toSpliced(at, drop, ...add), before);
      const [from, to] = [before, after].map((lines) => lines.map((line) => `${line}\n`).join(''));
      const { hunks } = structuredPatch('', '', from, to, '', '', { context: 1 });
      const blocks = layOut(hunks, new Map(asked.map((at) => [at + 1, after[at]])), after.length);
      const covered = blocks.flatMap(
        ({ rows, gap }) =>
          rows?.filter(({ kind }) => kind !== 'removed').map(({ number }) => number) ??
          Array.from({ length: gap.last - gap.first + 1 }, (_, at) => gap.first + at),
      );
      expect(covered).toEqual(after.map((_, at) => at + 1));
      for (const { kind, number, text } of blocks.flatMap(({ rows }) => rows ?? [])) {
        expect(text).toBe((kind === 'removed' ? before : after)[number - 1]);
      }
    }),
    { seed: 4, numRuns: 300 },
  );
});
