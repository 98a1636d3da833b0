import { expect, test } from 'vitest';
import { rowsOf } from './ended-page.ts';

const session = (id, updatedAt, ended = {}) => ({ id, name: id, updatedAt, ended });
const first = { sessions: [session('a', 9), session('b', 8)], more: true };
const second = { sessions: [session('c', 7), session('d', 6)], more: false };
const listed = (known, search = '') =>
  [rowsOf(first, undefined, known, search), rowsOf(second, first.sessions[1], known, search)].map((rows) =>
    rows.map(({ id }) => id).join(''),
  );

test('a session that the socket also has is listed once, in its place', () => {
  expect(listed([session('b', 8), session('d', 6)])).toEqual(['ab', 'cd']);
});

test('one that has ended since the pages were fetched comes first, and one that was resumed goes', () => {
  expect(listed([session('d', 11), session('e', 10), session('a', 12, null)])).toEqual(['deb', 'c']);
  expect(listed([session('e', 10)], 'c')).toEqual(['', 'c']);
});
