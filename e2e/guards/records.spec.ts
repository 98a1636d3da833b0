import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { writeLongLog } from '../../server/guards/audit/long-log.fixture.ts';
import { expect, test } from '../harness/app.ts';
import { bash, OWNER } from '../harness/world.ts';
import { ADMIN, addTeam, DEVELOPER } from '../people/team.ts';

test('a receipt outlasts a restart, and the chat too flags an invented one', async ({ world }) => {
  await world.configure({ security: { receipts: { enabled: true } } });
  const session = await world.session();
  await session.run('Look twice', [bash('ls'), bash('ls missing')]);
  const [{ receipt }, failed] = await session.events('tool');
  expect([failed.state, failed.receipt]).toEqual(['failed', undefined]);
  await world.stop();
  await world.start();
  await session.run('Cite it', [`Listed: ${receipt}`]);
  expect((await world.telegram.waitFor(OWNER.id, `Listed: ${receipt}`)).text).not.toContain('never given');
  const forged = receipt.replace(/-./, (start) => (start === '-0' ? '-1' : '-0'));
  await session.run('Cite another', [`Deployed: ${forged}`]);
  expect((await world.telegram.waitFor(OWNER.id, 'Deployed:')).text).toContain(`never given: ${forged}`);
});

test('a tampered audit log denies every call and says why, until the owner rotates it', async ({ world, openApp }) => {
  await world.configure({ security: { audit: { enabled: true } } });
  const session = await world.session();
  await session.run('First look', [bash('ls'), bash('sudo ls')]);
  const app = await openApp({ route: 'audit' });
  await expect(app.page.getByText('The chain is intact')).toBeVisible();
  await app.check('audit');
  await app.button(/Call denied/).click();
  await expect(app.page.getByRole('dialog')).toContainText('sudo ls');
  await app.check('audit-entry');
  await app.back();
  const home = await openApp();
  await expect(home.page.getByText('Nothing needs you')).toBeVisible();

  const file = path.join(world.paths.stateDir, 'audit.jsonl');
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('sudo ls', 'echo ok'));
  await expect(home.page.getByText(/Every call is blocked\. The audit log was tampered/)).toBeVisible();
  await expect(home.page.getByText('1 problem')).toBeVisible();
  await home.check('home-audit-broken');
  await expect(app.page.getByText('The log is broken, so no call runs')).toBeVisible();
  expect((await world.cli('policy', 'check', 'ls')).stdout).toMatch(/^deny: No call runs while the audit log/);
  const found = expect.stringMatching(/tampered with\. Entry \d+ was edited/);
  expect(await world.cli('audit', 'verify')).toMatchObject({ code: 1, stdout: found });
  expect((await world.cli('status')).stdout).toEqual(found);
  expect(await session.run('Second look', [bash('ls')])).toMatchObject([
    { isError: true, text: expect.stringContaining('audit log is broken') },
  ]);
  await app.check('audit-broken');

  expect((await world.cli('audit', 'rotate')).code).toBe(0);
  expect((await world.cli('status')).stdout).not.toContain('tampered');
  await expect(home.page.getByText('Nothing needs you')).toBeVisible();
  expect(await session.run('Third look', [bash('ls')])).toMatchObject([{ isError: false }]);
  expect((await world.cli('audit', 'ls')).stdout).toMatch(/^1 .*audit\.rotated.*\n2 .*call\.allow +Bash: ls\n$/);
});

test('two subagents ask at once and two members answer: the audit log says who allowed which', async ({
  world,
  openApp,
}) => {
  await addTeam(world, { security: { audit: { enabled: true } } });
  const session = await world.session();
  const helper = (name) => {
    world.model.script(`Make ${name}`, [bash(`touch ${name}`)]);
    return { tool: 'Agent', input: { description: name, prompt: `Make ${name}`, run_in_background: true } };
  };
  world.model.script('Split it', [helper('apple'), helper('pear')]);
  await session.send('Split it');
  const asking = (name) => session.request(({ input }) => input.command === `touch ${name}`);
  const [apple, pear] = [await asking('apple'), await asking('pear')];
  await world.api(ADMIN).post(`/api/approvals/${pear.id}`, { decision: 'allow' });
  await world.api(DEVELOPER).post(`/api/approvals/${apple.id}`, { decision: 'deny' });

  const { page, button, check } = await openApp({ route: 'audit' });
  const rows = button(/^(Request|Call) /);
  await page.getByRole('tab', { name: 'Answers' }).click();
  await expect(rows).toHaveText([
    new RegExp(`Request denied.*touch apple.*By ${DEVELOPER.name}`),
    new RegExp(`Request allowed.*touch pear.*By ${ADMIN.name}`),
  ]);
  await button('Filter').click();
  await page.getByRole('radio', { name: ADMIN.name }).click();
  await check('audit-filter');
  await button('Show entries').click();
  await expect(rows).toHaveText([/touch pear/]);
  await check('audit-filtered');
  await rows.click();
  await button('All about this call').click();
  await expect(rows).toHaveText([/Request allowed.*touch pear/, /Call asked.*touch pear.*In Dev's turn/]);
  await page.getByLabel('Search the log').fill('plum');
  await expect(page.getByText('No entry matches')).toBeVisible();

  const listed = await world.cli('audit', 'ls', 'APPLE', '--kind', 'answers', '--until', '2999-01-01');
  expect(listed.stdout).toMatch(new RegExp(`^\\d+ .*${DEVELOPER.name}.*request\\.denied +Bash: touch apple\\n$`));
  for (const day of ['Monday', '2027-02-31']) expect((await world.cli('audit', 'ls', '--until', day)).code).toBe(2);
  expect((await world.cli('audit', 'ls', '--', 'touch', '--force')).stdout).toBe('No entry matches.\n');
});

test('audit rows keep both ends of a long command, and name the rule of an Always', async ({ world, openApp }) => {
  await world.configure({ security: { audit: { enabled: true } } });
  const session = await world.session();
  const command = (name) => `mkdir -p ${'packages/storefront/'.repeat(7)}${name}`;
  world.model.script('Make both', [bash(command('apple')), bash(command('pear'))]);
  await session.send('Make both');
  const asking = (name) => session.request(({ input }) => input.command === command(name));
  await session.allow(await asking('apple'));
  await session.allow(await asking('pear'), { always: { rules: ['Bash(mkdir *)'], scope: 'project' } });

  const [apple, pear] = [/mkdir -p .*….*\/apple/, /mkdir -p .*….*\/pear.*Always in this project: Bash\(mkdir \*\)/];
  const listed = (await world.cli('audit', 'ls', '--kind', 'answers')).stdout;
  expect(listed.trim().split('\n')).toEqual([expect.stringMatching(apple), expect.stringMatching(pear)]);
  const { page, button, check } = await openApp({ route: 'audit' });
  await page.getByRole('tab', { name: 'Answers' }).click();
  await expect(button(/^Request /)).toHaveText([pear, apple]);
  await check('audit-long');
});

test('the daemon expires old audit entries, and the rest verifies', async ({ world }) => {
  await world.configure({ security: { audit: { enabled: true, retention_days: 50 } } });
  fs.mkdirSync(world.paths.stateDir, { recursive: true, mode: 0o700 });
  writeLongLog(world.paths.stateDir, 1000, 100);
  await world.start();
  await expect.poll(async () => (await world.api().get('/api/audit')).entries[0].action).toBe('audit.expired');
  expect((await world.cli('audit', 'verify')).stdout).toContain('intact. Entries: 501. Expired before them: 500.');
});

test('what snapshots hold of a path is deleted once it is forbidden, with or without a daemon running', async ({
  world,
}) => {
  for (const name of ['first', 'second', 'other']) world.write(`${name}/key`, `${name} secret\n`);
  const session = await world.session();
  await session.run('Hello');
  await world.api().delete(`/api/sessions/${session.id}`);
  await session.status('ended');
  const top = path.join(world.paths.stateDir, 'changes');
  const store = path.join(top, fs.readdirSync(top)[0], 'snapshots');
  const objects = () => spawnSync('git', ['--git-dir', store, 'cat-file', '--batch-all-objects', '--batch']).stdout;
  const kept = () =>
    String(objects())
      .match(/(first|second|other) secret/g)
      ?.sort();
  expect(kept()).toHaveLength(3);

  await world.configure({ autonomy: { forbidden_paths: ['first'] } });
  await expect.poll(kept).toEqual(['other secret', 'second secret']);
  await world.stop();
  await world.configure({ autonomy: { forbidden_paths: ['first', 'second'] } });
  await world.start();
  await expect.poll(kept).toEqual(['other secret']);
});
