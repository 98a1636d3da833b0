import { card, composer, gate, sheet, tap, timeline, title } from '../app/steps.ts';
import { expect, test } from '../harness/app.ts';
import { bash, OWNER, until } from '../harness/world.ts';
import { isAlive, outside, outsideSessions, plainClaude } from './plain.ts';

const ADMIN = { id: 2002, name: 'Ada' };

test('no way leads to a second writer, and taking over ends the process outside only when that was meant', async ({
  world,
}) => {
  const members = [
    { ...OWNER, role: 'owner' },
    { ...ADMIN, role: 'admin' },
  ];
  await world.configure({ telegram: { allowed_users: members } });
  await world.start();
  const [owner, admin] = [await world.api().live(), await world.api(ADMIN).live()];
  const held = gate();
  world.model.script('Remember the heron', [{ text: ['Noting it. ', held, 'Noted.'] }]);
  const desk = await plainClaude(world);
  await desk.submit('Remember the heron');
  const { conversationId, pid } = await outside(world, ({ status, title }) => status === 'working' && title);
  await owner.frame(({ topic, count }) => topic === 'outside' && count === 1);

  const resume = (more = {}, person = OWNER) =>
    world
      .api(person)
      .call('POST', '/api/sessions', { name: 'mine', cwd: world.project, resume: conversationId, ...more });
  const codeOf = async (reply) => (await reply).body.error?.code;
  expect(await codeOf(resume({ takeOver: true }))).toBe('busy_outside');
  held.open();
  await outside(world, ({ status }) => status === 'idle');
  expect(await resume()).toMatchObject({
    status: 409,
    body: { error: { code: 'running_outside', message: expect.stringContaining('Take over') } },
  });
  expect(await codeOf(resume({ takeOver: true }, ADMIN))).toBe('forbidden');
  for (const args of [
    ['resume', conversationId],
    ['session', 'mine', '--', '--continue'],
    ['session', 'mine', '--', '--resume', conversationId],
  ])
    expect(await world.cli(...args), args.join(' ')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--take-over'),
    });

  // A launch that is refused for another reason ends nothing.
  const other = await world.session({ name: 'other' });
  expect(await codeOf(resume({ takeOver: true, name: 'other' }))).toBe('conflict');
  expect(await outsideSessions(world)).toMatchObject([{ conversationId, cwd: world.project, pid }]);

  // Claude Code's own /resume goes past every check, so that session is ended.
  const attached = world.desk('session', 'other');
  await attached.shows('❯');
  await attached.submit(`/resume ${conversationId}`);
  expect((await other.status('ended')).ended.reason).toContain('running outside aipager');
  expect(await codeOf(world.api().call('POST', `/api/sessions/${other.id}/restart`))).toBe('running_outside');
  const phone = world.telegram.user(OWNER);
  phone.send('/status');
  expect(await phone.press(await phone.waitFor('Ended: other'), `resume:${other.id}`)).toContain('on Home in the app');
  expect(isAlive(pid)).toBe(true);

  const both = await Promise.all([resume({ takeOver: true }), resume({ takeOver: true, name: 'twin' })]);
  expect(both.map(({ status }) => status).sort()).toEqual([200, 409]);
  await desk.exited;
  await other.status('idle');
  await other.run('Which bird?');
  expect(world.model.prompts().join()).toContain('Remember the heron');
  expect(await outsideSessions(world)).toEqual([]);
  expect((await world.cli('session', 'again', '--', '--continue')).stderr).toContain('is already running, as');
  expect(JSON.stringify(admin.frames)).not.toContain('"outside"');

  // A suspended process takes no signal until it is continued.
  await world.api().delete(`/api/sessions/${other.id}`);
  await plainClaude(world, '--continue');
  const suspended = await outside(world, (one) => one.status === 'idle' && one.conversationId === conversationId);
  process.kill(suspended.pid, 'SIGSTOP');
  const asked = world.desk('resume', conversationId);
  await asked.shows('Take over?');
  asked.press('y');
  await until('the process outside to end', () => !isAlive(suspended.pid));
  await other.status('idle');
});

test('Home shows a session outside with its timeline and its request, and Take over says what it cuts short', async ({
  world,
  openApp,
}) => {
  await world.cli('outside', 'on');
  await world.start();
  const app = await openApp();
  await expect(app.page.getByText('No sessions yet')).toBeVisible();
  world.model.script('Start the server', [
    { text: 'I will look first.', tool: 'Read', input: { file_path: `${world.project}/README.md` } },
    bash('touch up.txt; sleep 600', { run_in_background: true }),
    'The **server** is up.',
  ]);
  const desk = await plainClaude(world);
  await desk.submit('Start the server');
  const row = app.page.getByRole('button', { name: /^shop.*In a terminal/ });
  await expect(row).toContainText('Waiting');
  await expect(card(app)).toContainText('outside aipager');
  await app.check('Home with a session outside');

  await row.click();
  await expect(timeline(app)).toContainText('I will look first.');
  await expect(composer(app)).toHaveCount(0);
  await app.check('a session outside that asks');
  await tap(card(app), 'Allow');
  await expect(timeline(app)).toContainText('The server is up.');
  await expect(title(app)).toContainText('Idle');
  await expect(timeline(app).getByRole('img', { name: 'Running' })).toHaveCount(1);

  await app.back();
  await app.button('New session').click();
  await app.page.getByText('Resume earlier').click();
  await app.page.getByRole('button', { name: /^Start the server/ }).click();
  await app.button('Resume conversation').click();
  await expect(sheet(app)).toContainText('in a terminal, and has a command running in the background');
  await tap(sheet(app), 'Cancel');
  await expect(app.page.getByRole('dialog')).toHaveCount(0);
  await app.back();
  await expect(app.button('Resume conversation')).toHaveCount(0);
  await app.back();
  await row.click();

  await app.button('Take over').click();
  await expect(sheet(app)).toContainText('Its commands in the background are ended. Text that was typed there');
  await app.check('taking over');
  await tap(sheet(app), 'Interrupt and take over');
  await desk.exited;
  await expect(composer(app)).toBeVisible();
  await expect(timeline(app)).toContainText('Taken over from a Claude Code outside aipager');
  await expect(timeline(app)).toContainText('The server is up.');
});

test('the e-stop names a session outside that it does not reach', async ({ world, openApp }) => {
  await world.configure({
    telegram: {
      allowed_users: [
        { ...OWNER, role: 'owner' },
        { ...ADMIN, role: 'admin' },
      ],
    },
  });
  await world.start();
  const [phone, admin] = [world.telegram.user(OWNER), world.telegram.user(ADMIN)];
  const [app] = await Promise.all([openApp(), plainClaude(world)]);
  await outside(world, ({ hasHooks }) => !hasHooks);
  for (const user of [phone, admin]) user.send('/status');
  await phone.waitFor('shop · outside aipager');
  expect((await admin.waitFor('No session is running.')).text).not.toContain('shop');
  expect((await world.cli('estop')).stdout).toMatch(/^NOT stopped: .*shop/m);
  await phone.waitFor('It does not reach shop');
  expect((await admin.waitFor('E-stop engaged')).text).not.toContain('shop');
  await app.button(/^E-stop engaged.*Nothing runs under aipager/).click();
  await expect(sheet(app)).toContainText('The e-stop does not reach shop');
  await app.check('an e-stop that misses a session outside');
  await world.cli('outside', 'on');
  expect((await world.cli('estop')).stdout).toMatch(/^Also stopped: .*shop/m);
});
