import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openGuards } from '../guards/guards.fixture.ts';
import { makeCredentials } from '../guards/leaks/credentials.fixture.ts';
import { namesAfter, pageOfEnded } from './ended-sessions.ts';

const session = (id, more = {}) => ({
  id,
  name: id,
  cwd: '/shop',
  branch: null,
  activity: null,
  updatedAt: 0,
  ended: {},
  ...more,
});

test('the pages hold every ended session once, the latest first, also when many ended at one moment', () => {
  const { redactor } = openGuards();
  fc.assert(
    fc.property(fc.array(fc.nat(3), { maxLength: 160, size: 'max' }), (times) => {
      const ended = times.map((updatedAt, at) => session(`s${at}`, { updatedAt }));
      const listed = [];
      for (let more = true; more; ) {
        const query = { before: listed.at(-1)?.updatedAt, beforeId: listed.at(-1)?.id };
        const page = pageOfEnded([session('live', { ended: null }), ...ended], query, redactor);
        listed.push(...page.sessions);
        more = page.more;
      }
      expect(new Set(listed)).toEqual(new Set(ended));
      expect(listed.map(({ updatedAt }) => updatedAt)).toEqual(times.toSorted().reverse());
    }),
    { seed: 17, numRuns: 20 },
  );
});

test('a filter finds words and names, and nothing that is redacted', () => {
  const { redactor } = openGuards();
  const secret = makeCredentials().find(({ family }) => family === 'GitHub').text;
  const all = [session('Déploie', { branch: 'fix/cart' }), session('leak', { activity: `Bash echo ${secret}` })];
  const found = (query) => pageOfEnded(all, query, redactor).sessions.map(({ id }) => id);
  expect([found({ search: 'CART shop' }), found({ name: 'deplo' }), found({ name: 'cart' })]).toEqual([
    ['Déploie'],
    ['Déploie'],
    [],
  ]);
  expect([found({ search: 'echo' }), found({ search: secret.slice(0, 12) })]).toEqual([['leak'], []]);
});

test('the names after a folder are those that a suggestion could collide with', () => {
  const all = ['shop', 'Shop-2', 'shop-2x', 'shopping', 'shop'].map((name) => session(name));
  expect(namesAfter(all, 'SHOP', openGuards().redactor)).toEqual(['shop', 'Shop-2']);
});
