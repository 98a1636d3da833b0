import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { requireHooksAllowed } from '../../claude/settings/disabled-hooks.ts';
import { readLayers } from '../../claude/settings/layers.ts';
import { findPaths } from '../../config/paths.ts';
import { hookedHomes, hooksIn, installHooks, outsidePlaces, removeHooks } from './installation.ts';

function scratch(settings?: string | Buffer) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'aipager-outside-')));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  const claudeHome = path.join(home, '.claude');
  const file = path.join(claudeHome, 'settings.json');
  if (settings !== undefined) {
    fs.mkdirSync(claudeHome);
    fs.writeFileSync(file, settings);
  }
  return { home, claudeHome, file, paths: findPaths({ HOME: home }) };
}

test('a folder and a file that were made for the hooks go with them, also after two switchings on', () => {
  const { paths, claudeHome, file } = scratch();
  installHooks(paths, claudeHome);
  const once = fs.readFileSync(file, 'utf8');
  installHooks(paths, claudeHome);
  expect([fs.readFileSync(file, 'utf8'), hooksIn(paths, claudeHome)]).toEqual([once, 'all']);
  removeHooks(paths, claudeHome);
  expect([fs.existsSync(claudeHome), fs.existsSync(outsidePlaces(paths).folder)]).toEqual([false, false]);
});

test.each(['', ' \n', '{}', '{"hooks":{}}', '{\r\n\t"hooks": {"Stop": [ ]}\r\n}'])(
  '%j comes back as it was, with its mode',
  (text) => {
    const { paths, claudeHome, file } = scratch(text);
    fs.chmodSync(file, 0o664);
    installHooks(paths, claudeHome);
    installHooks(paths, claudeHome);
    expect(hooksIn(paths, claudeHome)).toBe('all');
    removeHooks(paths, claudeHome);
    expect([fs.readFileSync(file, 'utf8'), fs.statSync(file).mode & 0o777]).toEqual([text, 0o664]);
  },
);

test.each([
  '{ "model": "opus", }',
  '// mine\n{}',
  '[]',
  '{"hooks": []}',
  '{"hooks": {"Stop": {}}}',
  Buffer.from('\uFEFF{}', 'utf16le'),
])('%s is refused by name, and left as it is', (text) => {
  const { paths, claudeHome, file } = scratch(text);
  expect(() => installHooks(paths, claudeHome)).toThrow(/settings\.json was left as it is\. \S/);
  expect([fs.readFileSync(file), hookedHomes(paths)]).toEqual([Buffer.from(text), []]);
});

test('off reaches every configuration folder, and disarms the hooks of a file that has been broken since', () => {
  const { paths, home, claudeHome, file } = scratch('{}');
  const work = path.join(home, 'work');
  for (const folder of [claudeHome, work]) installHooks(paths, folder);
  fs.appendFileSync(file, 'oops');
  expect(() => removeHooks(paths, claudeHome)).toThrow('left as it is');
  expect(fs.existsSync(outsidePlaces(paths).script)).toBe(false);
  fs.truncateSync(file, fs.statSync(file).size - 4);
  removeHooks(paths, claudeHome);
  expect([fs.readFileSync(file, 'utf8'), fs.existsSync(work)]).toEqual(['{}', false]);
});

test('our own hooks do not keep a session from starting where the user has switched hooks off', () => {
  const { paths, home, claudeHome } = scratch('{"disableAllHooks": true}');
  installHooks(paths, claudeHome);
  const places = { cwd: home, claudeHome };
  expect(() => requireHooksAllowed(readLayers(places), places, [])).not.toThrow();
});
