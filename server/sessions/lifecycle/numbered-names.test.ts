import { expect, test } from 'vitest';
import { createNumberedNames } from './numbered-names.ts';

const namesBeside = (...live: string[]) => createNumberedNames({ live: () => live.map((name) => ({ name })) });
const given = async (name: string) => name;

test('two starts at once get a name each, whatever the letter case of those that run', async () => {
  const withFreeName = namesBeside('Shop');
  expect(await Promise.all([withFreeName('shop', given), withFreeName('shop', given)])).toEqual(['shop-2', 'shop-3']);
});

test('a start that is refused gives its name back', async () => {
  const withFreeName = namesBeside();
  await expect(withFreeName('shop', () => Promise.reject(new Error('No.')))).rejects.toThrow('No.');
  expect(await withFreeName('shop', given)).toBe('shop');
});

test('a name stays one that can be attached to, and within the longest', async () => {
  const long = 'x'.repeat(64);
  expect(await namesBeside()('ls', given)).toBe('ls-2');
  expect(await namesBeside(long)(long, given)).toBe(`${'x'.repeat(60)}-2`);
});
