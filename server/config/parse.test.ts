import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refusal } from '../contract/errors.ts';
import { parseConfig } from './parse.ts';

const SAMPLE = fs.readFileSync(new URL('fixtures/version-1.yaml', import.meta.url), 'utf8');
const read = (text) => parseConfig(text, 'config.yaml');

test('a file of format 1 keeps its meaning', () => {
  expect(read(SAMPLE)).toMatchObject({
    telegram: {
      allowed_users: [
        { id: 1001, name: 'Owner', role: 'owner' },
        { id: 1002, name: 'Café', role: 'contractor' },
      ],
      allowed_chats: [
        { id: -1001234567890, projects: [] },
        { id: -1002, name: 'Shop', projects: ['~/code/shop'] },
      ],
    },
    miniapp: { port: 9000, allowed_ips: ['203.0.113.7', '100.64.0.0/10'], trusted_ip_header: 'X-Real-IP' },
    autonomy: { auto_allow_sandboxed: true, forbidden_paths: ['~/private'] },
    permissions: { deny: ['Bash(git push *)', 'Read(.env)'], ask: [], allow: ['WebFetch(domain:example.com)'] },
    security: {
      sandbox: { mode: 'required' },
      otp: { enabled: true, grace_minutes: 15, gated_actions: ['shell', 'Bash(npm publish *)'] },
      leak_detection: { sensitivity: 0.9 },
      device_pairing: { enabled: false },
    },
    roles: { contractor: { extends: 'developer', folders: ['~/code/shop'], approve_own: false } },
  });
});

test('an empty file, or one of comments, is the laptop preset and admits nobody', () => {
  for (const text of ['', '# nothing yet\n', '---\n']) {
    expect(read(text)).toMatchObject({ preset: 'laptop', telegram: { allowed_users: [] }, miniapp: { port: 8765 } });
  }
});

test('a key overrides its preset, and an empty section does not', () => {
  expect(read('preset: yolo').autonomy.level).toBe('full');
  expect(read('preset: yolo\nautonomy: { level: read_only }').autonomy.level).toBe('read_only');
  expect(read('preset: production\nsecurity:\n  otp:\n  audit:\n    enabled:').security).toEqual(
    read('preset: production').security,
  );
});

const HABITS = {
  'a BOM': (text) => `\ufeff${text.replace(/^\ufeff/, '')}`,
  'blank lines': (text) => text.replaceAll('\n', '\n\n'),
  'trailing spaces': (text) => text.replace(/(?<=\S)$/gm, '  '),
  'capitalised keys': (text) => text.replace(/\b[a-z_]+(?=:( |$))/gm, (key) => key.toUpperCase()),
  'capitalised choices': (text) =>
    text.replace(/\b(production|supervised|owner|shell|developer)\b/g, (word) => word.toUpperCase()),
  'quoted numbers': (text) => text.replace(/(?<=: |- )-?\d+(\.\d+)?(?=,|\s)/g, '"$&"'),
  'yes and no': (text) => text.replace(/\btrue\b/g, 'Yes').replace(/\bfalse\b/g, 'off'),
  'empty sections': (text) => `${text}\nclaude:\nhistory: ~\nupdates: { source: "" }\nnotifications: null\n`,
  'a list item left empty': (text) => text.replace('    - Read(.env)', '$&\n    -'),
  'no final newline': (text) => text.trimEnd(),
  CRLF: (text) => text.replace(/\r?\n/g, '\r\n'),
  'CR alone': (text) => text.replace(/\r?\n/g, '\r'),
};

test.each(Object.keys(HABITS))('%s changes nothing', (habit) => {
  expect(HABITS[habit](SAMPLE)).not.toBe(SAMPLE);
  expect(read(HABITS[habit](SAMPLE))).toEqual(read(SAMPLE));
});

test('no mixture of those habits changes anything', () => {
  fc.assert(
    fc.property(fc.subarray(Object.values(HABITS)), (habits) => {
      expect(read(habits.reduce((text, habit) => habit(text), SAMPLE))).toEqual(read(SAMPLE));
    }),
    { seed: 1 },
  );
});

test('text stays the text that was typed', () => {
  const config = read(`
autonomy: { forbidden_paths: [~], allowed_commands: [true, 7z, 007, no] }
miniapp: { cloudflared: { version: 2026.10, sha256: ${'1'.repeat(64)} } }`);
  expect(config.autonomy).toMatchObject({ forbidden_paths: ['~'], allowed_commands: ['true', '7z', '007', 'no'] });
  expect(config.miniapp.cloudflared).toMatchObject({ version: '2026.10', sha256: '1'.repeat(64) });
});

test('a role whose folders were all deleted has none, rather than all', () => {
  expect(read('roles:\n  guest:\n    folders:\n      # - ~/code\n').roles.guest.folders).toEqual([]);
});

test('anchors and merges are read', () => {
  const { roles } = read('roles:\n  a: &base { extends: developer }\n  b: { <<: *base, approve_own: no }');
  expect(roles.b).toMatchObject({ extends: 'developer', approve_own: false });
});

test.each([
  ['autonomy:\n  levle: full', 2, 'unknown setting "levle". Did you mean "level"?'],
  ['autonomy:\n  level: readonly', 2, 'Did you mean "read_only"?'],
  [
    'security:\n  otp:\n    gated_actions:\n      - shell\n      -\n      - file-write',
    6,
    'Did you mean "file_write"?',
  ],
  ['telegram:\n  allowed_users:\n    - { id: 1, role: develper }', 3, 'Did you mean "developer"?'],
  ['telegram:\n  allowed_users:\n    - id: 1\n      rol: owner', 4, 'Did you mean "role"?'],
  ['telegram:\n  allowed_users:\n    - { id: 1 }', 3, 'role is missing'],
  ['telegram:\n  allowed_users:\n    - { id: "@someone", role: owner }', 3, 'numeric Telegram id'],
  ['telegram:\n  allowed_users:\n    - 1001', 3, '{ id: 1001, role: owner }'],
  ['telegram:\n  allowed_users:\n    - { id: 1, role: owner }\n    - { id: 1, role: viewer }', 4, 'listed twice'],
  ['telegram:\n  allowed_chats:\n    - id: -5\n      project: [/a]', 4, 'Did you mean "projects"?'],
  ['miniapp:\n  port: 8,765', 2, 'must be a number'],
  ['miniapp:\n  port: 1\n  port: 2', 3, 'unique'],
  ['miniapp:\n  port: 1\n  Port: 2', 3, 'unknown setting "Port"'],
  ['miniapp:\n\tport: 1', 2, 'Tabs'],
  ['miniapp:\n\u00a0\u00a0port: 1', 2, 'no-break space'],
  ['miniapp:\n  url: http://pager.example.com', 2, 'https://'],
  ['miniapp:\n  allowed_ips:\n    - 10.0.0.0/33', 3, 'not an address or a range'],
  ['security:\n  leak_detection:\n    sensitivity: 0,7', 3, 'such as 15 or 0.5'],
  ['security:\n  audit: { enabled: maybe }', 2, 'true or false'],
  ['security:\n  sandbox:\n    allowed_domains:\n      - *.example.com', 4, 'Put quotes around'],
  ['permissions:\n  deny:\n    - !Read(.env)', 3, 'Put quotes around'],
  ['permissions:\n  deny:\n    - Bash(echo a: b)', 3, 'Put quotes around'],
  ['permissions:\n  deny: Bash(rm *)', 2, 'must be a list'],
  ['autonomy:\n  forbidden_paths:\n    - “~/private”', 3, 'curly quotes'],
  ['autonomy:\n  forbidden_paths:\n    - ~/caf\ufffd', 3, 'Save the file as UTF-8'],
  ['version: 1\nprojects: [code/shop]', 2, 'full path'],
  ['version: 2', 1, 'Update it'],
  ['__proto__: { preset: yolo }', 1, 'unknown setting'],
])('%j is refused at line %i with %j', (text, line, message) => {
  expect(() => read(text)).toThrow(`config.yaml, line ${line}: `);
  expect(() => read(text)).toThrow(message);
});

test('whatever is typed into the file, it is read or refused with a line', () => {
  const noise = fc.oneof(fc.string({ unit: 'binary', maxLength: 4 }), fc.constantFrom(...':-[]{}&*!|>"#\n\t?', '<<: '));
  fc.assert(
    fc.property(fc.nat(SAMPLE.length), fc.nat(12), noise, (at, cut, typed) => {
      try {
        expect(read(SAMPLE.slice(0, at) + typed + SAMPLE.slice(at + cut)).version).toBe(1);
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
        expect(error.message).toMatch(/^config\.yaml, line [1-9]\d*: /);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
