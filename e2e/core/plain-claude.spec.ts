import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { openDesk } from '../harness/desk.ts';
import { becomeOrdinaryUser } from '../harness/toolchains.ts';
import { bash, expect, test, until, type World } from '../harness/world.ts';

const RC = { bash: '.bashrc', zsh: '.zshrc', fish: '.config/fish/config.fish' };
type Shell = keyof typeof RC;

/** Installs the integration into a startup file that has no last line end. */
async function install(world: World, shell: Shell, own = '') {
  const prompt = shell === 'fish' ? 'function fish_prompt; echo "status $status> "; end' : "PS1='status $?> '";
  const before = `${own}\n${shell === 'zsh' ? 'setopt prompt_subst; ' : ''}${prompt}`;
  const file = world.write(path.join(world.home, RC[shell]), before);
  fs.mkdirSync(`${world.home}/.local/share/fish/generated_completions`, { recursive: true });
  world.env.SHELL = String(spawnSync('which', [shell]).stdout).trim();
  delete world.env.CLAUDE_CODE_SHELL;
  expect(await world.cli('shell', 'install')).toMatchObject({ code: 0, stdout: expect.stringContaining(file) });
  return { file, before };
}

async function openTerminal(world: World, cwd = world.project) {
  const terminal = openDesk([world.env.SHELL, '-i'], cwd, world.env);
  await terminal.shows('status 0>');
  /** Types a line on an empty screen. */
  const type = async (line: string) => {
    // The word is shown first, or a new terminal's prompt would pass for the one after it.
    await terminal.submit('clear');
    await terminal.shows(/^status \d+>\s*$/);
    terminal.press(`${line}\r`);
  };
  return { ...terminal, type };
}

const sessions = async (world: World) => JSON.parse((await world.cli('session', 'ls', '--json')).stdout).sessions;

async function named(world: World, name: string) {
  const { id } = await until(name, async () => (await sessions(world)).find((one) => one.name === name));
  return world.handle(id);
}

for (const shell of Object.keys(RC) as Shell[]) {
  test(`in ${shell}, claude starts a gated session named for the folder, and one command undoes that`, async ({
    world,
  }) => {
    await world.configure({ permissions: { deny: ['Bash(touch *)'] } });
    const prompt = 'Say "it\'s" $HOME `x`';
    world.model.script(prompt, [bash('touch through'), 'All said.']);
    const { file, before } = await install(world, shell, "alias claude='claude --model sonnet'");
    const terminal = await openTerminal(world);

    // No daemon runs yet.
    await terminal.type(`claude 'Say "it'"'"'s" $HOME \`x\`'`);
    await terminal.shows('All said.');
    const session = await named(world, 'shop');
    expect(await session.events('tool')).toMatchObject([{ state: 'denied' }]);
    expect(world.model.prompts()).toEqual([prompt]);
    expect(world.model.lastRequest().model).toContain('sonnet');
    await session.status('idle');
    await terminal.submit('/exit');
    await terminal.shows(/claude --resume \S+\s+shop has ended.*aipager resume [0-9a-f]{12}\s+status 0>/);

    await terminal.type('claude mcp get nothing');
    await terminal.shows(/No MCP server[\s\S]*status 1>/);
    expect(terminal.text()).not.toContain('aipager');

    expect((await world.cli('shell', 'uninstall')).code).toBe(0);
    expect(fs.readFileSync(file, 'utf8')).toBe(before);
    await terminal.type('claude');
    await terminal.shows('❯');
    expect(await sessions(world)).toHaveLength(1);
  });
}

test('while it is installed a host waits, and runs the next session with all its checks', async ({ world }) => {
  await world.configure({ permissions: { deny: ['Read(README.md)'] } });
  await world.start();
  const hosts = () =>
    String(spawnSync('pgrep', ['-P', String(world.daemon().pid), '-f', 'host/main.js']).stdout).match(/\d+/g) ?? [];
  const isAlive = (pid: string) => /^[^Z]/.test(String(spawnSync('ps', ['-o', 'stat=', '-p', pid]).stdout).trim());
  await install(world, 'bash');
  const waiting = await until('a host', () => hosts()[0]);

  const terminal = await openTerminal(world);
  await terminal.type('claude');
  const session = await named(world, 'shop');
  await session.status('idle');
  expect(String(spawnSync('pgrep', ['-a', '-P', waiting]).stdout)).toContain(`${session.id}/settings.json`);
  await expect
    .poll(async () => (await session.status('idle')).sandbox.warnings)
    .toEqual([expect.stringContaining('hides README.md')]);
  await expect.poll(hosts).toHaveLength(2);
  await world.cli('shell', 'uninstall');
  await expect.poll(hosts).toEqual([waiting]);

  await world.cli('shell', 'install');
  const next = await until('the next host', () => hosts().find((pid) => pid !== waiting));
  await world.kill();
  await expect.poll(() => [waiting, next].map(isAlive)).toEqual([true, false]);
});

test('sessions that share a name are resumed by id or by folder, and a folder that is lost is named', async ({
  world,
}) => {
  becomeOrdinaryUser(world);
  await world.start();
  await install(world, 'bash');
  const other = world.makeProject('client/shop');
  const [here, there] = [await openTerminal(world), await openTerminal(world, other)];
  const live = async () => (await sessions(world)).filter(({ ended }) => !ended);
  async function startAndEnd(terminal: typeof here) {
    await terminal.type('claude');
    const { id } = await until('a session', async () => (await live())[0]);
    await world.handle(id).status('idle');
    await world.cli('session', 'kill', id);
    await terminal.shows(`aipager resume ${id}`);
    return id;
  }
  const [first, second] = [await startAndEnd(here), await startAndEnd(there)];
  expect((await world.cli('resume', 'shop')).code).toBe(0);
  expect(await live()).toMatchObject([{ id: first, name: 'shop' }]);
  expect((await world.cli('resume', second)).stdout).toContain('shop-2 has started');

  fs.chmodSync(other, 0o100);
  await there.type('claude');
  await there.shows(/aipager may not read[\s\S]*status 1>/);
  fs.chmodSync(other, 0o700);
  // The session that has just been resumed there may still be making placeholders.
  await world.handle(second).status('idle');
  await world.cli('session', 'kill', second);
  fs.rmSync(other, { recursive: true });
  await there.type('claude');
  await there.shows(/has been deleted or replaced[\s\S]*status 1>/);
  expect(await sessions(world)).toHaveLength(2);
});

test('the program behind it loads no package before it asks for the session', async ({ world }) => {
  const main = path.join(world.program, '../../shell/main.js');
  const list = `process.on('exit', () => console.log(Object.keys(require.cache).join('\\n')));
    process.argv = ['node', 'claude', '--version'];
    require(${JSON.stringify(main)});`;
  const loaded = String(spawnSync(world.node, ['-e', list], { env: world.env }).stdout)
    .trim()
    .split('\n');
  expect(loaded).toEqual([main]);
  expect(fs.statSync(main).size).toBeLessThan(30_000);
});

test('a second claude gets a number, and --continue and --resume never make a second writer', async ({ world }) => {
  world.model.script('First task', ['First done.']);
  world.model.script('One more', ['More done.']);
  await install(world, 'bash');
  await world.start();
  const [one, two] = await Promise.all([openTerminal(world), openTerminal(world)]);
  await one.type('claude -c');
  await one.shows(/no conversation to continue[\s\S]*status 1>/);
  await one.type('claude "First task"');
  await one.shows('First done.');
  const first = await named(world, 'shop');

  await two.type('claude /context');
  await (await named(world, 'shop-2')).event(({ command, state }) => command && state === 'delivered');
  await two.shows('❯');
  two.press('\x1a');
  await two.shows(/shop-2 runs on.*aipager session shop-2\s+status 0>/);
  await world.cli('session', 'kill', 'shop-2');

  await two.type('claude -r "First task" --permission-mode plan');
  await two.shows(/running as shop[\s\S]*command claude\s+status 1>/);
  await two.type('claude -c -p "Behind its back"');
  await two.shows(/second writer[\s\S]*status 1>/);
  await two.type('claude -pc "With no terminal" </dev/null >out 2>errors');
  await two.shows(/errors\s+status 1>/);
  expect([world.read('out'), world.read('errors')]).toEqual(['', expect.stringContaining('second writer')]);
  await two.type('claude --resume "First task" "One more"');
  await Promise.all([one.shows('More done.'), two.shows('More done.')]);
  await world.cli('session', 'kill', 'shop');
  await Promise.all([one.shows('shop has ended'), two.shows('shop has ended')]);

  await one.type('claude --resume first');
  await one.shows('Continue which conversation?');
  one.press('\r');
  await first.status('idle');
  await first.run('And again', ['Again done.']);
  await world.cli('session', 'kill', 'shop');
  await one.shows('shop has ended');
  await one.type('claude -p "In print mode"');
  await one.shows(/plain Claude Code[\s\S]*status 0>/);
  await one.type('claude --continue --model opus');
  await one.shows('Again done.');
  expect((await sessions(world)).filter(({ ended }) => !ended)).toMatchObject([{ id: first.id }]);

  const [{ pid }] = JSON.parse(String(spawnSync('claude', ['agents', '--json'], { env: world.env }).stdout));
  process.kill(pid, 'SIGKILL');
  await one.shows(/killed by signal 9\.\s+status 137>/);

  await world.cli('estop');
  await one.type('claude');
  await one.shows('the e-stop is engaged');
});

test('what cannot be hosted goes to the real program, with a line on the terminal and none in a pipe', async ({
  world,
}) => {
  world.model.script('Piped', ['Only this.']);
  await install(world, 'bash');
  const terminal = await openTerminal(world);
  await terminal.type('echo Piped | claude -p >out 2>errors');
  await terminal.shows(/errors\s+status 0>/);
  expect([world.read('out'), world.read('errors')]).toEqual(['Only this.\n', '']);

  fs.rmSync(`${world.bin}/claude`);
  fs.writeFileSync(`${world.bin}/claude`, '#!/bin/sh\necho "real: $*"; exit 5\n', { mode: 0o755 });
  for (const [line, reason] of [
    ['claude --add-dir ..', '--add-dir could get around the gate'],
    ['(cd; claude)', 'This folder is no project'],
    ['AIPAGER_SESSION=outer claude', 'inside a session'],
  ]) {
    await terminal.type(line);
    await terminal.shows(new RegExp(`plain Claude Code.*${reason}.*real: .*status 5>`, 's'));
  }

  await world.cli('outside', 'on');
  await terminal.type('claude -p Go');
  await terminal.shows(/no sandbox.*real: .*status 5>/s);
  await terminal.type('claude -p Go --bare');
  await terminal.shows(/without aipager's rules.*real: .*status 5>/s);

  // As after `npm uninstall -g aipager`.
  const shim = `${world.paths.configDir}/shell/bin/claude`;
  fs.writeFileSync(shim, fs.readFileSync(shim, 'utf8').replaceAll('dist/shell', 'gone'));
  await terminal.type('claude hello');
  await terminal.shows(/aipager or its Node is gone.*real: hello\s+status 5>/s);
  expect((await world.cli('doctor')).stdout).toMatch(/^! Shell .*aipager shell install bash/m);
  expect((await world.cli('status')).code).toBe(1);
});

test('a worktree is made by aipager, and a subfolder says which rules it lacks', async ({ world }) => {
  world.write('.claude/settings.json', '{"permissions": {"deny": ["Bash(rm *)"]}}');
  const subfolder = path.dirname(world.write('src/cart.js', ''));
  await install(world, 'zsh');
  await world.start();
  const [top, below] = await Promise.all([openTerminal(world), openTerminal(world, subfolder)]);
  await top.type('claude -w fix');
  await below.type('claude');
  await below.shows('do not hold in a subfolder');
  const [fix, src] = await Promise.all(['fix', 'src'].map(async (name) => (await named(world, name)).get()));
  expect([fix.project, src.cwd]).toEqual([world.project, subfolder]);
  expect(world.git('worktree', 'list')).toContain(`${fix.cwd} `);
  expect(fix.cwd).not.toBe(world.project);
});

test('setup offers it on a terminal, a script gets it only by --shell, and doctor tries it', async ({ world }) => {
  world.env.SHELL = '/bin/bash';
  const file = `${world.home}/.bashrc`;
  expect((await world.cli('setup', '--no-tunnel')).code).toBe(0);
  expect(fs.existsSync(file)).toBe(false);
  expect(await world.cli('setup', '--shell', { env: { SHELL: '/bin/tcsh' } })).toMatchObject({ code: 2 });
  expect((await world.cli('setup', '--no-tunnel', '--shell')).stdout).toContain(file);
  await world.cli('shell', 'uninstall');
  expect(fs.existsSync(file)).toBe(false);

  const desk = world.desk('setup', '--no-tunnel');
  for (const [question, keys] of [
    ['Keep using', 'y'],
    ['run unasked?', 'n'],
    ['start under aipager?', '\r'],
    ['as a service', 'n'],
  ]) {
    await desk.shows(question);
    desk.press(keys);
  }
  expect(await desk.exited).toBe(0);
  expect((await world.cli('doctor')).stdout).toMatch(/^✓ Shell .*starts a session in bash/m);
});
