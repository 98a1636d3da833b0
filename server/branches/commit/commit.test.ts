import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEVELOPER, numbered, OWNER } from '../../changes/project.fixture.ts';
import { repository } from '../branches.fixture.ts';

test('holds the chosen files and no others, and what else was staged stays staged', async () => {
  const p = repository({ 'año nuevo': '1\n', old: numbered(20), gone: 'x\n', staged: '1\n', left: '1\n' });
  p.sh('echo 2 > staged; git add staged; echo 2 > left; echo 2 > "año nuevo"; mv old moved; rm gone; echo 1 > ./-n');
  await p.commit('Subject\r\n\r\n# Body $(x)', ['año nuevo', 'moved', 'gone', '-n']);
  expect(p.sh('git log -1 --format="%an|%B"')).toBe('Tester|Subject\n\n# Body $(x)');
  expect(p.sh('git -c core.quotepath=off ls-tree --name-only HEAD')).toBe('-n\naño nuevo\nleft\nmoved\nstaged');
  expect(p.sh('git status --short')).toBe(' M left\nM  staged');
  expect(p.sh('git fsck --no-dangling 2>&1')).toBe('');
  expect(p.audit).toMatchObject([{ action: 'changes.commit', detail: { commit: p.sh('git rev-parse HEAD') } }]);
});

test('holds a forbidden file that was chosen, though listing it made no copy', async () => {
  const p = repository({ 'vault/old': '1\n', 'vault/gone': '1\n' });
  p.deps.pathChecks.forbiddenIn = () => [{ path: `${p.root}/vault`, except: [] }];
  p.write({ 'vault/old': '2\n', 'vault/año': '3\n', 'vault/gone': null, 'vault/left': '4\n' });
  await p.commit('Rotate', ['vault/old', 'vault/año', 'vault/gone']);
  expect(p.sh('git show HEAD:vault/old HEAD:vault/año; git status --short')).toBe('2\n3\n?? vault/left');
});

test('can be the first of an empty repository, from a subfolder', async () => {
  const p = repository({ 'pkg/a': '1\n', top: '1\n' }, { git: 'empty', folder: 'pkg' });
  expect(await p.branch()).toMatchObject({ name: 'main', head: null });
  await p.commit('First');
  expect(p.sh('git ls-tree -r --name-only HEAD; git status --short')).toBe('pkg/a\n?? top');
});

test("is signed where the user's config asks for it", async () => {
  const p = repository({ a: '1\n' });
  const gpg = path.join(p.scratch, 'gpg');
  const script = `cat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED D\\n' >&2; echo "signed with $3"`;
  fs.writeFileSync(gpg, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  fs.appendFileSync(`${p.home}/.gitconfig`, `signingkey = mine\n[commit]\ngpgsign = true\n[gpg]\nprogram = ${gpg}\n`);
  p.write({ a: '2\n' });
  await p.commit('Two');
  expect(p.sh('git cat-file commit HEAD')).toContain('gpgsig signed with mine');
});

test('refuses a file that changed after it was shown', async () => {
  const p = repository({ a: '1\n' });
  p.write({ a: '2\n' });
  const { files } = await p.index({ scope: 'uncommitted' });
  p.write({ a: '3\n' });
  await expect(p.branches.commit(OWNER, p.id, { message: 'x', files })).rejects.toThrow('changed since you looked');
});

test.each([
  ['git checkout -q --detach', 'No branch is checked out'],
  ['mkdir .git/rebase-merge', 'A rebase is under way'],
  ['rm ../home/.gitconfig', 'git does not know who you are'],
  ['echo "a filter=lfs" > .gitattributes', 'needs the git filter "lfs"'],
  ['touch .git/index.lock', 'index.lock'],
  ['ln -sf ../../../home/.gitconfig .git/logs/HEAD', 'is a symbolic link'],
])('after `%s` says "%s" and moves nothing', async (setUp, message) => {
  const p = repository({ a: '1\n' });
  p.sh(`echo 2 > a; ${setUp}`);
  await expect(p.commit('Two', ['a'])).rejects.toThrow(message);
  expect(p.sh('git rev-list --count HEAD; git diff --cached; cat a')).toBe('1\n2');
});

test('needs a repository, and the right to commit', async () => {
  const p = repository({ a: '1\n' }, { git: 'none' });
  expect(await p.branch()).toBeNull();
  await expect(p.commit('One')).rejects.toThrow('not in a git repository');
  for (const act of ['commit', 'push', 'update', 'merge']) {
    await expect(p.branches[act](DEVELOPER, p.id, {})).rejects.toMatchObject({ code: 'forbidden' });
  }
});

test('goes to no other branch than the one that was shown', async () => {
  const p = repository({ a: '1\n' });
  p.sh('git checkout -qb discounts; echo 2 > a');
  const { files } = await p.uncommitted();
  p.sh('git checkout -q main');
  const commit = (more) => p.branches.commit(OWNER, p.id, { message: 'Two', files, ...more });
  await expect(commit({ branch: 'discounts' })).rejects.toThrow('main is checked out now, and no longer discounts');
  await expect(commit({})).rejects.toThrow('or the branch did');
  expect(p.sh('git rev-list --all --count')).toBe('1');
});

test("holds a submodule's new commit, and says that work inside it is left out", async () => {
  const p = repository({ a: '1\n' });
  p.sh(`git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib
    cd lib; git commit -q --allow-empty -m newer`);
  expect(await p.uncommitted()).toMatchObject({ files: [{ path: 'lib', kind: 'submodule' }], note: undefined });
  expect((await p.diff('lib', { scope: 'uncommitted' })).note).toContain(
    `→ ${p.sh('git -C lib rev-parse --short=7 HEAD')}`,
  );
  await p.commit('Bump');
  expect(p.sh('git rev-parse HEAD:lib; git status --short')).toBe(p.sh('git -C lib rev-parse HEAD'));
  p.sh('echo 2 > lib/a');
  expect(await p.uncommitted()).toMatchObject({
    files: [],
    note: expect.stringContaining('lib is a repository of its own'),
  });
});

test("can hold files from outside a subfolder session's folder, which others only hear the number of", async () => {
  const p = repository({ 'pkg/a': '1\n', lock: '1\n', other: '1\n' }, { folder: 'pkg' });
  p.sh('echo 2 | tee pkg/a lock other');
  expect((await p.uncommitted()).outside.map((file) => file.path)).toEqual(['../lock', '../other']);
  const seen = await p.changes.index(DEVELOPER, p.session, { scope: 'uncommitted' });
  expect(seen).toMatchObject({ outside: undefined, note: "2 uncommitted files lie outside this session's folder." });
  await p.commit('Both', ['a', '../lock']);
  expect(p.sh('git status --short')).toBe(' M other');
});

test("is refused while a stash's conflict is unresolved, and ends the conflict once it is", async () => {
  const p = repository({ a: '1\n', b: '1\n' });
  p.sh('echo mine > a; git stash -q; echo theirs > a; git commit -qam theirs; git stash pop || echo 2 > b');
  expect((await p.branch()).conflicts).toEqual(['a']);
  for (const names of [['a'], ['b']]) await expect(p.commit('Two', names)).rejects.toThrow('a still has a conflict');
  p.write({ a: 'both\n' });
  await expect(p.commit('Two', ['b'])).rejects.toThrow('a was in conflict, so it must be in this commit');
  await p.commit('Two', ['a']);
  expect(p.sh('git status --short; git show HEAD:a')).toBe(' M b\nboth');
});

test('runs a filter of the repository in the sandbox', async () => {
  const p = repository({ '.gitattributes': '*.dat filter=up\n' });
  p.sh(`git config filter.up.clean 'touch ../ran 2>/dev/null; tr a-z A-Z'; echo quiet > a.dat`);
  await p.commit('Data');
  expect(p.sh('git show HEAD:a.dat; cat a.dat; ls ..')).toBe('QUIET\nquiet\nhome\nproject\ntemp');
});

const HOOKS = {
  'pre-commit': [
    '! git diff --cached | grep "^+debugger"',
    'for f in $(git diff --cached --name-only --diff-filter=AM -- a); do echo formatted >> $f; git add $f; done',
  ],
  'prepare-commit-msg': ['echo "[$2 on $(git branch --show-current)]" >> "$1"'],
  'commit-msg': ['grep -q x "$1"', 'printf "\\n\\nSigned-off-by: $GIT_AUTHOR_NAME\\n\\n" >> "$1"'],
  'post-commit': ['git log -1 --format=%T > .git/last; exit 1'],
};

test('is the one that git makes at the desk, or both refuse', { timeout: 240_000 }, async () => {
  const name = fc.constantFrom('a', 'b.txt', 'é f', 'dir/c', 'dir/*', 'new/deep/d');
  const content = fc.option(fc.string({ unit: fc.constantFrom('x', '\n', '\r\n', '\0', 'é', '\ndebugger\n') }), {
    freq: 4,
  });
  const hook = fc.constantFrom(
    ...Object.entries(HOOKS).flatMap(([event, scripts]) => scripts.map((one) => [event, one])),
  );
  const scene = fc.record({
    edits: fc.dictionary(name, content, { minKeys: 2 }),
    left: fc.option(name),
    message: fc.string({ unit: fc.constantFrom('x', ' ', '\n', '\n\n', '#'), maxLength: 8 }).map((text) => `M${text}`),
    hooks: fc.array(hook, { maxLength: 2 }),
    setUp: fc.constantFrom(
      ':',
      'git add -A',
      'chmod +x always',
      'git config commit.cleanup strip',
      'git config author.name Ada',
    ),
  });
  const property = fc.asyncProperty(scene, async ({ edits, left, message, hooks, setUp }) => {
    const p = repository({ a: 'a\n', 'é f': 'e\n', 'dir/c': 'c\n', '.gitattributes': '*.txt text\n' });
    p.write(Object.fromEntries(Object.entries(edits).filter(([file, text]) => text !== null || p.read(file))));
    p.write({ always: '1\n', '../message': message });
    for (const [event, script] of hooks) p.hook(event, script);
    p.sh(`${setUp}; cp -a . ../twin`);
    const chosen = (await p.uncommitted()).files.filter((file) => file.path !== left);
    p.write({ '../chosen': chosen.flatMap((file) => [file.path, file.oldPath ?? file.path]).join('\0') });
    const listed = '--pathspec-from-file=../chosen --pathspec-file-nul';
    p.sh(
      `cd ../twin; export GIT_LITERAL_PATHSPECS=1; git reset -q; git add -A ${listed}; git commit -q -F ../message || :`,
    );
    await p
      .commit(
        message,
        chosen.map((file) => file.path),
      )
      .catch(({ code }) => expect(code).toBe('hook_failed'));
    const result = `git log --format='%T %P %an %cn %B'; cat .git/last 2>/dev/null || :; git add -A; git write-tree`;
    expect(p.sh(result)).toBe(p.sh(`cd ../twin; ${result}`));
  });
  await fc.assert(property, { seed: 4, numRuns: 20 });
});

test('works in a linked worktree with a split index and SHA-256 objects', async () => {
  const p = repository({ 'a.txt': '1\n' }, { git: 'none' });
  p.sh('git init -q --object-format=sha256 && git add -A && git commit -qm a');
  const side = await p.worktree('side');
  side.sh('git update-index --split-index; echo 2 > a.txt');
  expect(await side.commit('Two')).toMatchObject({ name: 'worktree-side' });
  expect(side.sh('git status --short && git show HEAD:a.txt')).toBe('2');
});

test("a file that was moved over the edge of a subfolder session's folder names its other half", async () => {
  const p = repository({ 'web/out': 'one\n', in: 'two\n', other: '1\n' }, { folder: 'web' });
  p.sh('mv web/out out; mv in web/in; echo 2 > other');
  const { outside } = await p.uncommitted();
  expect(outside.map(({ path, otherHalf }) => [path, otherHalf])).toEqual([
    ['../in', 'in'],
    ['../other', undefined],
    ['../out', 'out'],
  ]);
});
