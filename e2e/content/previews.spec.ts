import { freePort } from '../harness/machine.ts';
import { bash, expect, OWNER, test, until } from '../harness/world.ts';
import { startTailscale } from '../stand-ins/tailscale.ts';
import { portsOf, serving, shut, visit } from './serving.ts';

const DEVELOPER = { id: 2002, name: 'Sam' };

test('a preview shows only the session’s own port, to one browser, for as long as its viewer may', async ({
  world,
}) => {
  const team = (role: string) => ({
    telegram: {
      allowed_users: [
        { ...OWNER, role: 'owner' },
        { ...DEVELOPER, role },
      ],
    },
  });
  await world.configure({ preset: 'yolo', ...team('developer') });
  const { session, port, route } = await serving(world);
  const other = await world.session();
  const open = async (person = OWNER, path?: string) => (await world.api(person).post(route, { port, path })).url;
  expect([await portsOf(world, session), await portsOf(world, other)]).toEqual([[port], []]);
  for (const [to, wanted] of [
    [route, world.port],
    [`/api/sessions/${other.id}/previews`, port],
  ])
    expect(await world.api().call('POST', to, { port: wanted })).toMatchObject({ status: 404 });

  const address = await open(DEVELOPER, '//example.com/cart?size=m');
  const { origin } = new URL(address);
  expect(origin).not.toBe(world.appUrl);
  const browser = await visit(address);
  expect(browser.entered.headers).toMatchObject({
    location: `${origin}//example.com/cart?size=m`,
    'set-cookie': [expect.stringContaining('HttpOnly')],
  });

  await test.step('without its cookie, with a used ticket, or from another page, it shows nothing', async () => {
    const second = await visit(address);
    const unused = `${browser.cookie.split('=')[0]}=${new URL(await open()).searchParams.get('ticket')}`;
    const refused = [
      second.entered,
      await second.get('/'),
      await second.get('/', { cookie: unused }),
      await browser.get('/', { 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'script' }),
    ];
    expect(refused.map(({ status, text }) => [status, text.includes('localhost')])).toEqual(
      refused.map(() => [403, false]),
    );
    await expect(second.socket()).rejects.toThrow('403');
    await expect(browser.socket('http://127.0.0.1:1')).rejects.toThrow('403');
  });

  await test.step('the server sees localhost and none of our cookies, and cannot set one', async () => {
    const page = await browser.get('/login', {
      cookie: `a=1; ${browser.cookie}`,
      origin,
      'x-forwarded-host': 'tunnel',
    });
    const local = `localhost:${port}`;
    expect(JSON.parse(page.text)).toEqual({
      host: local,
      origin: `http://${local}`,
      cookie: 'a=1',
      connection: expect.any(String),
    });
    expect(page.headers).toMatchObject({
      location: `${origin}/signed-in`,
      'set-cookie': ['own=1'],
      'cache-control': 'private, max-age=60',
    });
  });

  await test.step('it closes for one who loses the right, on a tap, and when idle', async () => {
    const [owner, { closed }] = [await visit(await open()), await browser.socket()];
    await world.configure(team('viewer'));
    await closed;
    expect([await shut(browser), await shut(owner)]).toEqual([true, false]);
    await world.api().delete(route);
    expect(await shut(owner)).toBe(true);
    const idle = await (await visit(await open())).socket();
    await world.configure({ miniapp: { preview_idle_minutes: 0.001 } });
    await idle.closed;
    await world.configure({ miniapp: { preview_idle_minutes: 30 } });
  });

  await test.step('after a restart of the daemon it opens again, says when the server is gone, and ends with the session', async () => {
    await world.stop();
    await world.start();
    const again = await visit(await open());
    expect((await again.get('/')).status).toBe(200);
    expect(await again.get('/quit')).toMatchObject({ status: 503, text: expect.stringContaining('does not answer') });
    await world.api().delete(`/api/sessions/${session.id}`);
    expect(await shut(again)).toBe(true);
  });
});

test('a server outside the sandbox is previewed through Tailscale, and at an address of one’s own', async ({
  world,
}) => {
  const tailscale = await startTailscale(world.bin);
  await world.configure({ preset: 'yolo', security: { sandbox: { mode: 'off' } }, miniapp: { tunnel: 'tailscale' } });
  const { session, port, route } = await serving(world, (port) =>
    bash(`nohup node server.js ${port} >/dev/null 2>&1 &`),
  );
  const api = world.api();
  const open = () => until('an address', async () => (await api.call('POST', route, { port })).body.url);
  expect(await portsOf(world, session)).toEqual([port]);

  const address = await open();
  const host = `${tailscale.name}:9443`;
  const served = () => Object.values(tailscale.config.Foreground).find(({ Web }) => Web[host])?.Web[host];
  expect(new URL(address).origin).toBe(`https://${host}`);
  const browser = await visit(address, served().Handlers['/'].Proxy);
  expect(browser.entered.headers).toMatchObject({
    'clear-site-data': '"cache", "storage"',
    'set-cookie': [expect.stringContaining('Secure')],
  });
  expect([
    (await browser.get('/')).status,
    (await browser.get('/sw.js', { 'service-worker': 'script' })).status,
  ]).toEqual([200, 403]);
  const atMachine = await world.api(OWNER, { origin: world.appUrl }).post(route, { port });
  expect(atMachine.url).toMatch(/^http:\/\/127\.0\.0\.1:/);

  await world.configure({ miniapp: { url: 'https://pager.example.invalid' } });
  await until('the Tailscale port to close', () => !served());
  const refusal = async () => (await api.call('POST', route, { port })).body.error.message;
  expect(await refusal()).toContain('set miniapp.preview_url');
  await world.configure({ miniapp: { preview_url: 'https://pager.example.invalid/preview' } });
  expect(await refusal()).toContain("the app's own address");
  const own = await freePort();
  await world.configure({ miniapp: { preview_url: 'https://preview.example.invalid', preview_port: own } });
  const behindProxy = await visit(await open(), `http://127.0.0.1:${own}`);
  expect(behindProxy.entered.headers.location).toBe('https://preview.example.invalid/');
  const { closed } = await behindProxy.socket();
  await api.post('/api/estop');
  await closed;
  expect(await refusal()).toContain('e-stop');
  tailscale.close();
});
