import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ADMIN, CLI, DEVELOPER, OWNER } from '../../access/access.fixture.ts';
import { openGuards } from '../guards.fixture.ts';

function logOf(count: number, detail = 'señal') {
  const guards = openGuards({ audit: { enabled: true } });
  const record = () => guards.audit.record({ actor: OWNER, action: 'call.allow', detail });
  for (let entry = 0; entry < count; entry++) record();
  const file = path.join(guards.paths.stateDir, 'audit.jsonl');
  const text = fs.readFileSync(file, 'utf8');
  const rewrite = (change) => fs.writeFileSync(file, change(text.split(/(?<=\n)/)).join(''));
  return { ...guards, record, file, text, rewrite };
}

test.each([
  ['an edited entry', (lines) => lines.with(2, lines[2].replace('allow', 'deny')), 'Entry 3 was edited'],
  ['a removed entry', (lines) => lines.toSpliced(1, 1), 'Entry 2 was removed or moved'],
  ['a removed first entry', (lines) => lines.slice(1), 'Entry 1 was removed or moved'],
  ['reordered entries', (lines) => lines.with(1, lines[2]).with(2, lines[1]), 'entry 3 is in its place'],
  ['a repeated entry', (lines) => [...lines, lines[4]], 'entry 5 is in its place'],
  ['a cut-off end', (lines) => lines.slice(0, 3), 'it has 3 of 5 entries'],
  ['half a last line', (lines) => lines.with(4, lines[4].slice(0, 40)), 'Entry 5 was edited'],
  ['an emptied file', () => [], 'it has 0 of 5 entries'],
  ['Windows line ends', (lines) => lines.map((line) => line.replace('\n', '\r\n')), 'line ends'],
  ['a byte order mark', (lines) => ['\ufeff', ...lines], 'byte order mark'],
])('finds %s, and the next write reports it unasked', async (_, change, words) => {
  const { audit, rewrite, record, restart } = logOf(5);
  rewrite(change);
  expect(await restart().audit.verify(CLI)).toMatchObject({ ok: false, problem: expect.stringContaining(words) });
  expect(record()).toContain(words);
  expect(audit.problem()).toContain('aipager audit rotate');
  expect((await audit.verify(CLI)).ok).toBe(false);
});

test('no change of one byte goes unseen', async () => {
  const { audit, file } = logOf(3);
  const bytes = fs.readFileSync(file);
  const property = fc.asyncProperty(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 }), async (at, bits) => {
    fs.writeFileSync(file, bytes.with(at, bytes[at] ^ bits));
    expect((await audit.verify(CLI)).ok).toBe(false);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a deleted log, a lost key and a log from another machine are found', async () => {
  const { audit, file, text, paths } = logOf(2);
  fs.rmSync(file);
  expect((await audit.verify(CLI)).problem).toContain('0 of 2 entries');
  fs.writeFileSync(file, logOf(2).text);
  expect((await audit.verify(CLI)).ok).toBe(false);
  fs.writeFileSync(file, text);
  fs.rmSync(path.join(paths.stateDir, 'audit.key'));
  expect((await audit.verify(CLI)).problem).toContain('audit.key');
});

test('a last line end that an editor dropped does not spoil the next entry', async () => {
  const { audit, file, text, record } = logOf(2);
  fs.writeFileSync(file, text.trimEnd());
  expect(record()).toBeNull();
  expect(await audit.verify(CLI)).toMatchObject({ ok: true, entries: 3 });
});

test('undoing the damage mends the log, with what was recorded meanwhile', async () => {
  const { audit, file, record } = logOf(2);
  const swap = (from, to) => fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(from, to));
  swap('call.allow', 'call.denied');
  expect(record()).toContain('Entry 1 was edited');
  swap('call.denied', 'call.allow');
  expect(record()).toBeNull();
  expect(await audit.verify(CLI)).toMatchObject({ ok: true, entries: 4 });
});

test('rotating at the machine keeps the damaged log and starts a chain that tells of it', async () => {
  const { audit, rewrite, record } = logOf(3);
  rewrite((lines) => lines.slice(0, 1));
  await expect(audit.rotate(OWNER)).rejects.toMatchObject({ code: 'forbidden' });
  const kept = await audit.rotate(CLI);
  expect(fs.readFileSync(kept, 'utf8')).toContain('"seq":1');
  expect(record()).toBeNull();
  expect((await audit.list(CLI, { limit: 1, before: 2 })).entries).toMatchObject([
    { action: 'audit.rotated', detail: { entries: 3, problem: expect.stringContaining('cut off') } },
  ]);
});

test('a running daemon sees damage, and a rotation by the CLI, without writing', async () => {
  const { audit, rewrite, restart } = logOf(2);
  rewrite((lines) => lines.slice(1));
  expect(audit.problem()).toContain('tampered');
  await restart().audit.rotate(CLI);
  expect(audit.problem()).toBeNull();
});

test('a long log verifies and pages, newest first, for those who manage people', async () => {
  const { audit } = logOf(40, 'ñ '.repeat(8000));
  expect(await audit.verify(ADMIN)).toMatchObject({ ok: true, entries: 40 });
  const { entries, more } = await audit.list(ADMIN, { before: 36, limit: 35 });
  expect(entries.map(({ seq }) => seq)).toEqual(Array.from({ length: 35 }, (_, index) => 35 - index));
  expect(new Set(entries.map(({ detail }) => detail)).size).toBe(1);
  expect([more, (await audit.list(ADMIN, { limit: 39 })).more]).toEqual([false, true]);
  await expect(audit.list(DEVELOPER, { limit: 1 })).rejects.toMatchObject({ code: 'forbidden' });
});

test('a change of settings is recorded, and switching the log off is its last entry', async () => {
  const { audit, settings, record } = logOf(1);
  settings.edit({ set: ['permissions', 'allow'], value: ['Bash(ls *)'] });
  settings.edit({ set: ['security', 'audit', 'enabled'], value: false });
  record();
  expect((await audit.list(CLI, { limit: 2 })).entries.map(({ detail }) => detail)).toEqual([
    { 'security.audit.enabled': { from: true, to: false } },
    { 'permissions.allow': { from: [], to: ['Bash(ls *)'] } },
  ]);
});
