import { expect, OWNER } from '../harness/world.ts';
import { startTlsProxy } from '../stand-ins/tls-proxy.ts';
import { test } from './outside.ts';

const VIEWER = { id: 1002, name: 'Viewer' };

test("Settings follows the tunnel live, and only an admin's switch silences final answers", async ({
  world,
  cloudflare: { network },
  registry,
  openApp,
}) => {
  network.grants = false;
  const allowed_users = [
    { ...OWNER, role: 'owner' },
    { ...VIEWER, role: 'viewer' },
  ];
  await world.configure({ telegram: { allowed_users } });
  const session = await world.session();

  const viewer = await openApp({ route: 'settings', person: VIEWER });
  await expect(viewer.page.getByText('Admins install updates.')).toBeVisible();
  await expect(viewer.page.getByText('Cloudflare cannot be reached')).toBeVisible();
  await viewer.check('settings-trouble');
  network.grants = true;
  // The command cuts the back-off short.
  await expect.poll(async () => (await world.cli('miniapp', 'enable')).code).toBe(0);
  await expect(viewer.page.getByText('Cloudflare quick tunnel, over')).toBeVisible();
  await expect(viewer.page.getByText('Up', { exact: true })).toBeVisible();
  expect((await world.api(VIEWER).call('PATCH', '/api/system/notifications', { answers: false })).status).toBe(403);
  expect(registry.asked).toEqual([]);
  await viewer.close();

  const owner = await openApp({ route: 'settings' });
  const answers = owner.page.getByRole('switch', { name: 'Final answers' });
  await answers.click();
  await expect(answers).not.toBeChecked();
  await session.run('First', ['Unheard.']);
  await answers.click();
  await expect(answers).toBeChecked();
  await owner.close();
  await session.run('Second', ['Heard.']);
  await world.telegram.waitFor(OWNER.id, 'Heard.');
  expect(world.telegram.messages().filter(({ text }) => text.includes('Unheard.'))).toEqual([]);
});

test('the audit log names who changed the notifications', async ({ world }) => {
  await world.configure({ security: { audit: { enabled: true } } });
  await world.start();
  await world.api().patch('/api/system/notifications', { holdSeconds: 5 });
  const { entries } = await world.api().get('/api/audit');
  expect(entries[0]).toMatchObject({ action: 'notifications.changed', actor: OWNER, detail: { holdSeconds: 5 } });
  expect((await world.api().get('/api/system')).notifications.holdSeconds).toBe(5);
});

test('Settings calls an address up only once it has answered, and knows of a block after a restart', async ({
  world,
  certificate,
  openApp,
}) => {
  const proxy = await startTlsProxy({ certificate, target: () => world.port });
  try {
    await world.configure({ miniapp: { url: proxy.url } });
    await world.start();
    const local = await openApp({ route: 'settings' });
    await expect(local.page.getByText('Not checked', { exact: true })).toBeVisible();
    expect((await world.cli('status')).stdout).toContain('Not checked');
    expect((await world.cli('miniapp', 'status')).stdout).toContain('Not checked');
    const proxied = await openApp({ route: 'settings', url: proxy.url });
    await expect(proxied.page.getByText('Up', { exact: true })).toBeVisible();
    await proxied.close();

    await expect(local.page.getByText('Connected as')).toBeVisible();
    world.telegram.user(OWNER).block();
    await expect(local.page.getByText('Dev has blocked the bot')).toBeVisible();
    await local.check('settings-untried');
    await world.stop();
    await expect(local.page.getByText('Unknown', { exact: true })).toHaveCount(2);
    await world.start();
    await expect.poll(async () => (await world.api().get('/api/system')).bot.detail).toContain('has blocked the bot');
    world.telegram.user(OWNER).unblock();
    await expect(local.page.getByText('Connected as')).toBeVisible();
  } finally {
    proxy.close();
  }
});
