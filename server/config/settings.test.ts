import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { openSettings } from './settings.ts';

const USERS = ['telegram', 'allowed_users'];

function open(text?: string) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'settings-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const configFile = path.join(folder, 'config.yaml');
  const save = (content) => fs.writeFileSync(configFile, content);
  if (text !== undefined) save(text);
  return { settings: openSettings({ configFile }), configFile, save, saved: () => fs.readFileSync(configFile, 'utf8') };
}

test('the first edit creates a private file', () => {
  const { settings, configFile, saved } = open();
  settings.edit({ append: USERS, value: { id: 1, role: 'owner' } });
  expect(saved()).toBe('version: 1\ntelegram:\n  allowed_users:\n    - { id: 1, role: owner }\n');
  expect(fs.statSync(configFile).mode & 0o777).toBe(0o600);
});

test('an edit keeps comments, letter case and line ends', () => {
  const { settings, saved } = open('\ufeff# Mine\r\nMiniapp:\r\n  Port: 9000 # was busy\r\nprojects: [~]\r\n');
  settings.edit({ set: ['miniapp', 'port'], value: 9001 });
  expect(saved()).toBe('# Mine\r\nMiniapp:\r\n  Port: 9001 # was busy\r\nprojects: [ ~ ]\r\n');
  expect(settings.get()).toMatchObject({ miniapp: { port: 9001 }, projects: ['~'] });
});

test('an edit finds its item past empty ones, and fills an empty section', () => {
  const { settings } = open(
    'permissions:\ntelegram:\n  allowed_users:\n    -\n    - { id: 1, role: owner }\n    - { id: 2, Role: admin }\n',
  );
  settings.edit({ setItem: USERS, index: 1, key: 'role', value: 'viewer' }, { removeFrom: USERS, index: 0 });
  settings.edit({ append: ['permissions', 'deny'], value: 'Bash(a, b: c)' });
  expect(settings.get().telegram.allowed_users).toEqual([{ id: 2, role: 'viewer' }]);
  expect(settings.get().permissions.deny).toEqual(['Bash(a, b: c)']);
});

test('an edit of an aliased list keeps its items and leaves the original alone', () => {
  const { settings } = open('permissions:\n  ask: &risky [Bash(rm *)]\n  deny: *risky\n');
  settings.edit({ append: ['permissions', 'deny'], value: 'Read(.env)' });
  expect(settings.get().permissions).toMatchObject({ ask: ['Bash(rm *)'], deny: ['Bash(rm *)', 'Read(.env)'] });
});

test('any text that is written is read back as that text, and as nothing else', () => {
  const { settings } = open();
  const tricky = fc.constantFrom('~', 'null', '007', 'x }\nroles: {', '“a”', '*a', ' # b', 'a:\u00a0b');
  fc.assert(
    fc.property(fc.oneof(tricky, fc.string({ unit: 'grapheme', minLength: 1 })), (text) => {
      settings.edit({ set: ['permissions'], value: undefined }, { append: ['permissions', 'deny'], value: text });
      expect(settings.get().permissions).toEqual({ deny: [text], ask: [], allow: [] });
    }),
    { seed: 1 },
  );
});

test('an edit that is not valid writes nothing', () => {
  const { settings, saved } = open('version: 1\n');
  expect(() => settings.edit({ set: ['miniapp', 'port'], value: 0 })).toThrow('miniapp.port');
  expect(saved()).toBe('version: 1\n');
});

test.each([
  ['broken', 'preset: production\nautonomy: [', 'line 2'],
  ['emptied', '', 'empty'],
])('a file that is %s leaves the last good settings, and is not edited over', (_, text, problem) => {
  const { settings, save, saved } = open('preset: production\n');
  save(text);
  expect(() => settings.edit({ set: ['miniapp', 'port'], value: 9000 })).toThrow(problem);
  expect(settings.problem()).toContain(problem);
  expect(settings.get().preset).toBe('production');
  expect(saved()).toBe(text);
  save('preset: yolo\n');
  settings.refresh();
  expect([settings.problem(), settings.get().preset]).toEqual([null, 'yolo']);
});

test('a saved file applies by itself, also through a symlink that an edit keeps', async () => {
  const { settings, configFile, save } = open('preset: laptop\n');
  fs.renameSync(configFile, `${configFile}.real`);
  fs.symlinkSync(`${configFile}.real`, configFile);
  const changes = [];
  settings.onChange((now, before) => changes.push([before.preset, now.preset]));
  onTestFinished(settings.watch());
  save('preset: yolo\n');
  await expect.poll(() => changes, { timeout: 30_000 }).toEqual([['laptop', 'yolo']]);
  settings.edit({ set: ['preset'], value: 'production' });
  expect(fs.readFileSync(`${configFile}.real`, 'utf8')).toBe('preset: production\n');
});

test('an empty file is refused at the start, and is not taken for the defaults', () => {
  expect(() => open('\r\n')).toThrow('is empty');
});
