import { randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { card, composer, finished, send, sheet, tap, timeline } from '../app/steps.ts';
import { serving, shut, visit } from '../content/serving.ts';
import { bash, expect, OWNER, until } from '../harness/world.ts';
import { isAlive, outside, plainClaude } from '../outside/plain.ts';
import { test } from './linked.ts';

test("another machine's sessions work as the hub's own do, in the app, the API and the chat", async ({
  world,
  addRemote,
  openApp,
}) => {
  const devbox = await addRemote('devbox');
  const there = devbox.world;
  const phone = world.telegram.user(OWNER);
  await world.configure({ notifications: { hold_seconds: 0 } });
  await there.configure({ permissions: { deny: ['Bash(touch barred)'] }, security: { audit: { enabled: true } } });
  // What a shell's start-up file prints comes before the link.
  there.write(`${there.home}/.bashrc`, 'echo Welcome; printf half-a-line\n');
  const here = await world.session({ name: 'shop' });
  const app = await openApp({ route: 'new' });

  await test.step('with one machine there is no word of machines', async () => {
    await expect(app.button('Start session')).toBeVisible();
    await expect(app.page.getByText(/machine/i)).toHaveCount(0);
    await devbox.link();
  });

  await test.step('a session is started, steered and answered in the app, under the policy of its machine', async () => {
    await app.button(/^Machine/).click();
    await sheet(app).getByText('devbox').click();
    await expect(app.page.getByText('~/shop')).toBeVisible();
    await app.check('new-session-on-machine');
    await app.button('Start session').click();
    await expect(composer(app)).toBeVisible();
    const write = { tool: 'Write', input: { file_path: `${there.project}/note.md`, content: 'A pelican\n' } };
    there.model.script('Take a note', [bash('touch barred'), write, 'Wrote note.md about a pelican.']);
    await send(app, 'Take a note');
    await expect(card(app, 'On devbox')).toContainText('A pelican');
    await phone.waitFor('devbox/shop wants to change a file');
    await app.check('request-on-machine');
    await tap(card(app), 'Allow');
    await finished(app, 1);
    await expect(timeline(app)).toContainText('Wrote note.md');
    await phone.waitFor('Allowed by Dev in the app');
    expect([there.read('note.md'), there.exists('barred'), world.exists('note.md')]).toEqual([
      'A pelican\n',
      false,
      false,
    ]);
  });

  const { sessions } = await world.api().get('/api/sessions');
  const session = devbox.handle(sessions.find(({ machine }) => machine === 'devbox').id);
  const base = `/api/sessions/${session.id}`;
  expect(await session.get()).toMatchObject({ name: 'shop', project: there.project, createdBy: OWNER });
  expect((await session.events('message'))[0].author).toEqual({ ...OWNER, via: 'app' });

  await test.step('diffs, files, attachments and downloads', async () => {
    expect((await world.api().get(`${base}/changes`)).files.map(({ path }) => path)).toEqual(['note.md']);
    expect((await world.api().get(`${base}/file?path=note.md`)).text).toBe('A pelican\n');
    const bytes = randomBytes(6_000_000);
    const { id } = await world.api().post(`${base}/attachments?name=data.bin`, bytes);
    await session.turnOf(await session.send('Look', { attachments: [id] }));
    expect(fs.readFileSync(`${there.paths.attachmentsDir}/${session.id}/${id}/data.bin`).equals(bytes)).toBe(true);
    const { url } = await world.api().post(`${base}/file/download`, { path: 'note.md' });
    expect(await (await fetch(world.appUrl + url)).text()).toBe('A pelican\n');
    expect((await world.api().call('GET', `${base}/file?path=../.gitconfig`)).status).toBe(403);
  });

  await test.step('the chat', async () => {
    const answer = await phone.waitFor('Wrote note.md');
    await phone.tap(answer, 'Send note.md');
    await until('the file', () => phone.messages().some(({ file }) => file?.name === 'note.md'));
    there.model.script('Mark it', [bash('touch marked'), 'Marked it.']);
    phone.send('Mark it', { replyTo: answer });
    expect(await phone.tap(await phone.waitFor('touch marked'), 'Allow')).toContain('Allowed');
    await phone.waitFor('Marked it.');
    phone.send('/diff devbox/shop');
    expect((await phone.waitFor('changes since it began')).text).toContain('+A pelican');
    phone.send('/new devbox:shop');
    await phone.waitFor('Started devbox/shop-2');
    expect(await world.cli('session', 'Devbox/shop')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('on devbox'),
    });
    expect((await world.api().call('PATCH', `/api/sessions/${here.id}`, { name: 'devbox/x' })).status).toBe(409);
  });

  await test.step('search, usage and Home cover both, and the audit log is that of the machine', async () => {
    await here.run('Feed the pelican');
    const found = async () => (await world.api().get('/api/search?q=pelican')).hits.map(({ machine }) => machine);
    await expect.poll(found).toEqual([undefined, 'devbox']);
    for (let at = 0; at < 40; at++) {
      const { write, project } = at % 2 ? there : world;
      const said = {
        type: 'user',
        cwd: project,
        timestamp: new Date(2025, 0, 1 + at),
        message: { content: `Ibis ${at}` },
      };
      write(`../.claude/projects/shop/${randomUUID()}.jsonl`, `${JSON.stringify(said)}\n`);
    }
    async function paged() {
      const first = await world.api().get('/api/search?q=ibis');
      const query = new URLSearchParams({ q: 'ibis', cursor: first.next });
      const rest = first.next ? (await world.api().get(`/api/search?${query}`)).hits : [];
      return [...first.hits, ...rest].map(({ title }) => title);
    }
    await expect.poll(paged).toEqual(Array.from({ length: 40 }, (_, at) => `Ibis ${39 - at}`));
    const costs = async () =>
      (await world.api().get('/api/usage')).days.flatMap(({ projects }) => projects.map(({ machine }) => machine));
    await expect.poll(async () => new Set(await costs())).toEqual(new Set([undefined, 'devbox']));
    const { entries } = await world.api().get(`/api/audit?machine=devbox&person=${OWNER.id}`);
    expect(entries.filter(({ action }) => action === 'request.allowed').map(({ actor }) => actor)).toEqual([
      { ...OWNER, via: 'chat' },
      { ...OWNER, via: 'app' },
    ]);
    await app.back();
    await expect(app.page.getByRole('heading', { name: 'shop on devbox' })).toBeVisible();
    await app.check('home-with-machines');
    await app.button('Menu').click();
    await tap(sheet(app), /^Policy/);
    await expect(app.page.getByText('Bash(touch barred)')).toBeVisible();
    await app.check('policy-on-machine');
    await app.back();
    await app.button('Menu').click();
    await tap(sheet(app), /^Usage/);
    await app.button(/^Machine/).click();
    await sheet(app).getByText('All machines').click();
    await expect(app.page.getByRole('list', { name: 'Cost by project' })).toContainText('shop on devbox');
    await app.check('usage-of-machines');
  });

  await test.step('a session that was started outside there asks on the phone, and is taken over', async () => {
    await there.cli('outside', 'on');
    const desk = await plainClaude(there);
    there.model.script('By hand', [bash('touch by-hand'), 'Done by hand.']);
    await desk.submit('By hand');
    await phone.tap(await phone.waitFor(/devbox\/shop \(outside aipager\) wants.*touch by-hand/s), 'Allow');
    await phone.waitFor('devbox/shop (outside aipager)\nDone by hand.');
    const { pid } = await outside(world, ({ machine, status }) => machine === 'devbox' && status === 'idle');
    phone.send('/status');
    await phone.waitFor('devbox/shop · outside aipager · idle');
    await app.back();
    await app.button(/By hand.* on devbox/).click();
    await expect(timeline(app)).toContainText('Done by hand.');
    await app.button('Take over').click();
    await tap(sheet(app), 'Take over');
    await expect(composer(app)).toBeVisible();
    expect(isAlive(pid)).toBe(false);
  });

  await test.step("a preview has its address on the hub, and closes on its machine's own e-stop", async () => {
    await there.configure({ autonomy: { level: 'full' } });
    const { port, route } = await serving(there, undefined, () => devbox.session({ name: 'site' }), world);
    const browser = await visit((await world.api().post(route, { port })).url);
    for (let again = 0; again < 2; again++)
      expect(JSON.parse((await browser.get('/')).text).host).toBe(`localhost:${port}`);
    const { closed } = await browser.socket();
    await there.cli('estop');
    await closed;
    await until('the preview to close', () => shut(browser));
    const key = await world.api().call('POST', `${base}/terminal`, { key: 'enter' });
    expect(key.body.error.message).toContain('The e-stop is engaged');
  });

  await test.step("the hub's resume does not lift that stop, and Home offers to", async () => {
    await world.api().post('/api/estop');
    await world.api().post('/api/estop/resume');
    await app.back();
    await expect(app.page.getByText('devbox is stopped')).toBeVisible();
    await app.check('machine-stopped');
    await app.button('Resume').click();
    await tap(sheet(app), 'Resume');
    await expect(app.page.getByText('devbox is stopped')).toBeHidden();
  });

  await test.step('once it is removed the hub shows nothing of it, and its sessions go on', async () => {
    expect((await world.cli('machines', 'remove', 'devbox')).code).toBe(0);
    await expect(app.page.getByText('devbox')).toHaveCount(0);
    expect((await world.api().call('GET', base)).status).toBe(404);
    await until('the machine to forget its hub', async () => !(await there.cli('status')).stdout.includes('hub'));
    expect(JSON.parse((await there.cli('status', '--json')).stdout).sessions).toHaveLength(4);
  });
});
