import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parseConfig } from '../../config/parse.ts';
import { createPathChecks } from '../../policy-files/path-checks.ts';
import { createPolicies } from '../../policy-files/policies.ts';
import { mainCheckout } from '../../workspace/checkout.ts';
import { createChanges } from '../changes.ts';
import { OWNER, project } from '../project.fixture.ts';

/** A project under the real policy, whose `autonomy` the test can change. */
function underPolicy(files, options?) {
  const p = project(files, options);
  let config = parseConfig('', 'config.yaml');
  const { paths } = p.deps;
  const real = createPathChecks(createPolicies({ paths, settings: { get: () => config } }, { HOME: p.home }));
  p.deps.pathChecks.forbiddenIn = real.forbiddenIn;
  p.deps.pathChecks.forbiddenInStored = real.forbiddenInStored;
  const configure = (autonomy) => {
    config = parseConfig(JSON.stringify({ autonomy }), 'config.yaml');
  };

  /** The content of every object in aipager's own git folders, reachable or not, without those that they borrow. */
  function stored() {
    const top = path.join(paths.stateDir, 'changes');
    const dirs = fs
      .readdirSync(top)
      .flatMap((id) => fs.readdirSync(`${top}/${id}`).map((part) => `${top}/${id}/${part}`));
    return dirs
      .map((dir) => {
        const copy = fs.mkdtempSync(`${p.scratch}/copy-`);
        fs.cpSync(dir, copy, { recursive: true });
        fs.rmSync(`${copy}/objects/info/alternates`, { force: true });
        return String(
          execFileSync('git', ['--git-dir', copy, 'cat-file', '--batch-all-objects', '--batch'], { stdio: 'pipe' }),
        );
      })
      .join();
  }
  return { ...p, configure, stored };
}

test('a session in the home folder copies no credentials, also through a link', async () => {
  const { home, changes, stored } = underPolicy();
  execFileSync(
    'sh',
    [
      '-ec',
      `mkdir -p .ssh dotfiles/aws .config/gh .config/app; ln -s dotfiles/aws .aws; git init -q .kube
       for file in .ssh/id .aws/keys .config/gh/hosts .netrc .kube/config; do echo PRIVATE > $file; done
       echo ordinary > .config/app/rc; echo near > .sshrc; printf '!.ssh\n!.ssh/**\n' > .gitignore`,
    ],
    { cwd: home },
  );
  const session = { id: 'home', ...mainCheckout(home) };
  await changes.turnStarted(session, 'turn');
  fs.writeFileSync(`${home}/.ssh/new`, 'PRIVATE too');
  await changes.turnEnded(session, 'turn');
  expect(stored()).toMatch(/^(?=.*ordinary)(?=.*near)/s);
  expect(stored()).not.toContain('PRIVATE');
});

test('a forbidden path is left out though git tracks it, and an allowed root inside it is not', async () => {
  const p = underPolicy({ 'app/vault/key': 'PRIVATE', 'app/vault/docs/a': 'open\n' }, { folder: 'app' });
  p.configure({ forbidden_paths: ['vault'], allowed_roots: [`${p.root}/app/vault/docs`] });
  await p.turn({ 'app/vault/key': 'PRIVATE 2', 'app/vault/new': 'PRIVATE 3', 'app/vault/docs/a': null });
  expect(await p.listed()).toEqual(['deleted vault/docs/a +0 -1']);
  expect(await p.listed({ scope: 'uncommitted' })).toHaveLength(3);
  expect(p.stored()).not.toContain('PRIVATE');
  await p.revert();
  expect([p.read('app/vault/docs/a'), p.read('app/vault/key')]).toEqual(['open\n', 'PRIVATE 2']);
});

test.for([
  ['at the next snapshot', (p) => p.listed()],
  ['at the start, with no session running', (p) => createChanges(p.deps).clearForbidden()],
])(
  'what was stored before a path was forbidden is deleted %s, and the rest can still be reverted',
  async ([, clear]) => {
    const p = underPolicy(
      { 'app/a': 'one\n', 'app/vault/clé': 'PRIVATE 1', 'app/token': 'PRIVATE 2' },
      { folder: 'app' },
    );
    await p.turn({ 'app/a': 'two\n', 'app/vault/clé': 'PRIVATE 3' });
    const second = await p.turn({ 'app/b': 'b\n', 'app/token': 'PRIVATE 4' });
    await p.revert({ turn: second });
    await p.turn({ 'app/vault/new': 'PRIVATE 5' });
    await p.listed({ scope: 'uncommitted' });
    expect(p.stored().match(/PRIVATE \d/g)).toEqual(expect.arrayContaining(['PRIVATE 1', 'PRIVATE 4', 'PRIVATE 5']));

    p.configure({ forbidden_paths: ['vault', 'token'] });
    await clear(p);
    await expect.poll(() => p.stored(), { timeout: 30_000 }).not.toMatch(/PRIVATE|clé/);
    const restarted = createChanges(p.deps);
    expect((await restarted.index(OWNER, p.session, { scope: 'session' })).files).toMatchObject([{ path: 'a' }]);
    await restarted.revert(OWNER, p.session, {});
    expect(['a', 'vault/clé', 'vault/new'].map((name) => p.read(`app/${name}`))).toEqual([
      'one\n',
      'PRIVATE 3',
      'PRIVATE 5',
    ]);
  },
);

test('the store of a folder that is gone is cleared too', async () => {
  const p = underPolicy({ a: 'kept', 'vault/key': 'PRIVATE' });
  await p.changes.begin(p.session);
  fs.rmSync(p.root, { recursive: true });
  p.configure({ forbidden_paths: [`${p.root}/vault`] });
  await p.changes.clearForbidden();
  expect(p.stored()).toContain('kept');
  expect(p.stored()).not.toContain('PRIVATE');
});

test("a path that is allowed again in the middle of a turn is not taken for Claude's and deleted", async () => {
  const p = underPolicy({ 'vault/key': 'PRIVATE' });
  p.configure({ forbidden_paths: ['vault'] });
  await p.changes.turnStarted(p.session, 'turn');
  p.configure({});
  p.call('touch vault/key');
  await p.changes.turnEnded(p.session, 'turn');
  await p.revert().catch(() => {});
  expect(p.read('vault/key')).toBe('PRIVATE');
});

test.for([
  ['is still there', '.claude/worktrees/fix', ''],
  ['has been removed', '.claude/worktrees/fix', 'git worktree remove -f .claude/worktrees/fix'],
  ['lies beside the project', '../fix', ''],
])('a full path into the main checkout is cleared from the store of a worktree that %s', async ([, place, after]) => {
  const p = underPolicy({ a: 'kept', 'vault/key': 'PRIVATE' });
  p.sh(`git worktree add -q ${place}`);
  await p.changes.begin({ id: 'fix', project: p.root, checkout: path.join(p.root, place) });
  expect(p.stored()).toContain('PRIVATE');
  p.sh(after);
  p.configure({ forbidden_paths: [`${p.root}/vault`] });
  await p.changes.clearForbidden();
  expect(p.stored()).toContain('kept');
  expect(p.stored()).not.toContain('PRIVATE');
});

test('a key that is a link into the dotfiles is not copied, also if the link is made later', async () => {
  const { home, changes, stored } = underPolicy();
  const sh = (script) => execFileSync('sh', ['-ec', script], { cwd: home });
  sh(
    'mkdir -p .ssh/work dotfiles; echo PRIVATE > dotfiles/id; echo ordinary > dotfiles/rc; ln -s ../dotfiles/id .ssh/id',
  );
  const session = { id: 'home', ...mainCheckout(home) };
  await changes.turnStarted(session, 'turn');
  sh('echo PRIVATE 2 > dotfiles/work; ln -s ../../dotfiles/work .ssh/work/id; ln -s .. .ssh/home');
  await changes.turnEnded(session, 'turn');
  expect(stored()).toContain('ordinary');
  expect(stored()).not.toContain('PRIVATE');
});

test.for([
  ['the project', (p) => p.root],
  ['a folder above it', (p) => path.dirname(p.root)],
])("a forbidden path is not copied from the user's own worktree by a session in %s", async ([, folderOf]) => {
  const p = underPolicy({ a: 'kept', 'vault/key': 'PRIVATE' });
  p.configure({ forbidden_paths: [`${p.root}/vault`] });
  const session = { id: 'above', ...mainCheckout(folderOf(p)) };
  await p.changes.turnStarted(session, 'turn');
  p.sh('git worktree add -q .worktrees/feat; echo ordinary > .worktrees/feat/b');
  await p.changes.turnEnded(session, 'turn');
  expect(p.stored()).toContain('ordinary');
  expect(p.stored()).not.toContain('PRIVATE');
});
