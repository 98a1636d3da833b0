import fs from 'node:fs';
import { expect, test } from 'vitest';
import { ADMIN, CLI, OWNER } from '../access/access.fixture.ts';
import { remarkOf, summarise } from '../contract/audit-text.ts';
import { writeLongLog } from '../guards/audit/long-log.fixture.ts';
import { openAsking } from './asking.fixture.ts';

const AUDITED = { security: { audit: { enabled: true } } };

test('each answer names its own call, in whatever order and wherever it is given', async () => {
  const { call, emit, audit, settings } = openAsking(AUDITED);
  const [one, two, three, four] = ['one', 'two', 'three', 'four'].map((name) =>
    call('Bash', { command: `make ${name}` }),
  );
  await two.answer({}, ADMIN);
  await one.answer({ decision: 'deny' }, OWNER);
  emit({ type: 'wait.ended', endedWaitId: three.waitId, how: 'desk_yes' });
  settings.edit({ set: ['permissions', 'deny'], value: ['Bash(make four)'] });
  await four.answer().catch(() => {});
  const { entries } = await audit.list(CLI, { limit: 9, kind: 'answers' });
  expect(
    entries.reverse().map((entry) => [entry.action, entry.actor?.name, summarise(entry), entry.detail.call]),
  ).toEqual([
    ['request.allowed', 'Admin', 'Bash: make two', 'call-2'],
    ['request.denied', 'Owner', 'Bash: make one', 'call-1'],
    ['request.allowed', expect.any(String), 'Bash: make three', 'call-3'],
    ['request.denied', undefined, 'Bash: make four', 'call-4'],
  ]);
  const about = await audit.list(CLI, { limit: 9, q: 'call-2' });
  expect(about.entries.map(({ action }) => action)).toEqual(['request.allowed', 'call.ask']);
});

test('an Always names its rule, and a command too long for the log keeps both its ends', async () => {
  const { call, audit } = openAsking(AUDITED);
  const always = { rules: ['Bash(mkdir *)'], scope: 'session' };
  await call('Bash', { command: `mkdir ${'folder '.repeat(3000)}last` }).answer({ always });
  const [answer, asked] = (await audit.list(CLI, { limit: 2 })).entries;
  expect([remarkOf(answer), remarkOf(asked)]).toEqual(['Always in this session: Bash(mkdir *)', null]);
  expect(summarise(answer)).toMatch(/^Bash: mkdir folder .*….* last$/);
});

test('an answer from an earlier version says that its call is not known', () => {
  const entry = { seq: 1, at: 1, actor: null, action: 'request.allowed', detail: { id: '374b', tool: 'Bash' } };
  expect(summarise(entry)).toBe('Bash (its call was not recorded)');
});

test.for([
  ['only touched', 'job-1900.', 'allow'],
  ['edited', 'job-0.', 'deny'],
])('a call and an answer wait for the check of a long log that was %s', async ([, text, verdict]) => {
  const { call, audit, base, project } = openAsking(AUDITED);
  const file = writeLongLog(base.paths.stateDir, 2000);
  await audit.verify(CLI);
  const asked = call('Bash', { command: 'make' });
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('job-1900.', text));
  const read = call('Read', { file_path: `${project}/a` });
  asked.answer().catch(() => {});
  expect([read.told(), asked.told()]).toEqual([undefined, undefined]);
  await expect
    .poll(() => [read.told()?.decision, asked.told()?.decision], { timeout: 30_000 })
    .toEqual([verdict, verdict]);
  asked.taken();
});
