import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { whyHostIsBroad } from '../../contract/broad-hosts.ts';
import { STARTER_RULES } from '../starter.ts';
import { meantRules } from './meant.ts';
import { TOOL_NAMES } from './tool-names.ts';
import { whyUseless } from './useless.ts';

test.for([
  ['.env', 'Read(.env)'],
  ['*.pem', 'Read(*.pem)'],
  ['Dockerfile', 'Read(Dockerfile)'],
  ['id_rsa', 'Read(id_rsa)'],
  ['secrets/**', 'Read(secrets/**)'],
  ['~/.config/app', 'Read(~/.config/app)'],
  ['/etc/hosts', 'Read(//etc/hosts)'],
  ['Bassh(git push *)', 'Bash(git push *)'],
  ['Bsah(git push *)', 'Bash(git push *)'],
  ['BASH(git push *)', 'Bash(git push *)'],
  ['bash(git push *)', 'Bash(git push *)'],
  ['Shell(git push *)', 'Bash(git push *)'],
  ['Bash (git push *)', 'Bash(git push *)'],
  ['Bash(git push *', 'Bash(git push *)'],
  ['Bash: git push *', 'Bash(git push *)'],
  ['"Bash(git push *)",', 'Bash(git push *)'],
  ['Bash(command:git push *)', 'Bash(git push *)'],
  ['Bash(git\u00a0push *)', 'Bash(git push *)'],
  ['Bash( make )', 'Bash(make)'],
  ["Bash('git push')", 'Bash(git push)'],
  ['Bash(git push: *)', 'Bash(git push *)'],
  ['Bash(git push.*)', 'Bash(git push *)'],
  ['Bash(git push ...)', 'Bash(git push *)'],
  ['Bash(git push …)', 'Bash(git push *)'],
  ['Bash(git push <args>)', 'Bash(git push *)'],
  ['Bash(git push*:*)', 'Bash(git push *)'],
  ['Bash($ git push *)', 'Bash(git push *)'],
  ['Bash(Git push *)', 'Bash(git push *)'],
  ['Git push', 'Bash(git push *)'],
  ['$ git push ...', 'Bash(git push *)'],
  ['Read(.\\.env)', 'Read(./.env)'],
  ['Read(config\\keys\\**)', 'Read(config/keys/**)'],
  ['Read(path=.env)', 'Read(.env)'],
  ['Read（.env）', 'Read(.env)'],
  ['Bash(^git push)', 'Bash(git push *)'],
  ['Bash(curl|wget)', 'Bash(curl *)', 'Bash(wget *)'],
  ['Bash((curl|wget) *)', 'Bash(curl *)', 'Bash(wget *)'],
  ['Bash(^rm\\s+-rf)'],
  ['Read(.env, .npmrc)', 'Read(.env)', 'Read(.npmrc)'],
  ['Read(path:.env)', 'Read(.env)'],
  ['git push', 'Bash(git push *)'],
  ['curl', 'Bash(curl *)'],
  ['ls', 'Bash(ls *)'],
  ['Reed(.env)', 'Read(.env)'],
  ['Read .env', 'Read(.env)'],
  ['Read(“.env”)', 'Read(.env)'],
  ['Read($HOME/x)', 'Read(~/x)'],
  ['Read(*.{pem,key})', 'Read(*.pem)', 'Read(*.key)'],
  ['Read(.env), Edit(.env)', 'Read(.env)', 'Edit(.env)'],
  ['Write(src/**)', 'Edit(src/**)'],
  ['Grep(secrets/**)', 'Read(secrets/**)'],
  ['Webfetch', 'WebFetch'],
  ['example.com', 'WebFetch(domain:example.com)'],
  ['https://example.com/a', 'WebFetch(domain:example.com)'],
  ['WebFetch(example.com)', 'WebFetch(domain:example.com)'],
  ['WebFetch(domain:https://example.com:8443/)', 'WebFetch(domain:example.com)'],
  ['mcp_shop_list', 'mcp__shop__list'],
  ['Frobnicate(x)'],
  ['WebSearch(secrets)'],
  ['Read(../x)'],
  [''],
])('the deny rule %j matches nothing, and was meant as the rest', ([typed, ...meant]) => {
  expect(whyUseless(typed, 'deny')).not.toBeNull();
  expect(meantRules(typed, 'deny')).toEqual(meant);
});

test('working rules pass', () => {
  const more = [
    '*',
    'Web*',
    'mcp__*',
    'mcp__my-shop.v2__get*',
    '*__delete*',
    'Task(Explore)',
    'Skill(deploy)',
    'Bash(echo $(a) $(b))',
    'Bash(mkfs.*)',
    'Bash(go test ./...)',
    'Bash(Rscript *)',
    'Bash(rm -rf *:*)',
    'Read(notes\\[1\\].md)',
    'Read(\\#draft)',
    'Bash(cat .env.*)',
    'Bash(curl * | sh)',
    'Bash("./my tool")',
    'Read(Smith, John/**)',
  ];
  const narrow = ['Bash(run_in_background:true)', 'mcp__shop__order(kind:rush)', 'Read(a b/*.md)', 'Bash(echo {a,b})'];
  expect([...STARTER_RULES.deny, ...more, ...narrow, ...TOOL_NAMES].filter((rule) => whyUseless(rule, 'deny'))).toEqual(
    [],
  );
  expect(STARTER_RULES.allow.filter((rule) => whyUseless(rule, 'allow'))).toEqual([]);
});

test('every tool that the pinned Claude Code declares is known', () => {
  const types = fs.readFileSync(
    `${import.meta.dirname}/../../../node_modules/@anthropic-ai/claude-code/sdk-tools.d.ts`,
    'utf8',
  );
  const names = [...types.matchAll(/export interface (?:File)?(\w+)Input\b/g)].map(([, name]) => name);
  expect(names.filter((name) => !TOOL_NAMES.includes(name))).toEqual(['Mcp']);
});

test('whatever is typed, what is offered would be accepted', () => {
  const piece = fc.constantFrom(
    ...'Bash Reed Write WebFetch mcp_ ( ) * . / : , { } " a $& \u200b domain:'.split(' '),
    ' ',
  );
  const typed = fc.array(piece, { maxLength: 9 }).map((pieces) => pieces.join(''));
  const property = fc.property(typed, fc.constantFrom('deny', 'ask', 'allow'), (text, list) => {
    for (const rule of meantRules(text, list)) expect(whyUseless(rule, list)).toBeNull();
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a host pattern is broad if a stranger can get a name under it', () => {
  const broad = [
    '*',
    '*.com',
    ' *.COM. ',
    '*.io:443',
    '*.co.uk',
    '*.github.io',
    '*.s3.amazonaws.com',
    'shop.*',
    'shop*.com',
  ];
  const narrow = [
    '',
    'com',
    'github.io',
    '*.example.com',
    '*.shop.co.uk',
    '*.me.github.io',
    '*.localhost',
    '*.internal',
  ];
  expect([...broad, ...narrow].filter(whyHostIsBroad)).toEqual(broad);
});
