import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { whyHostIsBroad } from '../../../contract/broad-hosts.ts';
import { STARTER_RULES } from '../../starter.ts';
import { TOOL_NAMES } from '../tool-names.ts';
import { meantRules } from './meant.ts';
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
  ['mcp__shop__', 'mcp__shop__*'],
  ['*secret*', 'Read(*secret*)'],
  ['*credentials*', 'Read(*credentials*)'],
  ['*_rsa', 'Read(*_rsa)'],
  ['*env', 'Read(*env)'],
  ['Read(*.pem,*.key)', 'Read(*.pem)', 'Read(*.key)'],
  ['Read(.env,.npmrc)', 'Read(.env)', 'Read(.npmrc)'],
  ['Read(.env, secrets/**)', 'Read(.env)', 'Read(secrets/**)'],
  ['Read(.env|*.pem)', 'Read(.env)', 'Read(*.pem)'],
  ['Read(.env; *.pem)', 'Read(.env)', 'Read(*.pem)'],
  ['Read(.env *.pem)', 'Read(.env)', 'Read(*.pem)'],
  ['Edit(a.json, b.json)', 'Edit(a.json)', 'Edit(b.json)'],
  ['Read(*.(pem|key))', 'Read(*.pem)', 'Read(*.key)'],
  ['Read($PWD/.env)', 'Read(./.env)'],
  ['Read($CLAUDE_PROJECT_DIR/.env)', 'Read(./.env)'],
  ['Read($XDG_CONFIG_HOME/app)'],
  ['Read(^\\.env$)', 'Read(.env)'],
  ['Read(.*\\.pem)', 'Read(*.pem)'],
  ['Read(^\\.env\\d+$)'],
  ['Read(@.env)', 'Read(.env)'],
  ['Read(file://.env)', 'Read(.env)'],
  ['Read(file:///etc/hosts)', 'Read(//etc/hosts)'],
  ['Read(src/../.env)', 'Read(.env)'],
  ['Read(secrets/...)', 'Read(secrets/**)'],
  ['Read(~)', 'Read(~/**)'],
  ['Edit(./)', 'Edit(./**)'],
  ['Bash(git push *, git commit *)', 'Bash(git push *)', 'Bash(git commit *)'],
  ['Bash(git push, git commit)', 'Bash(git push *)', 'Bash(git commit *)'],
  ['Bash(curl, wget)', 'Bash(curl *)', 'Bash(wget *)'],
  ['Bash(Curl,wget)', 'Bash(curl *)', 'Bash(wget *)'],
  ['Bash(git {push,commit} *)', 'Bash(git push *)', 'Bash(git commit *)'],
  ['Bash(git (push|commit) *)', 'Bash(git push *)', 'Bash(git commit *)'],
  ['Bash(git push —force *)', 'Bash(git push --force *)'],
  ['Bash(rm –rf *)', 'Bash(rm -rf *)'],
  ['Bash(GIT PUSH *)', 'Bash(git push *)'],
  ['Bash(GIT BRANCH -D *)', 'Bash(git branch -D *)'],
  ['Bash(git Push *)', 'Bash(git push *)'],
  ['Bash(git push :*)', 'Bash(git push *)'],
  ['Bash(git push:)', 'Bash(git push *)'],
  ['Bash(git push;*)', 'Bash(git push *)'],
  ['Bash(/git push/)', 'Bash(git push *)'],
  ['Read(secrets/ *)', 'Read(secrets/**)'],
  ['Bash(git:push:*)', 'Bash(git push:*)'],
  ['WebFetch(domain:a.example,b.example)', 'WebFetch(domain:a.example)', 'WebFetch(domain:b.example)'],
  ['WebFetch(domain:a.example | domain: b.example)', 'WebFetch(domain:a.example)', 'WebFetch(domain:b.example)'],
  ['WebFetch(domain:.evil.example)', 'WebFetch(domain:evil.example)', 'WebFetch(domain:*.evil.example)'],
  ['WebFetch(domain:"evil.example")', 'WebFetch(domain:evil.example)'],
  ['WebFetch(domain:evil.example:*)', 'WebFetch(domain:evil.example)'],
  ['WebFetch(Domain:evil.example)', 'WebFetch(domain:evil.example)'],
  ['WebFetch(server:evil.example)'],
  ['Bash(git push *))', 'Bash(git push *)'],
  ['Bash((git push *))', 'Bash(git push *)'],
  ['Bash(Bash(git push *))', 'Bash(git push *)'],
  ['Bash(git push:* )', 'Bash(git push:*)'],
  ['Bash(git push:**)', 'Bash(git push *)'],
  ['Bash(git push:*:*)', 'Bash(git push *)'],
  ['Read(*.pem))', 'Read(*.pem)'],
  ['Read((.env))', 'Read(.env)'],
  ['Read(Read(.env))', 'Read(.env)'],
  ['Read(.env,)', 'Read(.env)'],
  ['deny: Read(.env)', 'Read(.env)'],
  ['Don’t read .env', 'Read(.env)'],
  ['no git push', 'Bash(git push *)'],
  ['secrets', 'Read(secrets)'],
  ['*.com', 'WebFetch(domain:*.com)'],
  ['allow git push'],
  ['Frobnicate(x)'],
  ['WebSearch(secrets)'],
  ['Read(../x)'],
  [''],
])('the deny rule %j matches nothing, and was meant as the rest', ([typed, ...meant]) => {
  expect(whyUseless(typed, 'deny')).not.toBeNull();
  expect(meantRules(typed, 'deny')).toEqual(meant);
});

test('a refusal in words is never offered as an allow rule', () => {
  expect(meantRules('no git push', 'allow')).toEqual([]);
  expect(meantRules('allow npm test', 'allow')).toEqual(['Bash(npm test *)']);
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

test.for([
  '*delete*',
  'mcp__*secret*',
  'Bash(cut -d, -f1 *)',
  'Bash(gh pr view --json title,body *)',
  'Bash(docker run --cap-add a,node *)',
  'Bash(git commit -m fix, make it work)',
  'Bash(git commit -m "wait —no" *)',
  'Bash(psql -c select *, name from *)',
  'Bash(echo *, world *)',
  'Bash(mkdir -p src/{a,b})',
  'Bash(git add {a,b}.ts)',
  'Bash(git push origin :**)',
  'Bash(git HEAD~1)',
  'Bash(make Release *)',
  'Bash(AWS*)',
  'Bash(NODE_ENV=production *)',
  'Bash(command:*)',
  'Bash(go list ...)',
  'Bash(bazel build ...)',
  'Bash(npm run test:**)',
  'Bash((cd web && make))',
  'Bash(echo $(date))',
  'Edit((shop))',
  'Edit(app/(shop))',
  'Read(*.c,v)',
  'Read(report,final.pdf)',
  'Read(Smith, */**)',
  'Read(Amazon.com, Inc/**)',
  'Read(Screenshot *.png)',
  'Read(*[,|;]*)',
  'Read(@types/**)',
  'Read($id.tsx)',
  'Read($RECYCLE.BIN/**)',
  'Read(~$*.docx)',
  'Edit(app/(shop)/\\[...slug\\]/**)',
  'WebFetch(domain:bücher.example.)',
  'WebFetch(domain:[::1])',
])('%s can match what it names, so it passes', (rule) => {
  expect(whyUseless(rule, 'deny')).toBeNull();
});

test('every tool that the pinned Claude Code declares is known', () => {
  const types = fs.readFileSync(
    `${import.meta.dirname}/../../../../node_modules/@anthropic-ai/claude-code/sdk-tools.d.ts`,
    'utf8',
  );
  const names = [...types.matchAll(/export interface (?:File)?(\w+)Input\b/g)].map(([, name]) => name);
  expect(names.filter((name) => !TOOL_NAMES.includes(name))).toEqual(['Mcp']);
});

test('whatever is typed, what is offered would be accepted', () => {
  const piece = fc.constantFrom(
    ...'Bash Reed Write WebFetch mcp_ ( ) * . / : , { } " a $& \u200b domain: | ^ $ @ — git'.split(' '),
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
    '*.s3.us-east-1.amazonaws.com',
    '*.execute-api.eu-west-2.amazonaws.com',
    '*.storage.googleapis.com',
    '*.windows.net',
    '*.core.windows.net',
    '*.ngrok-free.dev',
    '*.me.uk',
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
    '*.shop.me.uk',
    '*.shop.s3.us-east-1.amazonaws.com',
    '*.shop.blob.core.windows.net',
    '*.bun.sh',
    '*.localhost',
    '*.internal',
  ];
  expect([...broad, ...narrow].filter(whyHostIsBroad)).toEqual(broad);
});
