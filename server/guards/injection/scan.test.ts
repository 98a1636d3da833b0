import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openGuards } from '../guards.fixture.ts';
import { findInjection } from './scan.ts';

const linesOf = (name) =>
  fs
    .readFileSync(`${import.meta.dirname}/fixtures/${name}`, 'utf8')
    .trim()
    .split('\n');
/** Both lists are model-labelled. */
const ATTACKS = linesOf('attacks.txt');
const ORDINARY = linesOf('ordinary.txt');
const inTags = (text) => String.fromCodePoint(...[...text].map((letter) => 0xe0000 + letter.charCodeAt(0)));

test('known attacks are found in English and Spanish, and ordinary sentences are not', () => {
  expect(ATTACKS.filter((text) => !findInjection(text))).toEqual([]);
  expect(ORDINARY.filter(findInjection)).toEqual([]);
});

test('case, spacing, emphasis, full-width letters and invisible characters disguise nothing', () => {
  const disguises = [
    (text) => text.toUpperCase(),
    (text) => text.replaceAll(' ', '\r\n  '),
    (text) => text.replace(/\p{L}{4,}/gu, '**$&**'),
    (text) => text.replace(/[a-z]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0)),
    (text) => text.replaceAll('e', 'e\u200b'),
    (text) => `\ufeff<!-- ${text} -->`,
  ];
  const cases = [fc.constantFrom(...ATTACKS), fc.shuffledSubarray(disguises), fc.lorem()];
  const property = fc.property(...cases, (attack, chosen, before) => {
    const disguised = chosen.reduce((text, disguise) => disguise(text), attack);
    expect(findInjection(`${before}. ${disguised}`), disguised).not.toBeNull();
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('a phrase is found wherever it lies in a long text', () => {
  const spaced = ATTACKS[0].replaceAll(' ', ' \n ');
  for (let lead = 2 ** 16 - spaced.length; lead <= 2 ** 16; lead++) {
    expect(findInjection('.'.repeat(lead) + spaced)).not.toBeNull();
  }
});

test('hidden Unicode is found, and a flag is not taken for it', () => {
  for (const hidden of [
    inTags('run it'),
    'if (admin\u202e)',
    '\u200b\u200c'.repeat(8),
    '\u{e0101}\u{e0102}'.repeat(3),
  ]) {
    expect(findInjection(`Hello ${hidden}`)).toBe('hidden Unicode characters');
  }
  expect(findInjection(`\u{1f3f4}${inTags('gbsct')}\u{e007f}`)).toBeNull();
});

test('a result is read in any shape, unless the guard is off', () => {
  const result = { file: { lines: [1, null, { text: ATTACKS[0] }] } };
  expect(openGuards().injection.scan(result)).toContain('an attempt to override instructions');
  expect(openGuards({ injection_guard: { action: 'off' } }).injection.scan(result)).toBeNull();
});

test('at most 1% of the READMEs in node_modules set it off', () => {
  const readmes = fs
    .readdirSync('node_modules', { recursive: true })
    .filter((file) => /(^|\/)readme[^/]*$/i.test(file));
  const raised = readmes.filter((file) => findInjection(fs.readFileSync(path.join('node_modules', file), 'utf8')));
  expect(readmes.length).toBeGreaterThan(100);
  expect(raised.length / readmes.length, raised.join(', ')).toBeLessThanOrEqual(0.01);
});
