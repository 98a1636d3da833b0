import fs from 'node:fs';
import { expect, test } from 'vitest';
import { ADMIN, DEVELOPER, OWNER } from '../../access/access.fixture.ts';
import { openAsking } from '../../approvals/asking.fixture.ts';
import { NewGrant } from '../../contract/grants.ts';
import { confinementOf } from '../../sandbox/confinement.ts';

function blocked(config = {}) {
  const core = openAsking(config);
  const { home, id, call, grants } = core;
  for (const folder of ['lib/src', 'repo/.git', 'repo/src', '.ssh/keys', '.cargo', '.config/tool'])
    fs.mkdirSync(`${home}/${folder}`, { recursive: true });
  const decisionOn = (tool: string, file: string) =>
    call(tool, { file_path: `${home}/${file}`, content: '' }).row().decision;
  return {
    ...core,
    read: (file: string) => decisionOn('Read', file),
    write: (file: string) => decisionOn('Write', file),
    grant: (grant: object, more = {}, by = OWNER) =>
      grants.add(by, id, NewGrant.parse({ grant, scope: 'session', ...more })),
  };
}

test('a block offers the folder, or the repository that holds it, with the access that was wanted', () => {
  const { home, read, write, call } = blocked();
  expect(read('lib/src/a.js').liftedBy).toEqual({ folder: `${home}/lib/src`, write: false });
  expect(write('repo/src/a.js').liftedBy).toEqual({ folder: `${home}/repo`, write: true });
  expect(call('Bash', { command: 'ls ../lib' }).row().decision.liftedBy).toEqual({
    folder: `${home}/lib`,
    write: false,
  });
});

test('nothing is offered for home, above it, a forbidden path or a deny rule', () => {
  const { read, write, home } = blocked({ permissions: { deny: ['Read(~/lib/**)'] } });
  fs.mkdirSync(`${home}/.git`);
  const denials = [
    read('notes.txt'),
    read('../x'),
    read('.ssh/keys/id'),
    write('.config/a'),
    read('lib/a'),
    read('absent/a'),
  ];
  expect(denials.map(({ verdict, liftedBy }) => [verdict, liftedBy])).toEqual(denials.map(() => ['deny', undefined]));
  expect(read('.config/tool/a').liftedBy.folder).toBe(`${home}/.config/tool`);
});

test.for([
  ['~', false, 'home folder'],
  ['~/lib/..', false, 'home folder'],
  ['~/..', false, 'home folder'],
  ['/', false, 'home folder'],
  ['~/to-home', false, 'home folder'],
  ['~/.ssh', false, 'forbidden path'],
  ['~/.ssh/keys', false, 'forbidden path'],
  ['~/to-home/.ssh/new', true, 'forbidden path'],
  ['/etc', false, 'forbidden path'],
  ['~/.config/aipager', false, 'forbidden path'],
  ['~/.config', true, 'holds the forbidden'],
  ['~/*', true, 'as a pattern'],
  ['~/lib/a.js', false, 'not a folder'],
  ['~/absent', false, 'no folder'],
] as const)('%s (write: %s) is refused', async ([folder, write, why]) => {
  const { grant, grants, home } = blocked();
  fs.symlinkSync(home, `${home}/to-home`);
  fs.writeFileSync(`${home}/lib/a.js`, '');
  await expect(grant({ folder, write })).rejects.toThrow(why);
  expect(grants.list(OWNER)).toEqual([]);
});

test.each(['session', 'project'])(
  'a folder for the %s is read at once, written only if said, and can be taken back',
  async (scope) => {
    const { grant, grants, read, write, home, audit, typed } = blocked({ security: { audit: { enabled: true } } });
    expect(await grant({ folder: '~/lib' }, { scope, restart: true })).toEqual({
      restarted: false,
      needsRestart: false,
    });
    expect([read('lib/a').verdict, write('lib/a').verdict, read('repo/a').verdict]).toEqual(['allow', 'deny', 'deny']);
    expect(await grant({ folder: '~/lib', write: true }, { scope })).toEqual({ restarted: false, needsRestart: true });
    await grant({ folder: '~/lib' }, { scope });
    expect(write('lib/a').verdict).toBe('ask');
    const listed = grants.list(OWNER);
    expect(listed).toMatchObject([{ grant: { folder: `${home}/lib`, write: true }, problem: null }]);
    grants.remove(OWNER, listed[0].id);
    expect([read('lib/a').verdict, grants.list(OWNER), typed]).toEqual(['deny', [], []]);
    const logged = (await audit.list(OWNER, { limit: 50 })).entries.filter(({ action }) => action.startsWith('grant.'));
    expect(logged.map(({ action }) => action)).toEqual(['grant.removed', 'grant.added', 'grant.added', 'grant.added']);
  },
);

test("a project's grant reaches its other sessions and no other project, and a session's reaches neither", async () => {
  const { grant, policies, project, home } = blocked();
  await grant({ host: 'one.example.com' });
  await grant({ host: 'all.example.com' }, { scope: 'project' });
  await grant({ folder: '~/new/out', write: true }, { scope: 'project' });
  const wallsOf = (folder: string) => confinementOf(policies.ofProject(folder), false);
  expect(wallsOf(project)).toMatchObject({ domains: ['all.example.com'], writable: [project, `${home}/new/out`] });
  expect(wallsOf(`${home}/repo`)).toMatchObject({ domains: [], writable: [`${home}/repo`] });
  expect([fs.readdirSync(project), fs.existsSync(`${home}/new/out`)]).toEqual([[], true]);
});

test('a grant lapses when its folder becomes a link or is forbidden, and the list says so', async () => {
  const { grant, grants, read, home, settings } = blocked();
  await grant({ folder: '~/lib/src' });
  await grant({ folder: '~/repo/src' }, { scope: 'project' });
  expect(read('lib/src/a').verdict).toBe('allow');
  fs.rmdirSync(`${home}/lib/src`);
  fs.symlinkSync(home, `${home}/lib/src`);
  expect([read('lib/src/a').verdict, read('notes.txt').verdict]).toEqual(['deny', 'deny']);
  settings.edit({ set: ['autonomy', 'forbidden_paths'], value: ['~/repo'] });
  expect(read('repo/src/a').layer).toBe('forbidden_path');
  expect(grants.list(OWNER).map(({ problem }) => problem)).toEqual([
    expect.stringContaining('forbidden'),
    expect.stringContaining('link'),
  ]);
});

test('the logins inside a granted folder stay closed', async () => {
  const { grant, read } = blocked();
  await grant({ folder: '~/.cargo', write: true });
  await grant({ folder: '~/.config' });
  const files = ['.cargo/config.toml', '.cargo/credentials.toml', '.config/gh/hosts.yml', '.config/aipager/bot-token'];
  expect(files.map((file) => read(file).verdict)).toEqual(['allow', 'deny', 'deny', 'deny']);
});

test('it needs the rules capability, in the project and in the folder', async () => {
  const { grant, grants, settings, project } = blocked();
  await expect(grant({ folder: '~/lib' }, {}, DEVELOPER)).rejects.toThrow('may not change rules');
  await grant({ folder: '~/lib' }, {}, ADMIN);
  expect(() => grants.remove(DEVELOPER, grants.list(DEVELOPER)[0].id)).toThrow('may not change rules');
  settings.edit(
    { set: ['roles', 'bound'], value: { extends: 'admin', folders: [project] } },
    { set: ['telegram', 'allowed_users'], value: [{ id: ADMIN.id, role: 'bound' }] },
  );
  await expect(grant({ folder: '~/repo' }, {}, ADMIN)).rejects.toMatchObject({ code: 'forbidden' });
});

test("an address needs an owner and a port, and is never aipager's own", async () => {
  const { grant, settings } = blocked();
  for (const host of ['localhost:3000', 'a.localhost:3000', '127.0.0.1:3000', '127.1:3000', '0x7f000001:3000'])
    await expect(grant({ host }, {}, ADMIN), host).rejects.toThrow('security settings');
  await expect(grant({ host: 'localhost' })).rejects.toThrow('Name the port');
  await expect(grant({ host: `127.0.0.1:${settings.get().miniapp.port}` })).rejects.toThrow('own port');
  expect(() => grant({ host: '*.example.com' })).toThrow();
  expect(await grant({ host: 'localhost:3000' })).toMatchObject({ needsRestart: true });
  expect(await grant({ host: 's3.example.com' }, {}, ADMIN)).toMatchObject({ needsRestart: true });
});

test('with one-time codes on, a grant needs one', async () => {
  const { grant, grants } = blocked({ security: { otp: { enabled: true } } });
  await expect(grant({ folder: '~/lib' })).rejects.toThrow(/code|authenticator/);
  expect(grants.list(OWNER)).toEqual([]);
});

test('a waiting card that a grant covers resolves itself, and a retry is queued in the name of who gave it', async () => {
  const { grant, call, timeline, home } = blocked({ permissions: { allow: ['Bash(lint *)'] } });
  const request = call('Bash', { command: 'lint ../lib' });
  await grant({ folder: '~/lib', write: true }, { retry: true });
  expect(request.told()).toMatchObject({ decision: 'allow' });
  const text = `I have allowed reading and writing ${home}/lib. Try again what was blocked.`;
  expect(timeline('message')).toMatchObject([{ author: OWNER, state: 'queued', text }]);
});

test('a write that the sandbox refused offers its folder, unless that is in the workspace or may not be allowed', () => {
  const { call, emit, home, project } = blocked();
  function offerFor(output: string): string | undefined {
    const { row } = call('Bash', { command: 'ls' });
    const finished = { callId: row().toolUseId, call: { tool: 'Bash', input: { command: 'ls' } }, outcome: 'failed' };
    emit({ type: 'tool.finished', turnId: 't', ...finished, output, result: output });
    return row().blockedFolder;
  }
  const touching = (file: string) => offerFor(`touch: cannot touch '${file}': Read-only file system`);
  expect(touching(`${home}/lib/a`)).toBe(`${home}/lib`);
  expect(offerFor(`mkdir: cannot create directory '${home}/.tool': Read-only file system`)).toBe(`${home}/.tool`);
  for (const file of [`${project}/.git/config`, `${home}/a`, `${home}/.ssh/keys/a`, '/etc/a'])
    expect(touching(file), file).toBeUndefined();
});

test('where a path outside asks, its folder is offered too, and once allowed it asks no more', async () => {
  const { read, grant, home } = blocked({ preset: 'unattended' });
  const { verdict, liftedBy } = read('lib/a');
  expect([verdict, liftedBy]).toEqual(['ask', { folder: `${home}/lib`, write: false }]);
  await grant(liftedBy);
  expect(read('lib/b').verdict).toBe('allow');
});

test('a grant frees the waiting cards for its folder, except a command whose write the sandbox would still stop', async () => {
  const { grant, call, home } = blocked({ preset: 'unattended' });
  const waiting = [
    call('Read', { file_path: `${home}/lib/src/a.js` }),
    call('Write', { file_path: `${home}/lib/src/b.js`, content: '' }),
    call('Bash', { command: 'touch ../lib/src/c.js' }),
    call('Read', { file_path: `${home}/repo/src/a.js` }),
  ];
  await grant({ folder: '~/lib', write: true });
  expect(waiting.map(({ told }) => told()?.decision)).toEqual(['allow', 'allow', undefined, undefined]);
});
