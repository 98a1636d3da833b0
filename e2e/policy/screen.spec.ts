import fs from 'node:fs';
import { expect, test } from '../harness/app.ts';
import { bash } from '../harness/world.ts';

const LOCAL = '.claude/settings.local.json';

test('the Policy screen explains, tries and edits the rules', async ({ world, openApp }) => {
  world.write(
    '.claude/settings.json',
    JSON.stringify({ permissions: { deny: ['Bash(git push *)'], allow: ['Bash(ls*)'] } }),
  );
  fs.appendFileSync(
    world.paths.configFile,
    'permissions:\n  deny:\n    - Bash(wget *) # no downloads\n    - Bash(curl *)\n',
  );
  await world.start();
  const app = await openApp({ route: 'policy' });
  const { page } = app;
  const sheet = page.getByRole('dialog');
  const rules = (file) => JSON.parse(world.read(file)).permissions;
  async function tryOut(command, outcome) {
    await page.getByLabel('Command', { exact: true }).fill(command);
    await app.button('Check').click();
    await expect(page.getByRole('status').filter({ hasText: 'risk' })).toContainText(outcome);
  }

  await expect(page.getByText('The sandbox works')).toBeVisible();
  await tryOut('ls && git -C . push', 'The rule Bash(git push *) denies it.');
  await expect(page.locator('mark')).toHaveText('git -C . push');
  await app.check('policy');

  await page.getByRole('button', { name: /also matches longer words/ }).click();
  await sheet.getByLabel('Rule', { exact: true }).fill('Bash(ls *');
  await app.button('Save').click();
  await expect(sheet.getByRole('alert')).toContainText('is not a rule');
  await app.check('policy-rule');
  await sheet.getByLabel('Rule', { exact: true }).fill('Bash(ls *)');
  await app.button('Save').click();
  await expect(page.getByText('Worth a look')).toBeHidden();
  expect(rules('.claude/settings.json')).toEqual({ deny: ['Bash(git push *)'], allow: ['Bash(ls *)'] });

  await app.button('Add a rule').click();
  await sheet.getByRole('tab', { name: 'Allow' }).click();
  await sheet.getByLabel('Rule', { exact: true }).fill('Bash(make *)');
  await app.button('Save').click();
  await expect(sheet).toBeHidden();
  expect(rules(LOCAL)).toEqual({ allow: ['Bash(make *)'] });
  await tryOut('make all', 'Runs unasked');

  const verdict = page.getByRole('status').filter({ hasText: 'risk' });
  await app.button('Add a rule').click();
  await sheet.getByLabel('Rule', { exact: true }).fill('Bassh(make all)');
  await app.button('Save').click();
  await expect(sheet.getByRole('alert')).toContainText('Did you mean Bash(make all)?');
  await app.check('policy-rule-meant');
  await app.button(/^Save this instead/).click();
  await expect(verdict).toContainText('The rule Bash(make all) denies it.');
  // By hand, in a project with no session, which the daemon does not watch.
  world.write(LOCAL, JSON.stringify({ permissions: { allow: ['Bash(make *)'], deny: ['.env'] } }));
  await expect(verdict).toContainText('Runs unasked');
  await expect(app.button(/^\.env It matches nothing/)).toBeVisible();

  await app.button('Allow a host').click();
  await sheet.getByLabel('Host', { exact: true }).fill('*.com');
  await expect(sheet).toContainText('sites that anyone can set up');
  await app.check('policy-broad-host');
  await app.button('Save anyway').click();
  await expect(sheet).toBeHidden();
  await expect(page.getByText('sites that anyone can set up')).toHaveCount(2);
  await app.check('policy-useless');

  await page.getByRole('button', { name: 'Bash(curl *)' }).click();
  await app.button('Remove').click();
  await expect(page.getByText('Bash(curl *)')).toBeHidden();
  expect(fs.readFileSync(world.paths.configFile, 'utf8')).toMatch(/wget \*\) # no downloads\nsecurity:\n/);

  await app.button('Remember a command').click();
  await sheet.getByLabel('Start of the command').fill('npm run dev');
  await app.button('Save').click();
  await expect(app.button('Remove npm run dev')).toBeVisible();
  const input = { command: 'npm run dev', dangerouslyDisableSandbox: true };
  expect(await world.api().post('/api/policy/check', { workspace: world.project, tool: 'Bash', input })).toMatchObject({
    verdict: 'allow',
  });

  world.write(LOCAL, '{"permissions": ');
  await app.button('Remove npm run dev').click();
  await expect(page.getByText(/Its last good rules stay in force/).last()).toBeVisible();
  await expect(app.button('Remove npm run dev')).toBeHidden();

  await world.configure({ security: { otp: { enabled: true } } });
  await expect(verdict).toContainText('Asks for a one-time code');
  await app.check('policy-code');
  expect((await world.cli('policy', 'check', 'ls')).stdout).toMatch(/^ask: This action needs a one-time code/);
});

test('the try box warns where Claude Code asks by itself, and a doubtful rule is saved with a warning', async ({
  world,
  openApp,
}) => {
  await world.configure({ preset: 'unattended' });
  const session = await world.session();
  const app = await openApp({ route: 'policy' });
  const { page } = app;
  await page.getByRole('tab', { name: 'Edit' }).click();
  await page.getByLabel('Path', { exact: true }).fill('.npmrc');
  await app.button('Check').click();
  const verdict = page.getByRole('status').filter({ hasText: 'risk' });
  await expect(verdict).toContainText(/Claude Code may ask.*before it changes \.npmrc/);
  await verdict.scrollIntoViewIfNeeded();
  await app.check('policy-caveat');

  const sheet = page.getByRole('dialog');
  await app.button('Add a rule').click();
  await sheet.getByLabel('Rule', { exact: true }).fill(`Read(${world.project}/.env)`);
  await app.button('Save').click();
  await expect(sheet).toContainText(`For an absolute path write Read(/${world.project}/.env)`);
  await app.check('policy-rule-warning');
  await app.button('Done').click();
  await expect(sheet).toBeHidden();

  const write = { tool: 'Write', input: { file_path: `${world.project}/.npmrc`, content: 'x' } };
  world.model.script('Do both', [write, bash('sleep 1 &')]);
  await session.send('Do both');
  await session.allow(await session.request(({ tool }) => tool === 'Write'));
  await session.request(({ tool }) => tool === 'Bash');
  expect((await world.cli('policy', 'check', 'sleep 1 &')).stdout).toMatch(/In a session +Claude Code may ask/);
});

test('the third approval brings a suggestion, and its rule ends the question', async ({ world, openApp }) => {
  const session = await world.session();
  const step = bash('git tag --force v1');
  world.model.script('Tag it', [step, step, step]);
  const message = await session.send('Tag it');
  const seen = [];
  for (const _ of [1, 2, 3]) {
    const card = await session.request(({ id }) => !seen.includes(id));
    expect(card.always).toEqual({ rules: ['Bash(git tag --force v1)'], suggested: false });
    seen.push(card.id);
    await session.allow(card);
  }
  await session.turnOf(message);
  world.model.script('A fourth', [step]);
  const fourth = await session.send('A fourth');
  const card = await session.request();
  expect(card.always.suggested).toBe(true);
  await session.deny(card);
  await session.turnOf(fourth);

  const app = await openApp({ route: 'policy' });
  await expect(app.page.getByText('Approved 3 times')).toBeVisible();
  await app.check('policy-suggestion');
  await app.button('Add rule').click();
  await expect(app.page.getByText('Approved 3 times')).toBeHidden();
  expect(await session.run('A fifth', [step])).toMatchObject([{ isError: false }]);
});

test('Always adds one narrow rule, for the session or the project, and nothing else', async ({ world }) => {
  const session = await world.session();
  world.model.script('Work', [
    bash('touch a'),
    bash('touch b'),
    bash('mkdir c'),
    bash('mkdir d'),
    bash('zsh -lc true'),
  ]);
  await session.send('Work');
  const asking = (command) => session.request(({ input }) => input.command === command);
  const first = await asking('touch a');
  const wide = await world.api().call('POST', `/api/approvals/${first.id}`, {
    decision: 'allow',
    always: { rules: ['Bash(zsh -lc *)'], scope: 'session' },
  });
  expect(wide).toMatchObject({ status: 400, body: { error: { message: expect.stringContaining('any code') } } });
  await session.allow(first, { always: { rules: ['Bash(touch *)'], scope: 'session' } });
  await session.allow(await asking('mkdir c'), { always: { rules: ['Bash(mkdir *)'], scope: 'project' } });
  expect((await asking('zsh -lc true')).always.rules).toEqual(['Bash(zsh -lc true)']);
  expect(['a', 'b', 'c', 'd'].filter(world.exists)).toHaveLength(4);
  expect(JSON.parse(world.read(LOCAL))).toEqual({ permissions: { allow: ['Bash(mkdir *)'] } });
  expect(await session.get()).toMatchObject({ level: 'supervised', autoAllow: false });
});

test('the policy routes follow the roles, and reach only known projects', async ({ world }) => {
  const [admin, developer] = [
    { id: 2, name: 'Admin' },
    { id: 3, name: 'Developer' },
  ];
  const allowed_users = [
    { id: 1001, role: 'owner' },
    { ...admin, role: 'admin' },
    { ...developer, role: 'developer' },
  ];
  await world.configure({ telegram: { allowed_users }, security: { audit: { enabled: true } } });
  await world.start();
  const status = async (person, route, body) =>
    (await world.api(person).call('POST', `/api/policy/${route}`, body)).status;
  const rule = { workspace: world.project, scope: 'project', add: [{ list: 'deny', text: 'Bash(make *)' }] };
  expect(await status(developer, 'rules', rule)).toBe(403);
  expect(await status(admin, 'rules', { ...rule, workspace: world.home })).toBe(404);
  expect(await status(admin, 'rules', { ...rule, remove: { list: 'ask', text: 'Read' } })).toBe(409);
  expect(world.exists('.claude')).toBe(false);
  expect(await status(admin, 'rules', rule)).toBe(200);
  expect(await status(admin, 'sandbox', { domain: 'example.com', allowed: true })).toBe(403);
  expect(await status(undefined, 'sandbox', { domain: 'https://example.com/', allowed: true })).toBe(400);
  expect(
    await status(undefined, 'sandbox', { escape: { workspace: world.project, prefix: 'bash' }, allowed: true }),
  ).toBe(400);
  expect((await world.api(developer).get('/api/policy')).files).toContainEqual(
    expect.objectContaining({ scope: 'project', rules: rule.add }),
  );
  expect((await world.api().get('/api/audit')).entries).toContainEqual(
    expect.objectContaining({ action: 'rules.changed', actor: expect.objectContaining({ id: 2 }) }),
  );
});
