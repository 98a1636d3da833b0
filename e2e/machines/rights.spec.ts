import { spawnSync } from 'node:child_process';
import { writePrivate } from '../../server/config/private-file.ts';
import { codeOf } from '../harness/authenticator.ts';
import { bash, expect, OWNER, until } from '../harness/world.ts';
import { addTeam, DEVELOPER, GUEST, VIEWER } from '../people/team.ts';
import { test } from './linked.ts';

test('a laptop joins with a restricted key, caps what the hub may do, and gains nothing there', async ({
  world,
  addRemote,
}) => {
  const laptop = await addRemote('laptop', { joins: true });
  const { world: there, network } = laptop;
  const secret = there.makeProject('secret');
  network.authorize('restrict,command="aipager link --join laptop"');
  // The hub's owner is this machine's own owner too, which must not lift the cap.
  await there.configure({
    telegram: { allowed_users: [{ ...OWNER, role: 'owner' }] },
    projects: [there.project, secret],
    hub: { max_role: 'developer', projects: [there.project] },
  });
  await addTeam(world, { guest: { extends: 'developer', folders: [there.project] } });
  writePrivate(there.paths.tokenFile, there.token);
  const own = await there.session({ name: 'private', cwd: secret, ready: false });
  await laptop.link();
  const session = await laptop.session();
  const base = `/api/sessions/${session.id}`;
  const statusOf = async (method: string, route: string, body?: object, as = OWNER) =>
    (await world.api(as).call(method, route, body)).status;

  await test.step('its cap holds for the owner of the hub, from the app and the command line', async () => {
    expect((await laptop.state()).me.role).toMatchObject({ name: 'developer', folders: [there.project] });
    expect((await world.api().get('/api/sessions')).sessions.map(({ name }) => name)).toEqual(['api']);
    expect(await statusOf('GET', `/api/sessions/${own.id}`)).toBe(404);
    expect(await statusOf('POST', '/api/sessions', { name: 'x', cwd: secret, machine: 'laptop' })).toBe(403);
    expect(await statusOf('PATCH', base, { level: 'full' })).toBe(403);
    expect(await statusOf('POST', `${base}/terminal`, { text: '!id' })).toBe(403);
    expect(
      await statusOf('POST', '/api/policy/rules?machine=laptop', {
        scope: 'config',
        add: [{ list: 'allow', text: 'Bash(ls *)' }],
      }),
    ).toBe(403);
    expect(await statusOf('GET', '/api/outside?machine=laptop')).toBe(403);
    expect(await statusOf('GET', '/api/people?machine=laptop')).toBe(400);
    expect(await statusOf('GET', '/api/projects?machine=nowhere')).toBe(404);
    there.model.script('Leave', [bash('touch ~/outside', { dangerouslyDisableSandbox: true })]);
    await there.configure({ autonomy: { block_outside_paths: false } });
    const message = await session.send('Leave');
    const request = await session.request();
    expect(request.cannotAllow).toContain('may not approve sandbox escapes');
    expect(await world.cli('approve', request.id)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('may not approve'),
    });
    await session.deny(request);
    await session.turnOf(message);
  });

  await test.step("the hub's roles hold there, and a folder is one machine's", async () => {
    expect(await statusOf('POST', `${base}/messages`, { text: 'Hello' }, VIEWER)).toBe(403);
    expect(await statusOf('GET', base, undefined, GUEST)).toBe(403);
    expect((await world.api(GUEST).get('/api/sessions')).sessions).toEqual([]);
    await world.configure({ roles: { guest: { folders: [`Laptop:${there.project}/`] } } });
    await until(
      'the guest to be let in',
      async () => (await statusOf('GET', `${base}/events`, undefined, GUEST)) === 200,
    );
  });

  await test.step('its own one-time codes are asked for, and someone who is removed loses their turn', async () => {
    const { secret: seed } = JSON.parse((await there.cli('otp', 'enroll', '--json')).stdout);
    await there.configure({ security: { otp: { enabled: true } } });
    there.model.script('Twice', [bash('touch one'), () => removed.then(() => bash('touch two'))]);
    const message = await laptop.handle(session.id, DEVELOPER).send('Twice');
    const request = await session.request();
    const removed = until('the first call', () => there.exists('one')).then(async () => {
      await world.api().delete(`/api/people/${DEVELOPER.id}`);
      await session.events();
    });
    expect(await statusOf('POST', `/api/approvals/${request.id}`, { decision: 'allow' })).toBe(403);
    await session.allow(request, { code: codeOf(seed) });
    await session.turnOf(message);
    expect([there.exists('two'), await session.requests()]).toEqual([false, []]);
  });

  await test.step("the hub's stop needs no role, and its resume does", async () => {
    expect((await world.cli('estop')).stdout).toContain('Every linked machine has confirmed.');
    await world.cli('estop', 'resume');
    await until('the refusal', () =>
      world.log().includes('laptop has not followed the e-stop: The developer role may not resume'),
    );
    expect((await laptop.state()).estop.engaged).toBe(true);
  });

  await test.step('its key runs nothing else, and cannot make it the hub of the hub', async () => {
    const [program, ...words] = network.ssh('touch', 'planted');
    spawnSync(program, words, { env: there.env, input: '' });
    expect(world.exists(`${world.home}/planted`)).toBe(false);
    network.authorize('restrict,command="aipager link"');
    await there.cli('leave');
    const turned = await there.cli('machines', 'add', 'hub', network.destination);
    expect(turned).toMatchObject({ code: 1, stderr: expect.stringContaining('is a hub itself') });
  });

  await test.step('after it is removed while offline, it does not come back by itself', async () => {
    network.authorize('restrict,command="aipager link --join laptop"');
    expect((await there.cli('join', network.destination, '--name', 'other')).stdout).toContain('as laptop');
    await laptop.online();
    await network.stopSshd();
    await laptop.offline();
    await laptop.handle(session.id).send('Too late');
    await world.cli('machines', 'remove', 'laptop');
    await world.telegram.waitFor(OWNER.id, /laptop is no longer linked.*Too late/s);
    await network.startSshd();
    await until(
      'it to give up',
      async () => JSON.parse((await there.cli('status', '--json')).stdout).links.length === 0,
    );
    expect((await world.api().get('/api/machines')).machines).toEqual([]);
  });
});
