import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { openShop, read, write } from '../approvals/judge/shop.fixture.ts';
import { STARTER_RULES } from '../policy/starter.ts';
import { claudePathsOf } from './claude-settings.ts';
import { lintPolicy, policyProblems } from './lint.ts';
import { createPolicies } from './policies.ts';
import { addStarter } from './rule-files.ts';
import { watchPolicyFiles } from './watch.ts';

const PROJECT = '.claude/settings.json';
const DENY_MAKE = JSON.stringify({ permissions: { deny: ['Bash(make *)'] } }, null, 2);
const json = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

test.for([PROJECT, '.claude/settings.local.json', '~/.claude/settings.json'])(
  'an edit of %s applies to the next call',
  async (name) => {
    const { put, open } = openShop();
    const { verdict, judge } = await open();
    expect(verdict('make')).toBe('ask');
    const file = put(name, { permissions: { allow: ['Bash(make *)'] } });
    expect(judge('make')).toMatchObject({ verdict: 'allow', rule: { source: file } });
    put(name, { permissions: { allow: ['Bash(mako *)'] } });
    expect(verdict('make')).toBe('ask');
    put(name, DENY_MAKE);
    expect(verdict('make')).toBe('deny');
    fs.rmSync(file);
    expect(verdict('make')).toBe('ask');
  },
);

test('lint names the rules from above that a subfolder lacks, as it has to write them', async () => {
  const { put, open, policies, workspace } = openShop();
  const web = `${workspace}/apps/web`;
  const shared = put(PROJECT, { permissions: { deny: ['Bash(git push *)', 'Read(.env)', 'Edit(/docs/**)'] } });
  const deny = [
    'Read(*.pem)',
    'Read(/apps/web/key)',
    'Edit(apps/*/dist/**)',
    'Read(apps/**/*.db)',
    'Read(/apps/api/a)',
  ];
  const local = put('.claude/settings.local.json', { permissions: { deny } });
  const lacking = ['Bash(git push *)', 'Read(.env)', 'Read(/key)', 'Edit(/dist/**)', 'Read(/**/*.db)'];
  expect(lintPolicy(policies.ofProject(workspace))).toEqual([]);
  expect(lintPolicy(policies.ofProject(web))).toMatchObject([
    { source: shared, message: expect.stringContaining(`own: ${lacking.slice(0, 2).join(', ')}.`) },
    { source: local, message: expect.stringContaining(`own: ${lacking.slice(2).join(', ')}.`) },
  ]);

  put(`${web}/${PROJECT}`, { permissions: { deny: lacking } });
  expect(lintPolicy(policies.ofProject(web))).toEqual([]);
  const { verdict } = await open({ workspace: web });
  const calls = [
    'git push',
    write(`${web}/dist/a`),
    ...['.env', 'key', 'a/b.db'].map((name) => read(`${web}/${name}`)),
  ];
  expect(calls.map((call) => verdict(call))).toEqual(calls.map(() => 'deny'));
});

test("a session's user settings come from its own CLAUDE_CONFIG_DIR", async () => {
  const { put, open, env, home } = openShop();
  env.CLAUDE_CONFIG_DIR = `${home}/work`;
  put('~/work/settings.json', DENY_MAKE);
  expect((await open()).verdict('make')).toBe('deny');
});

test('managed settings and their drop-ins count, and can rule out all other allow rules', () => {
  const { put, paths, settings, workspace, env, home } = openShop({ permissions: { allow: ['Bash(b)'] } });
  const policies = createPolicies({ paths, settings }, {}, `${home}/managed`);
  const lists = (list) =>
    policies
      .resolve({ project: workspace, checkout: workspace, claude: claudePathsOf(env, home), allow: ['Bash(c)'] })
      .sources.flatMap((source) => source[list]);
  put(PROJECT, { permissions: { allow: ['Bash(a)'] } });
  put('~/managed/managed-settings.d/10-make.json', DENY_MAKE);
  expect([lists('deny'), lists('allow')]).toEqual([['Bash(make *)'], ['Bash(a)', 'Bash(b)', 'Bash(c)']]);
  put('~/managed/managed-settings.json', {
    allowManagedPermissionRulesOnly: true,
    permissions: { allow: ['Bash(m)'] },
  });
  expect(lists('allow')).toEqual(['Bash(m)']);
});

test.for([
  ['CRLF', DENY_MAKE.replaceAll('\n', '\r\n')],
  ['a BOM', `\ufeff${DENY_MAKE}`],
  ['blank lines and tabs', `\n\n${DENY_MAKE.replaceAll('  ', '\t')}\n\n`],
])('a file saved with %s gives the same verdict', async ([, text]) => {
  const { put, open, policies, workspace } = openShop();
  put(PROJECT, text);
  expect((await open()).verdict('make')).toBe('deny');
  expect(policyProblems(policies, [workspace])).toEqual([]);
});

test('a file that breaks is reported, and its last good rules stay', async () => {
  const { put, open, policies, workspace } = openShop({ preset: 'yolo' });
  const file = put(PROJECT, DENY_MAKE);
  const { verdict } = await open();
  put(PROJECT, DENY_MAKE.slice(0, -4));
  expect([verdict('make'), verdict('npm test')]).toEqual(['deny', 'allow']);
  expect(policyProblems(policies, [workspace])).toEqual([expect.stringMatching(`${file}.*last good rules stay`)]);
  put(PROJECT, {});
  expect([verdict('make'), policyProblems(policies, [workspace])]).toEqual(['allow', []]);
});

test.for([
  ['{"permissions": {', /JSON/],
  ['{"permissions": {"deny": "Bash(make *)"}}', /permissions\.deny/],
  ['[]', /top level/],
  [Buffer.from(`\ufeff${DENY_MAKE}`, 'utf16le'), /UTF-8/],
  ['{"Permissions": {"Deny": ["Bash(make *)"]}}', /Permissions.*permissions/],
  ['{"permissions": {"Deny": ["Bash(make *)"]}}', /Deny.*deny/],
])('with no good rules known of a broken file, nothing above low risk runs unasked (%#)', async ([text, cause]) => {
  const { put, open, policies, workspace } = openShop({ preset: 'yolo', permissions: { allow: ['Bash'] } });
  put(PROJECT, text);
  const { judge, verdict } = await open();
  expect(judge('make')).toMatchObject({
    verdict: 'ask',
    layer: 'broken_settings',
    reason: expect.stringContaining(PROJECT),
  });
  expect([verdict(write('a')), verdict('ls'), verdict(read('a'))]).toEqual(['ask', 'allow', 'allow']);
  expect(policyProblems(policies, [workspace])).toEqual([expect.stringMatching(cause)]);
});

test('a malformed rule is reported with its file, widens nothing, and leaves its neighbours in force', async () => {
  const { put, open, policies, workspace } = openShop();
  const allow = ['Bash(make *', 'Bash()', 'bash(make *)', 'Bash(make *) ', '*', 'WebFetch(example.com)', 7, null];
  const file = put(PROJECT, { permissions: { allow, deny: ['Bash(', 'Bash(curl *)'] } });
  const { verdict } = await open();
  expect([verdict('make'), verdict('curl x')]).toEqual(['ask', 'deny']);
  expect(lintPolicy(policies.ofProject(workspace))).toEqual(
    ['Bash(', ...allow].map((rule) => expect.objectContaining({ kind: 'malformed', source: file, rule: String(rule) })),
  );
});

test.for([
  ['shadowed', { deny: ['Bash(git *)'], allow: ['Bash(git diff *)'] }],
  ['shadowed', { deny: ['Read(secrets/**)'], ask: ['Edit(secrets/a/*.pem)'] }],
  ['shadowed', { deny: ['mcp__shop'], allow: ['mcp__shop__list'] }],
  ['shadowed', { deny: ['WebFetch(domain:*.example.com)'], allow: ['WebFetch(domain:a.example.com)'] }],
  ['ignored', { deny: ['Write(src/**)'] }],
  ['ignored', { deny: ['Glob(secrets/**)'] }],
  ['ignored', { deny: ['Read($HOME/x)'] }],
  ['ignored', { deny: ['WebFetch(domain:https://example.com)'] }],
  ['ignored', { deny: ['Bash(make\u00a0*)'] }],
  ['unknown_tool', { deny: ['.env'] }],
  ['unknown_tool', { deny: ['*.pem'] }],
  ['unknown_tool', { deny: ['Bassh(git push *)'] }],
  ['unknown_tool', { deny: ['*secret*'] }],
  ['unknown_tool', { deny: ['*backup*'] }],
  [null, { deny: ['mcp__*delete*', '*__delete*'] }],
  ['broad_host', { allow: ['WebFetch(domain:*.com)'] }],
  [null, { deny: ['WebFetch(domain:*.com)'] }],
  ['leading_slash', { deny: ['Read(/etc/shadow)'] }],
  ['word_boundary', { allow: ['Bash(ls*)'] }],
  ['runner', { allow: ['Bash(npx *)'] }],
  ['runner', { allow: ['Bash(docker exec:*)'] }],
  ['url_filter', { allow: ['Bash(curl https://example.com/*)'] }],
  ['bare_bash', { allow: ['Bash'] }],
  [null, STARTER_RULES],
  [
    null,
    {
      deny: ['Bash(git push *)', 'Bash(npm test)', 'Read(/src/a)'],
      allow: ['Bash', 'Bash(git *)', 'Bash(npm test *)', 'Bash(npx vitest *)'],
    },
  ],
])('lint finds %s in %j', ([kind, permissions]) => {
  const { put, policies, workspace } = openShop();
  put(PROJECT, { permissions });
  expect(lintPolicy(policies.ofProject(workspace)).map((finding) => finding.kind)).toEqual(kind ? [kind] : []);
});

test.for([
  ['{"permission": {"deny": ["Read(.env)"]}}', '"permission" is not read.*Did you mean "permissions"'],
  ['\ufeff{"permissions": {\r\n"denied": ["Read(.env)"]}}', '"denied" is not read.*Did you mean "deny"'],
  ['{"permissions": {"alow": ["Bash(make)"]}}', 'Did you mean "allow"'],
  ['{"blocked": ["Read(.env)"]}', 'Move it inside, as "deny"'],
  ['{"permissions": {"deny": ["Read(.env)"], "deny": []}}', '"deny" more than once'],
  ['{"permissions": {"deny": ["Read(.env)"]}, "permissions": {}}', '"permissions" more than once'],
  ['{"env": {"deny": "1"}, "deniedMcpServers": [], "permissions": {"defaultMode": "plan"}}', null],
  ['', null],
])('lint finds the keys whose rules are never read in %s', ([text, message]) => {
  const { put, policies, workspace } = openShop();
  put(PROJECT, text);
  expect(lintPolicy(policies.ofProject(workspace))).toMatchObject(
    message ? [{ kind: 'ignored', message: expect.stringMatching(message) }] : [],
  );
});

test.for([
  ['forbidden_paths', '*.pem', 'the deny rule Read(*.pem)'],
  ['forbidden_paths', '/opt/*.pem', 'the deny rule Read(//opt/*.pem)'],
  ['forbidden_paths', 'secrets/**', 'secrets'],
  ['forbidden_paths', '$HOME/notes', '~/notes'],
  ['forbidden_paths', 'Read(//opt/keys/**)', '/opt/keys'],
  ['forbidden_paths', '.env, keys/', '.env and keys/'],
  ['allowed_roots', '~/assets/*', '~/assets'],
  ['forbidden_commands', 'Bash(git log *)', 'git log'],
  ['forbidden_commands', 'Terraform destroy', 'terraform destroy'],
  ['forbidden_commands', 'curl, wget', 'curl and wget'],
  ['allowed_commands', 'git status', 'git'],
  ['non_cli_excluded_tools', 'bash', 'Bash'],
  ['non_cli_excluded_tools', 'Bassh', 'Bash'],
])('an entry of %s such as %s loads, and lint says that it was meant as %s', ([key, rule, meant]) => {
  const { policies, workspace, paths } = openShop({ autonomy: { [key]: [rule] } });
  const findings = lintPolicy(policies.ofProject(workspace));
  expect(findings).toMatchObject([{ rule, source: paths.configFile, message: expect.stringContaining(`In ${key} `) }]);
  expect(findings[0].message.split('Did you mean ')[1]).toBe(`${meant}?`);
});

test('lint passes working entries, and odd names that are real', () => {
  const { put, policies, workspace } = openShop({
    autonomy: {
      forbidden_paths: ['keys', '../other', '~', 'app/[id]', 'web (old)', '$id.tsx', 'why?', '{a,b}'],
      forbidden_commands: ['terraform destroy', 'git push:*', 'mkfs*', 'cut -d, -f1'],
      allowed_commands: ['*', 'git', '[', './my tool'],
      non_cli_excluded_tools: ['Bash', 'Bash(git push *)', 'mcp__shop'],
    },
  });
  for (const name of ['why?/', '{a,b}/']) put(name);
  expect(lintPolicy(policies.ofProject(workspace))).toEqual([]);
});

test('lint finds a list that stands outside "permissions"', () => {
  const { put, policies, workspace } = openShop();
  put(PROJECT, { deny: ['Read(.env)'] });
  expect(lintPolicy(policies.ofProject(workspace))).toMatchObject([
    { kind: 'ignored', message: expect.stringContaining('"deny" is outside "permissions"') },
  ]);
});

test('the starter merges once, and keeps all else in the file', () => {
  const { put } = openShop();
  const file = put(
    PROJECT,
    `\ufeff${JSON.stringify({ model: 'x', permissions: { defaultMode: 'plan', deny: ['Bash(make *)', 'Read(.env)'] } }, null, 4).replaceAll('\n', '\r\n')}`,
  );
  expect([addStarter(file), addStarter(file)]).toEqual([16, 0]);
  expect(json(file)).toEqual({
    model: 'x',
    permissions: { ...STARTER_RULES, defaultMode: 'plan', deny: ['Bash(make *)', ...STARTER_RULES.deny] },
  });
  expect(fs.readFileSync(file, 'utf8')).toMatch(/^\{\r\n {4}"model"/);
});

test.for([
  [['Read(.env.example)'], 'deny'],
  [['Read(!.env.example)'], 'allow'],
])('the starter does not change what %j means', async ([deny, expected]) => {
  const { put, open } = openShop();
  addStarter(put(PROJECT, { permissions: { deny } }));
  expect((await open()).verdict(read('.env.example'))).toBe(expected);
});

test('a broken file is never written over', () => {
  const file = openShop().put(PROJECT, '{"permissions": ');
  expect(() => addStarter(file)).toThrow(/left as it is/);
  expect(fs.readFileSync(file, 'utf8')).toBe('{"permissions": ');
});

test('an edit by hand is announced', async () => {
  const { put, policies, workspace } = openShop();
  const published = [];
  const stop = watchPolicyFiles({
    bus: { publish: (event) => published.push(event) },
    policies,
    projects: () => [workspace],
  });
  put(PROJECT, DENY_MAKE);
  await vi.waitFor(() => expect(published).toEqual([{ type: 'changed', topic: 'policy' }]), 30_000).finally(stop);
});
