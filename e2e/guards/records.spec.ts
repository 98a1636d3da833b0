import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from '../harness/app.ts';
import { bash, OWNER } from '../harness/world.ts';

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

  const file = path.join(world.paths.stateDir, 'audit.jsonl');
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('sudo ls', 'echo ok'));
  const found = expect.stringMatching(/tampered with\. Entry \d+ was edited/);
  expect(await world.cli('audit', 'verify')).toMatchObject({ code: 1, stdout: found });
  expect((await world.cli('status')).stdout).toEqual(found);
  expect(await session.run('Second look', [bash('ls')])).toMatchObject([
    { isError: true, text: expect.stringContaining('audit log is broken') },
  ]);
  await app.button('Check again').click();
  await expect(app.page.getByText('The log is broken, so no call runs')).toBeVisible();
  await app.check('audit-broken');

  expect((await world.cli('audit', 'rotate')).code).toBe(0);
  expect((await world.cli('status')).stdout).not.toContain('tampered');
  expect(await session.run('Third look', [bash('ls')])).toMatchObject([{ isError: false }]);
  expect((await world.cli('audit', 'ls')).stdout).toMatch(/^1 .*audit\.rotated.*\n2 .*call\.allow +Bash: ls\n$/);
});
