import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createInterface } from 'node:readline';
import { bash, expect, test } from '../harness/world.ts';

test('policy init, check and lint work with no daemon', async ({ world }) => {
  expect(await world.cli('policy', 'check', 'git push')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^ask: It would run outside the sandbox/),
  });
  expect((await world.cli('policy', 'init')).stdout).toMatch(/Added 17 rules.*readable_files/s);
  expect((await world.cli('policy', 'check', 'git -C . push')).stdout).toMatch(
    /^deny: .*Bash\(git push \*\) in .*\.claude\/settings\.json/s,
  );
  expect((await world.cli('policy', 'check', '--tool', 'Read', '.env.example')).stdout).toMatch(/^allow/);
  expect((await world.cli('policy', 'check', '--role', 'viewer', 'ls')).stdout).toMatch(/^deny: The viewer role/);
  expect(await world.cli('policy', 'check', '--role', 'boss', 'ls')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('owner, admin'),
  });
  expect(await world.cli('policy', 'lint')).toMatchObject({ code: 0, stdout: 'No problems found.\n' });

  const file = world.write(
    '.claude/settings.local.json',
    JSON.stringify({ permissions: { allow: ['Bash(git push origin)', 'Bash(ls'] } }),
  );
  const { code, stdout } = await world.cli('policy', 'lint', '--json');
  expect(code).toBe(1);
  expect(JSON.parse(stdout).findings).toMatchObject([
    { kind: 'shadowed', source: file },
    { kind: 'malformed', source: file },
  ]);
});

test('policy check gives no plain allow for a mistyped tool, a missing folder or a broken file', async ({ world }) => {
  await world.configure({ preset: 'yolo', autonomy: { forbidden_paths: ['*.pem'] } });
  const check = (...args) => world.cli('policy', 'check', ...args);
  for (const [args, text] of [
    [['--tool', 'bash'], 'Did you mean Bash?'],
    [['--tool', 'Bassh'], 'Did you mean Bash?'],
    [['--cwd', 'nowhere'], 'There is no folder'],
  ]) {
    expect(await check(...args, 'make')).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(text) });
    const { code, stdout } = await check(...args, '--json', 'make');
    expect([code, JSON.parse(stdout)]).toMatchObject([
      0,
      { verdict: 'allow', warnings: [expect.stringContaining(text)] },
    ]);
  }
  expect((await check('--tool', 'Frobnicate')).stdout).toMatch(/Warning +No known tool is named Frobnicate/);
  expect((await check('--tool', 'mcp__shop__list')).stdout).not.toContain('Warning');
  expect((await world.cli('policy', 'lint')).stdout).toContain('Did you mean the deny rule Read(*.pem)?');
  world.write('.claude/settings.local.json', '{"permissions": ');
  expect((await check('--tool', 'Read', 'db.txt')).stdout).toMatch(
    /Warning +\S+settings\.local\.json cannot be read.*may deny this/,
  );
});

test('policy check --json answers each line as it arrives, against the files of that moment', async ({ world }) => {
  const child = spawn(process.execPath, [world.program, 'policy', 'check', '--json'], {
    env: world.env,
    cwd: world.home,
  });
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const line = JSON.stringify({ tool_name: 'Bash', tool_input: { command: 'make' }, cwd: world.project });
  async function ask(text = line) {
    child.stdin.write(`${text}\r\n`);
    return JSON.parse((await answers.next()).value);
  }
  try {
    expect(await ask(`\ufeff${line}`)).toMatchObject({
      verdict: 'ask',
      layer: 'default',
      risk: 'medium',
      rules: 'none',
    });
    await world.configure({ preset: 'yolo' });
    expect(await ask(`\n${line}`)).toMatchObject({ verdict: 'allow', layer: 'full' });
    world.write('.claude/settings.json', JSON.stringify({ permissions: { ask: ['Bash(make)'] } }));
    expect(await ask()).toMatchObject({ verdict: 'ask', rules: 'ask' });
    for (const bad of ['not json', '{}']) expect(await ask(bad)).toMatchObject({ verdict: 'deny', layer: 'error' });
    await world.cli('estop');
    expect(await ask()).toMatchObject({ verdict: 'deny', layer: 'estop' });
  } finally {
    child.stdin.end();
  }
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('setup offers auto-allow, the starter rules and the exception for .env, and each takes effect', async ({
  world,
}) => {
  const desk = world.desk('setup', '--no-tunnel', '--starter-rules');
  for (const question of ['Keep using', 'run unasked?', 'Let programs load .env?']) {
    await desk.shows(question);
    desk.press('y');
  }
  await desk.shows('as a service');
  desk.press('n');
  expect(await desk.exited).toBe(0);
  await world.cli('stop');

  world.write('.env', 'COLOUR=blue\n');
  world.write('start.sh', '. ./.env; echo "$COLOUR"\n');
  const session = await world.session();
  expect(await session.run('Start it', [bash('sh start.sh'), bash('cat .env')])).toMatchObject([
    { text: 'blue' },
    { isError: true },
  ]);
});

test("in a worktree and in a subfolder, policy check and a new session both keep the project's deny rules", async ({
  world,
}) => {
  world.write('.claude/settings.local.json', JSON.stringify({ permissions: { deny: ['Bash(git log *)'] } }));
  world.write('src/a', '');
  world.git('worktree', 'add', '.claude/worktrees/fix');
  for (const cwd of [`${world.project}/.claude/worktrees/fix`, `${world.project}/src`]) {
    expect((await world.cli('policy', 'check', 'git -C . log -1', { cwd })).stdout).toMatch(/^deny: /);
    const session = await world.session({ cwd });
    await session.run(`Log in ${cwd}`, [bash('git -C . log -1')]);
    expect(await session.events('tool')).toMatchObject([{ decision: { verdict: 'deny', layer: 'deny_rule' } }]);
  }
});

test("a linked key, and a forbidden path in the user's own worktree, are closed to calls and to scripts", async ({
  world,
}) => {
  world.write('keys/k', 'PRIVATE');
  world.git('add', '-A');
  world.git('commit', '-m', 'Keys');
  world.git('worktree', 'add', '.worktrees/feat');
  fs.mkdirSync(`${world.home}/.ssh`, { recursive: true });
  fs.symlinkSync(world.write('dotfiles/id', 'PRIVATE'), `${world.home}/.ssh/id_ed25519`);
  const files = ['.worktrees/feat/keys/k', 'dotfiles/id'];
  world.write('show.sh', `cat ${files.join(' ')}; echo finished`);
  await world.configure({ autonomy: { level: 'full', forbidden_paths: ['keys'] } });
  for (const file of files)
    expect((await world.cli('policy', 'check', '--tool', 'Read', file)).stdout).toMatch(/^deny: /);
  const [shown] = await (await world.session()).run('Show them', [bash('sh show.sh')]);
  expect(shown.text).toContain('finished');
  expect(shown.text).not.toContain('PRIVATE');
});
