import fs from 'node:fs';
import { REPOSITORY } from '../harness/machine.ts';
import { atDesk, becomeOrdinaryUser } from '../harness/toolchains.ts';
import { bash, expect, test, until, type World } from '../harness/world.ts';

const server = bash('touch up; sleep 300', { run_in_background: true });
const failures = (results: { isError: boolean }[]) => results.filter(({ isError }) => isError);

/** A clone whose remote has a branch `feature`, and a branch `editor` with files that the sandbox protects. */
async function prepare(world: World) {
  becomeOrdinaryUser(world);
  await atDesk(
    world,
    `echo up > .gitignore && git add -A && git commit -m Ignore
    git init --bare ../remote.git && git remote add origin ../remote.git && git push -u origin main
    git switch -c feature && echo 1 > feature.txt && git add -A && git commit -m Feature
    git switch -c editor main && mkdir -p .vscode .claude/commands && echo 1 > work.txt
    echo {} | tee .vscode/settings.json .mcp.json .claude/launch.json .claude/commands/go.md
    git add -A && git commit -m Editor
    git push origin feature editor && git switch main && git branch -D feature editor`,
  );
  await world.configure({ preset: 'unattended' });
  return world.session();
}

test("a branch from the remote's is checked out whole, and gets its upstream", async ({ world }) => {
  const session = await prepare(world);
  const results = await session.run('Branch', [
    server,
    bash('git checkout -b fix origin/main && git checkout feature'),
    bash('git switch -c tracked --track origin/feature'),
    bash('git switch -c loose --no-track origin/feature && git switch -c local'),
    bash('git status --short'),
  ]);
  expect(failures(results)).toEqual([]);
  expect(world.git('status', '--short', '--branch')).toBe('## local\n');
  expect(world.git('branch', '--format=%(refname:short) %(upstream:short)').split('\n')).toEqual([
    ...['feature origin/feature', 'fix origin/main', 'local ', 'loose ', 'main origin/main'],
    ...['tracked origin/feature', ''],
  ]);
});

test('git that would stop half way at a protected file does not start, and works outside', async ({ world }) => {
  const session = await prepare(world);
  const [, ...refused] = await session.run('Merge', [
    server,
    bash('git merge origin/editor'),
    bash('git checkout editor'),
    bash('git pull origin editor'),
    bash("sh -c 'git cherry-pick origin/editor'"),
  ]);
  for (const { text } of refused) expect(text).toMatch(/would change \.\S+, which.*dangerouslyDisableSandbox/);
  expect(world.git('status', '--short', '--branch')).toBe('## main...origin/main\n');

  await until('the server', () => world.exists('up'));
  await atDesk(world, 'git merge origin/editor');
  expect(['.vscode/settings.json', '.mcp.json', '.claude/launch.json'].map(world.read)).toEqual(Array(3).fill('{}\n'));
  expect(world.git('status', '--short')).toBe('');

  world.write('.vscode/settings.json', '{"mine": 1}\n');
  world.write('work.txt', '2\n');
  const [stash, partial] = await session.run('Stash', [
    bash('git stash'),
    bash('git stash -- work.txt && git stash pop'),
  ]);
  expect([stash.isError, partial.isError, world.git('stash', 'list')]).toEqual([true, false, '']);
  expect(world.read('work.txt')).toBe('2\n');
});

test("a change of the repository's settings takes one card, and none in a scratch repository", async ({ world }) => {
  const session = await prepare(world);
  world.git('config', 'core.hooksPath', '.githooks');
  world.write('package.json', JSON.stringify({ scripts: { prepare: 'git config core.hooksPath .githooks' } }));
  const scratch = 'cd "$(mktemp -d)" && git init -q && git config user.name Test && git remote add origin /nowhere';
  const working = ['npm run prepare', `(${scratch})`, 'git branch draft && git branch -m draft final'];
  expect(
    failures(
      await session.run(
        'Install',
        working.map((command) => bash(command)),
      ),
    ),
  ).toEqual([]);
  const [told] = await session.run('Rename', [bash('git branch -m trunk')]);
  expect(told.text).toContain('dangerouslyDisableSandbox');
  expect(world.git('branch')).toBe('  final\n* main\n');

  await world.api().call('PATCH', `/api/sessions/${session.id}`, { autoAllow: false });
  const commands = ['git remote add backup ../remote.git', 'git branch -m trunk', 'git worktree add trees/a'];
  world.model.script(
    'Set up',
    commands.map((command) => bash(command)),
  );
  const message = await session.send('Set up');
  for (const command of commands) await session.allow(await session.request(({ input }) => input.command === command));
  await session.turnOf(message);
  expect(failures(world.model.results('Set up'))).toEqual([]);
  expect([world.git('remote'), world.git('config', 'branch.trunk.remote')]).toEqual(['backup\norigin\n', 'origin\n']);
  expect(world.exists('trees/a/README.md')).toBe(true);
});

test('beside a server, tools that read the whole folder work, and so do tsx and a new editor file', async ({
  world,
}) => {
  fs.symlinkSync(`${REPOSITORY}/node_modules/.bin/tsx`, `${world.bin}/tsx`);
  const session = await prepare(world);
  world.write('price.ts', 'export const price: number = 1;\n');
  world.write(
    'show.ts',
    "import fs from 'node:fs';\nimport { price } from './price.ts';\nfs.writeFileSync(process.argv[2], String(price));\n",
  );
  const watched = ['first', 'second', 'third'];
  const results = await session.run('Work', [
    bash('grep -rn price .'),
    bash('tsx show.ts once'),
    ...watched.map((name) => bash(`tsx watch show.ts ${name}`, { run_in_background: true })),
    bash('cp -r . "$(mktemp -d)"'),
    bash('for file in .claude/settings.json .mcp.json; do python3 -m json.tool $file || exit 1; done'),
  ]);
  expect(failures(results)).toEqual([]);
  await until('the first run', () => watched.every(world.exists));
  // A watcher may not know the file yet, so it is saved again. Each save starts the run anew, so the pauses grow.
  await expect(() => {
    world.write('price.ts', 'export const price = 2;\n');
    expect(watched.map(world.read)).toEqual(['2', '2', '2']);
  }).toPass({ intervals: [2000, 5000, 10_000, 20_000], timeout: 60_000 });

  const file_path = `${world.project}/.vscode/settings.json`;
  world.model.script('Editor', [{ tool: 'Write', input: { file_path, content: '{}\n' } }, bash('git status -suall')]);
  const message = await session.send('Editor');
  await session.allow(await session.request());
  await session.turnOf(message);
  expect(world.model.results('Editor')[1].text).toContain('?? .vscode/settings.json');
});
