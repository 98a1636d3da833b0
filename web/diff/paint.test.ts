import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadHighlight } from './languages.ts';
import { paint } from './paint.ts';
import { layOut } from './rows.ts';

const rowsOf = (lines) => layOut([{ oldStart: 1, newStart: 1, lines }], new Map())[0].rows;
const marked = (...lines) =>
  paint(rowsOf(lines), null).map(({ indent, pieces }) =>
    [...indent, ...pieces].map(({ text, changed }) => (changed ? `[${text}]` : text)).join(''),
  );

test('only the words that differ are marked, and neighbours join', () => {
  expect(marked('-let café = old value + 1;', '+let café = new thing + 1;')).toEqual([
    'let café = [old value] + 1;',
    'let café = [new thing] + 1;',
  ]);
});

test('a line is paired with its like, not with the line in its place', () => {
  expect(marked('-return sum(a, b);', '+// Rounded.', '+return round(a, b);')).toEqual([
    'return [sum](a, b);',
    '// Rounded.',
    'return [round](a, b);',
  ]);
});

test('a change of indent is marked, and unlike lines are not', () => {
  expect(marked('-  run()', '+    run()')).toEqual(['[  ]run()', '[    ]run()']);
  expect(marked('-one two', '+three four')).toEqual(['one two', 'three four']);
});

test('a comment opened by a removed line does not colour the added one', async () => {
  const rows = paint(rowsOf(['-/* a < b &', '+return "x";']), await loadHighlight('src/A.TS'));
  expect(rows.map(({ pieces }) => pieces.filter(({ scope }) => scope).map(({ text, scope }) => [text, scope]))).toEqual(
    [
      [['/* a < b &', 'comment']],
      [
        ['return', 'keyword'],
        ['"x"', 'string'],
      ],
    ],
  );
});

test('JSX has its tags coloured', async () => {
  const [{ pieces }] = paint(rowsOf(['+return <b>x</b>;']), await loadHighlight('a.tsx'));
  expect(pieces).toContainEqual({ text: 'b', scope: 'name', changed: false });
});

test('a file of no known kind is not highlighted', async () => {
  expect(await loadHighlight('notes.constructor')).toBeNull();
});

test.each(['a.tsx', 'a.html', 'a.md', 'a.py', 'Dockerfile'])('painting never changes the text of %s', async (name) => {
  const highlight = await loadHighlight(name);
  const unit = fc.constantFrom(...'<>&"\'`/*#\\ \t{}$a1😀\u202e\r', '&amp;', '</span>', '<span class="x">', 'if ');
  const line = fc.tuple(fc.constantFrom(' ', '+', '-'), fc.string({ unit })).map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(line, { minLength: 1 }), (lines) => {
      const rows = rowsOf(lines);
      const texts = rows.map(({ text }) => text);
      const lengths = highlight(texts).map((tokens) => tokens.reduce((sum, { length }) => sum + length, 0));
      expect(lengths).toEqual(texts.map(({ length }) => length));
      const pieces = paint(rows, highlight).map((row) => [...row.indent, ...row.pieces].map(({ text }) => text));
      expect(pieces.map((each) => each.join(''))).toEqual(texts);
      expect(pieces.flat().filter((text) => !text.isWellFormed())).toEqual([]);
    }),
    { seed: 4, numRuns: 150 },
  );
});
