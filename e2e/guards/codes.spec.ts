import { expect, test } from '../harness/app.ts';
import { codeOf, wrongCode } from '../harness/authenticator.ts';
import { bash, OWNER } from '../harness/world.ts';

test('an allowed command waits for a code, which neither the desk nor the chat gets around', async ({ world }) => {
  const enroll = async () => JSON.parse((await world.cli('otp', 'enroll', '--json')).stdout).secret;
  const secret = await enroll();
  await world.configure({
    permissions: { allow: ['Bash(touch *)', 'Edit(**)'] },
    security: { otp: { enabled: true, gated_actions: ['shell', 'Edit(deploy/**)'] } },
  });
  const session = await world.session({ name: 'shop' });
  const write = (file) => ({ tool: 'Write', input: { file_path: `${world.project}/${file}`, content: 'text' } });
  world.model.script('Do all four', [write('free'), bash('touch one'), bash('touch two'), write('deploy/three')]);
  const message = await session.send('Do all four');
  const first = await session.request();
  expect(first).toMatchObject({ needsCode: true, input: { command: 'touch one' } });
  expect(world.exists('free')).toBe(true);

  const desk = world.desk('session', 'shop');
  await desk.shows('Do all four');
  desk.press('\r');
  const notice = await world.telegram.waitFor(OWNER.id, 'touch one');
  expect(notice.buttons.map(({ text }) => text).join()).not.toContain('Allow');
  world.telegram.user(OWNER).send(codeOf(secret), { replyTo: notice });
  await world.telegram.waitFor(OWNER.id, /never.*chat|not.*chat/i);

  const refusal = async (card, code) => {
    const { status, body } = await world.api().call('POST', `/api/approvals/${card.id}`, { decision: 'allow', code });
    return `${status} ${body.error?.message}`;
  };
  expect(await refusal(first, undefined)).toMatch(/^403 This needs a one-time code/);
  expect(await refusal(first, codeOf(secret, -4))).toMatch(/^403 That code has expired/);
  expect(world.exists('one')).toBe(false);
  const code = codeOf(secret);
  await session.allow(first, { code });

  const second = await session.request(({ input }) => input.command === 'touch two');
  expect(world.exists('one')).toBe(true);
  expect(await refusal(second, code)).toMatch(/^403 That code has been used/);
  for (let miss = 0; miss < 4; miss++)
    expect(await refusal(second, wrongCode(secret))).toMatch(/^403 That code is wrong/);
  expect(await refusal(second, codeOf(secret, 1))).toMatch(/^429 Too many wrong codes/);
  expect(world.exists('two')).toBe(false);

  // The owner at the machine recovers from the lock, and from a lost authenticator, by enrolling again.
  const fresh = await enroll();
  await session.allow(second, { code: codeOf(fresh) });
  const third = await session.request(({ tool }) => tool === 'Write');
  expect(await world.cli('approve', third.id)).toMatchObject({ code: 1, stderr: expect.stringContaining('code') });
  expect((await world.cli('approve', third.id, '--code', codeOf(fresh, 1))).code).toBe(0);
  await session.turnOf(message);
  expect(['two', 'deploy/three'].filter(world.exists)).toHaveLength(2);
  expect(world.model.prompts()).toEqual(['Do all four']);

  // Esc ends the gate's hook, and only its closed connection tells of that.
  world.model.script('One more', [bash('touch four')]);
  await session.send('One more');
  await session.request();
  desk.press('\x1b');
  await expect.poll(session.requests).toEqual([]);
  await session.status('idle');
  expect(world.exists('four')).toBe(false);
});

test('the owner sets up an authenticator in the app, and then needs it to change a guard', async ({
  world,
  openApp,
}) => {
  await world.start();
  const app = await openApp({ route: 'security' });
  const { page } = app;
  const toggle = (name) => page.getByRole('switch', { name });
  await expect(toggle('Hide credentials')).toBeChecked();
  await app.check('security');

  await app.button(/Set up an authenticator$/).click();
  const secret = await page.getByText(/^[A-Z2-7]{32}$/).innerText();
  await page.getByLabel('One-time code').fill(wrongCode(secret));
  await app.button('Confirm').click();
  await expect(page.getByText('That code is wrong')).toBeVisible();
  await app.check('security-enrol');
  await page.getByLabel('One-time code').fill(codeOf(secret));
  await app.button('Confirm').click();
  await toggle('Ask before actions').click();
  await expect(toggle('Ask before actions')).toBeChecked();

  await toggle('Keep an audit log').click();
  await page.getByLabel('One-time code').fill(codeOf(secret, 1));
  await app.check('security-code');
  await app.button('Save').click();
  await app.button('Read the audit log').scrollIntoViewIfNeeded();
  await app.check('security-on');
  await app.button('Read the audit log').click();
  await expect(page.getByText('The chain is intact')).toBeVisible();
  await expect(app.button(/Security changed.*audit: true.*Dev/)).toBeVisible();
});

test('a request that comes to need a code while it waits asks for one', async ({ world, openApp }) => {
  const { secret } = JSON.parse((await world.cli('otp', 'enroll', '--json')).stdout);
  world.model.script('Make it', [bash('touch made')]);
  const session = await world.session({ prompt: 'Make it' });
  const { id } = await session.request();
  const notice = await world.telegram.waitFor(OWNER.id, 'touch made');
  await world.configure({ security: { otp: { enabled: true, gated_actions: ['shell'] } } });

  const app = await openApp({ route: `request/${id}` });
  await app.button('Allow').click();
  await app.page.getByLabel('One-time code').fill(codeOf(secret));
  await expect.poll(() => notice.text).toContain('Needs a one-time code');
  expect(world.exists('made')).toBe(false);
  await app.button('Allow').click();
  await session.event(({ type }) => type === 'turn');
  expect(world.exists('made')).toBe(true);
});
