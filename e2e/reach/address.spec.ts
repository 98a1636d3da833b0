import { chromium } from '@playwright/test';
import { freePort } from '../harness/machine.ts';
import { expect, OWNER } from '../harness/world.ts';
import { startTailscale } from '../stand-ins/tailscale.ts';
import { launchFragment } from '../stand-ins/telegram-host.ts';
import { startTelegramWeb } from '../stand-ins/telegram-web.ts';
import { startTlsProxy } from '../stand-ins/tls-proxy.ts';
import { test, waitingSession } from './outside.ts';

const OVER_SSH = { env: { SSH_CONNECTION: '192.0.2.1 50000 192.0.2.2 2222' } };

test("the app works through your own TLS proxy inside Telegram Web's frame, and in no other", async ({
  world,
  certificate,
  cloudflare,
  launchOptions,
}) => {
  const proxy = await startTlsProxy({ certificate, target: () => world.port });
  const web = await startTelegramWeb(certificate);
  const browser = await chromium.launch({ ...launchOptions, args: [web.browserFlag] });
  try {
    await world.cli('miniapp', 'disable');
    const { finish } = await waitingSession(world);
    expect((await world.cli('miniapp', 'enable', '--url', `${proxy.url}/`)).stdout).toContain(proxy.url);
    await expect.poll(() => world.telegram.menuUrl(OWNER.id)).toBe(`${proxy.url}/`);
    expect((await world.cli('open', OVER_SSH)).stdout).toContain(`${proxy.url}/#tgWebAppData=`);

    const appUrl = `${proxy.url}/${launchFragment(world.initData(), 'light')}`;
    // Like a private window, this page denies its frames any storage.
    const page = await browser.newPage({ ignoreHTTPSErrors: true });
    const refusal = page.waitForEvent('console', (line) => line.text().includes('frame-ancestors'));
    await page.goto(web.framing('elsewhere.test', appUrl));
    await refusal;

    await page.goto(web.framing('web.telegram.org', appUrl));
    const app = page.frameLocator('iframe');
    await finish(() => app.getByRole('button', { name: 'Allow', exact: true }).click());
    // Only the WebSocket can bring this.
    await expect(app.getByText('It is marked.')).toBeVisible();
    expect(await page.evaluate('heard')).toEqual(expect.arrayContaining(['iframe_ready', 'web_app_ready']));
    expect(cloudflare.download.requests).toEqual([]);
  } finally {
    await browser.close();
    proxy.close();
    web.close();
  }
});

test('a wrong address or port is refused, a new port applies at once, and SSH gets a forwarding command', async ({
  world,
}) => {
  await world.start();
  const before = world.read(world.paths.configFile);
  const enable = (...args: string[]) => world.cli('miniapp', 'enable', ...args);
  const refusals = await Promise.all([
    enable('--url', 'http://127.0.0.1'),
    enable('--url', 'pager.example.com'),
    enable('--url', 'https://127.0.0.1', '--tailscale'),
    enable('--port', '70000'),
    enable('--port', new URL(world.model.url).port),
  ]);
  expect(refusals.map(({ code }) => code)).toEqual([2, 2, 2, 2, 1]);
  expect(refusals[0].stderr).toContain('Telegram opens only https://');
  expect(refusals[4].stderr).toContain('is in use. Pick another.');
  expect(world.read(world.paths.configFile)).toBe(before);

  const [old, port] = [world.appUrl, await freePort()];
  expect((await enable('--port', String(port))).code).toBe(0);
  world.port = port;
  expect(await world.api().get('/api/system')).toMatchObject({ port, tunnel: { mode: 'none' } });
  await expect(fetch(old)).rejects.toThrow();

  const { stdout } = await world.cli('open', OVER_SSH);
  expect(stdout).toMatch(new RegExp(`ssh -N -L ${port}:127.0.0.1:${port} -p 2222 \\S+@192.0.2.2`));
  expect(stdout).toContain(`${world.appUrl}/#tgWebAppData=`);
});

test("Tailscale's obstacles each name their fix, and its other serve settings are left alone", async ({ world }) => {
  const { machine, config, calls, name, close } = await startTailscale(world.bin);
  try {
    const theirs = structuredClone(config);
    await world.start();
    const enable = () => world.cli('miniapp', 'enable', '--tailscale');
    for (const [state, fix] of [
      [{ state: 'NeedsLogin' }, 'Tailscale is logged out. Run `tailscale login`.'],
      [{ state: 'Running', https: false }, 'no HTTPS certificates. Enable them'],
      [{ https: true, operator: false }, 'sudo tailscale set --operator=$USER'],
    ] as const) {
      Object.assign(machine, state);
      expect(await enable()).toMatchObject({ code: 1, stderr: expect.stringContaining(fix) });
      expect(await world.api().get('/api/sessions')).toEqual({ sessions: [] });
    }

    machine.operator = true;
    const url = `https://${name}:8444`;
    expect(await enable()).toMatchObject({ code: 0, stdout: expect.stringContaining(url) });
    await expect.poll(() => world.telegram.menuUrl(OWNER.id)).toBe(`${url}/`);
    expect(JSON.stringify(config.Foreground)).toContain(`"Proxy":"${world.appUrl}"`);
    expect({ ...config, Foreground: {} }).toEqual(theirs);

    await world.cli('miniapp', 'disable');
    await expect.poll(() => config).toEqual(theirs);
    expect(calls.flat()).not.toContain('funnel');
  } finally {
    close();
  }
});

test('disable does not claim to have closed your own proxy', async ({ world }) => {
  const disable = async () => (await world.cli('miniapp', 'disable')).stdout;
  expect(await disable()).toContain('no address now');
  await world.cli('miniapp', 'enable', '--url', 'https://pager.example.com');
  expect(await disable()).toContain(`your proxy reaches the app until you stop it forwarding to port ${world.port}`);
});
