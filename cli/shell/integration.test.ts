import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findPaths } from '../../server/config/paths.ts';
import { rulesAbove, sessionNameOf } from './folder.ts';
import { openIntegration } from './integration.ts';
import { probeShell } from './probe.ts';
import { SHELLS } from './shells.ts';

const RC = { bash: '.bashrc', zsh: '.zshrc', fish: '.config/fish/config.fish' };

/** A home with an awkward name, in which `claude` is a script that prints what it got. */
function openHome(files: Record<string, string> = {}, platform: NodeJS.Platform = 'linux') {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "it's $a home-")));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  const claude = `#!/bin/sh\nprintf '[%s]' "$OWN" "$@"\ncase $PATH in *aipager/shell*) echo shim on PATH; esac\nexit 3\n`;
  // Without this folder, fish starts a job that fills it.
  const completions = { '.local/share/fish/generated_completions/none': '' };
  for (const [name, content] of Object.entries({ 'bin/claude': claude, ...completions, ...files })) {
    fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
    fs.writeFileSync(path.join(home, name), content, { mode: 0o755 });
  }
  const tools = SHELLS.map((shell) => path.dirname(String(spawnSync('which', [shell]).stdout)));
  const env = { HOME: home, PATH: [`${home}/bin`, ...tools, '/usr/bin', '/bin'].join(':') };
  const integration = (more = {}) => openIntegration(findPaths({ ...env, ...more }), { ...env, ...more }, platform);
  const run = (shell: string, line: string, more = {}) =>
    spawnSync(shell, ['-i', '-c', line], { env: { ...env, ...more }, encoding: 'utf8', detached: true });
  return { home, env, integration, run, read: (name: string) => fs.readFileSync(path.join(home, name), 'utf8') };
}

describe.each(SHELLS)('in %s', (shell) => {
  const defining = (body: string) =>
    shell === 'fish' ? `function claude\n${body} $argv\nend\n` : `claude() { ${body} "$@"; }\n`;

  test('with no terminal the real program gets the arguments as they are, and gives the exit code', async () => {
    const { integration, run, env } = openHome();
    integration().install(shell);
    expect(await probeShell(shell, env)).toBeNull();
    expect(run(shell, `claude -p "it's" '' '$x *'`)).toMatchObject({ stdout: "[][-p][it's][][$x *]", status: 3 });
  });

  test.each([
    ['an alias', `alias claude='claude --model opus'\n`, '[][--model][opus][x]'],
    ['a function', defining('env OWN=1 claude --verbose'), '[1][--verbose][x]'],
    ['a function with `command`', defining('command claude --ide'), '[][--ide][x]'],
  ])("%s of the user's own keeps its effect, also when the file is read again", async (_, own, printed) => {
    const { integration, run, env } = openHome({ [RC[shell]]: own });
    integration().install(shell);
    expect(await probeShell(shell, env)).toBeNull();
    expect(run(shell, `source ~/${RC[shell]}; claude x`).stdout).toBe(printed);
  });

  test('an alias that gets around aipager is reported', async () => {
    const problemWith = (alias: string) => {
      const { integration, env } = openHome({ [RC[shell]]: `alias claude='${alias}'\n` });
      integration().install(shell);
      return probeShell(shell, env);
    };
    expect(await problemWith('~/bin/claude')).toContain('does not reach aipager');
    expect(await problemWith('claude --dangerously-skip-permissions')).toContain('--dangerously-skip-permissions');
  });

  test('a file with Windows line ends works', async () => {
    const { integration, env } = openHome({ [RC[shell]]: '# Mine\r\n' });
    integration().install(shell);
    expect(await probeShell(shell, env)).toBeNull();
  });

  test('a shell inside a session gets no function, and one whose scripts are gone runs the real program', () => {
    const { integration, run } = openHome();
    integration().install(shell);
    expect(run(shell, 'type claude', { AIPAGER_SESSION: 'a' }).stdout).not.toContain('function');
    expect(run(shell, 'rm -r ~/.config/aipager; claude x').stdout).toBe('[][x]');
    expect(run(shell, 'claude x')).toMatchObject({ stdout: '[][x]', stderr: expect.not.stringContaining('aipager') });
  });
});

test('ZDOTDIR from .zshenv and XDG_CONFIG_HOME are followed, and the undo finds the files without them', async () => {
  const { home, env, integration, read } = openHome({ '.zshenv': 'ZDOTDIR=~/z\n', 'z/.zshrc': 'true' });
  const moved = { XDG_CONFIG_HOME: `${home}/x`, AIPAGER_HOME: `${home}/own` };
  expect(integration(moved).install('zsh')).toEqual([`${home}/z/.zshrc`]);
  expect(integration(moved).install('fish')).toEqual([`${home}/x/fish/config.fish`]);
  for (const shell of ['zsh', 'fish'] as const) expect(await probeShell(shell, { ...env, ...moved })).toBeNull();
  fs.rmSync(`${home}/.zshenv`);
  expect(integration({ AIPAGER_HOME: moved.AIPAGER_HOME }).uninstall().files).toHaveLength(2);
  expect([read('z/.zshrc'), fs.existsSync(`${home}/x/fish/config.fish`)]).toEqual(['true', false]);
});

test.each([
  ['darwin', {}, ['.bashrc', '.bash_profile']],
  ['darwin', { '.profile': '# . ~/.bashrc\n' }, ['.bashrc', '.profile']],
  ['darwin', { '.bash_profile': '. ~/.bashrc\n', '.profile': '' }, ['.bashrc']],
  ['linux', {}, ['.bashrc']],
] as const)("on %s with %j, bash's line goes into %j", (platform, files, expected) => {
  const { integration, env } = openHome(files, platform);
  expect(
    integration()
      .install('bash')
      .map((file) => path.basename(file)),
  ).toEqual(expected);
  const login = (shell: string) =>
    spawnSync(shell, ['-l', '-i', '-c', 'type claude'], { env, encoding: 'utf8', detached: true });
  if (platform === 'darwin') expect(login('bash').stdout).toContain('function');
  expect(login('sh').stderr).not.toMatch(/aipager|syntax/i);
});

test('a file that cannot be written is named, with the line to add', () => {
  const { integration } = openHome({ '.zshrc/in-the-way': '' });
  expect(() => integration().install('zsh')).toThrow(/\.zshrc cannot be written.*\nif \[ -r .* # aipager shell$/s);
});

test("a session's name is one that the daemon takes and that is no flag", () => {
  const names = ['/a/my shop', '/a/--x\ny', `/a/${'x'.repeat(63)}🙂`, '/a/-'].map((one) =>
    sessionNameOf(undefined, one),
  );
  expect(names).toEqual(['my shop', 'x y', 'x'.repeat(63), 'session']);
});

test("a project's deny rules are found from a subfolder, and the user's own settings are not taken for them", () => {
  const denying = '{"permissions": {"deny": ["Read(.env)"]}}';
  const { home } = openHome({
    '.claude/settings.json': denying,
    'shop/.claude/settings.local.json': denying,
    'blog/.claude/settings.json': '{"permissions": {"deny": []}}',
  });
  const found = ['shop/src/cart', 'shop', 'blog/src'].map((folder) => rulesAbove(`${home}/${folder}`, home));
  expect(found).toEqual([`${home}/shop`, undefined, undefined]);
});

test('rules that a subfolder or a worktree does get are not said to be lacking', () => {
  const denying = '{"permissions": {"deny": ["Read(.env)"]}}';
  const { home } = openHome({
    'shop/.git/HEAD': '',
    'shop/.claude/settings.local.json': denying,
    'blog/.git/HEAD': '',
    'blog/.claude/settings.json': denying,
  });
  const found = ['shop/src', 'blog/.claude/worktrees/fix', 'blog/src'].map((folder) =>
    rulesAbove(`${home}/${folder}`, home),
  );
  expect(found).toEqual([undefined, undefined, `${home}/blog`]);
});
