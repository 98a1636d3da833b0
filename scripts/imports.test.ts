import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';

/** From the top down. A folder may import those in later rows, and none beside or above it. */
const LAYERS = [
  ['cli'],
  ['main'],
  ['recovery'],
  ['http', 'bot', 'wiring'],
  ['machines'],
  ['outside'],
  ['approvals', 'branches', 'files', 'previews', 'search', 'drafts'],
  ['usage'],
  ['sessions'],
  ['sandbox', 'changes'],
  ['policy-files'],
  ['guards', 'workspace', 'tunnel', 'updates', 'service'],
  ['policy', 'access', 'host'],
  ['claude'],
  ['store', 'hook'],
  ['config'],
  ['contract'],
];

const ROOT = path.join(import.meta.dirname, '..');
const folderOf = (file: string) => /^(?:server\/)?([\w-]+)/.exec(file)[1];
const layerOf = (folder: string) => LAYERS.findIndex((row) => row.includes(folder));

const sources = ['server', 'web', 'hook', 'cli']
  .flatMap((top) => fs.readdirSync(path.join(ROOT, top), { recursive: true }).map((file) => `${top}/${file}`))
  .filter((file) => /(?<!\.test|\.fixture)\.tsx?$/.test(file));
const read = (file: string) => fs.readFileSync(path.join(ROOT, file), 'utf8');

const imports = sources.flatMap((file) =>
  [...read(file).matchAll(/(?:from |import ?\(?)'([^']+)'/g)].map(([, name]) => ({
    file,
    target: name.startsWith('.') ? path.join(path.dirname(file), name) : name,
    isOwn: name.startsWith('.') && !name.endsWith('package.json'),
  })),
);

function isAllowed(from: string, to: string): boolean {
  if (from === 'web') return to === 'contract';
  return layerOf(from) >= 0 && layerOf(to) > layerOf(from);
}

test('imports run one way, the app shares only the contract, and nothing reaches the tests', () => {
  const crossing = imports.filter(({ file, target, isOwn }) => isOwn && folderOf(file) !== folderOf(target));
  expect(crossing.length).toBeGreaterThan(100);
  expect(crossing.filter(({ file, target }) => !isAllowed(folderOf(file), folderOf(target)))).toEqual([]);
  expect(imports.filter(({ target }) => /\.(test|fixture)\.tsx?$/.test(target))).toEqual([]);
});

test('the policy does no I/O of its own', () => {
  const io = /^node:(fs|child_process|net|http|os)/;
  expect(imports.filter(({ file, target }) => folderOf(file) === 'policy' && io.test(target))).toEqual([]);
});

test("only the hook, the host and the claude folder know Claude Code's hooks", () => {
  const names =
    /hook_event_name|hookSpecificOutput|PreToolUse|PostToolUse|PermissionRequest|UserPromptSubmit|hook\/\w+\.ts/;
  const knowing = new Set(sources.filter((file) => names.test(read(file))).map(folderOf));
  expect([...knowing].sort()).toEqual(['claude', 'hook', 'host']);
});

test('each table is read and written by one folder', () => {
  const migrations = sources.filter((file) => file.includes('/migrations/'));
  const tables = migrations.flatMap((file) => [...read(file).matchAll(/CREATE TABLE (\w+)/g)].map(([, name]) => name));
  expect(tables).toContain('approvals');
  for (const table of tables) {
    const used = new RegExp(`(FROM|INTO|UPDATE|JOIN) ${table}\\b`);
    const users = sources.filter((file) => !migrations.includes(file) && used.test(read(file)));
    expect(new Set(users.map(folderOf)).size, table).toBe(1);
  }
});
