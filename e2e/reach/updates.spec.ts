import fs from 'node:fs';
import path from 'node:path';
import { CLAUDE } from '../harness/machine.ts';
import { bash, expect, OWNER, type World } from '../harness/world.ts';
import { installUpdatableClaude } from '../stand-ins/claude-updater.ts';
import { test, waitingSession } from './outside.ts';
import { releases } from './releases.ts';

const DEVELOPER = { id: 1002, name: 'Developer' };
const runningVersion = async (world: World) => (await world.api().get('/api/system')).version;

/** Passes the trial, which has a home of its own. On the real one it migrates the database and then dies. */
const MIGRATE_AND_DIE = `if (!process.env.AIPAGER_HOME) {
  const { DatabaseSync } = await import('@photostructure/sqlite');
  new DatabaseSync(process.env.HOME + '/.local/state/aipager/aipager.db').exec('PRAGMA user_version = 999');
  console.error('The migration failed.');
  process.exit(1);
}`;

test('a broken version is refused or rolled back, a good one is installed from Settings, and a request outlives it all', async ({
  world,
  registry,
  openApp,
}) => {
  const release = releases(world);
  await release.install('1.0.0');
  const { session, finish } = await waitingSession(world);
  const update = () => world.cli('update', 'aipager');

  await release.publish('1.1.0', `throw new Error('a file is missing');`);
  expect(await update()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('1.1.0 does not start (Error: a file is missing). 1.0.0 is untouched.'),
  });
  expect(JSON.parse((await world.cli('status', '--json')).stdout).pid).toBe(world.daemon().pid);

  await release.publish('1.2.0', MIGRATE_AND_DIE);
  expect(await update()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('1.2.0 did not start, so 1.0.0 is back. The migration failed.'),
  });
  expect(await runningVersion(world)).toBe('1.0.0');
  await session.status('waiting');

  await release.publish('1.3.0');
  const app = await openApp({ route: 'settings' });
  await expect(app.page.getByText('1.3.0 is available')).toBeVisible();
  await expect(app.page.getByText('Update undone')).toBeVisible();
  await app.check('settings-update');
  await app.button('Update').click();
  await app.page.getByRole('dialog').getByRole('button', { name: 'Update' }).click();
  await expect(app.page.getByText('Updating', { exact: true })).toBeVisible();
  await expect(app.page.getByText('Updated aipager from 1.0.0 to 1.3.0.')).toBeVisible({ timeout: 180_000 });
  await app.check('settings-updated');
  expect(await runningVersion(world)).toBe('1.3.0');

  const owner = world.telegram.user(OWNER);
  await finish(async () => owner.tap(await owner.waitFor('touch marked'), 'Allow'));
  expect(await session.run('Look', [bash('ls')])).toMatchObject([{ text: expect.stringContaining('marked') }]);
  expect(await update()).toMatchObject({ code: 0, stdout: 'aipager 1.3.0: up to date.\n' });
  expect(fs.readdirSync(release.modules)).toEqual(['aipager']);
  expect(new Set(registry.asked)).toEqual(new Set(['@anthropic-ai/claude-code']));
});

test('admins update Claude Code, and a session on the old one offers a restart', async ({ world, registry }) => {
  const claude = installUpdatableClaude(path.join(world.root, 'updatable'), CLAUDE);
  registry.tags.latest = '9.0.0';
  await world.configure({
    claude: { path: claude.file },
    telegram: {
      allowed_users: [
        { ...OWNER, role: 'owner' },
        { ...DEVELOPER, role: 'developer' },
      ],
    },
  });
  const session = await world.session();
  expect(registry.asked).toEqual([]);
  expect((await world.api(DEVELOPER).call('POST', '/api/updates', { program: 'claude' })).status).toBe(403);
  expect(await world.api().call('POST', '/api/updates', { program: 'aipager' })).toMatchObject({
    status: 409,
    body: { error: { message: expect.stringContaining('runs from a checkout. Update it with `git pull`') } },
  });

  expect(await world.cli('update', 'claude')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/9\.0\.0 is available[\s\S]*`claude update` failed: .*insufficient permissions/),
  });
  expect((await session.get()).stale).toBeNull();

  claude.release('9.0.0');
  const checked = JSON.parse((await world.cli('update', 'claude', '--check', '--json')).stdout);
  expect(checked).toMatchObject({ programs: [{ available: '9.0.0', newer: true }], jobs: [] });
  expect(await world.cli('update', 'claude')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Updated Claude Code to 9.0.0.'),
  });
  await expect.poll(async () => (await session.get()).stale).toContain('Claude Code 9.0.0 is installed');
  await world.api().post(`/api/sessions/${session.id}/restart`, {});
  expect((await session.status('idle')).stale).toBeNull();
});
