import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { orNull } from '../../server/contract/errors.ts';
import { until } from './until.ts';

export const REPOSITORY = path.join(import.meta.dirname, '../..');
/** The only Claude Code that tests ever start: the pinned one, or the version that `npm run test:claude` installed. */
export const CLAUDE = process.env.CLAUDE_UNDER_TEST ?? path.join(REPOSITORY, 'node_modules/.bin/claude');

/** A loopback server that has nothing: it stands where a download or a registry would be. */
export async function startNowhere() {
  const server = http.createServer((_, response) => response.writeHead(404).end('{}'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return { port, url: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() };
}

/** Below the range from which the system hands out ports, so that no connection takes it before the daemon does. `fetch` refuses 10080. */
export async function freePort(): Promise<number> {
  const port = randomInt(10_100, 32_000);
  const server = http.createServer().listen(port, '127.0.0.1');
  const isFree = await once(server, 'listening').catch(() => null);
  server.close();
  return isFree ? port : freePort();
}

/** A scratch home with Claude Code set up in it, and an environment that has nothing of the caller's. */
export function makeMachine(modelUrl: string, nowhereUrl: string) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'aipager-e2e-')));
  const home = path.join(root, 'home');
  const bin = path.join(root, 'bin');
  for (const folder of [home, bin]) fs.mkdirSync(folder);
  fs.symlinkSync(CLAUDE, path.join(bin, 'claude'));
  const env: Record<string, string> = {
    PATH: [bin, path.dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin', '/usr/sbin', '/sbin'].join(':'),
    TERM: 'xterm-256color',
    HOME: home,
    // With no SHELL, Claude Code would run its commands in zsh wherever that is installed.
    CLAUDE_CODE_SHELL: '/bin/bash',
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_AUTH_TOKEN: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    npm_config_registry: nowhereUrl,
    npm_config_fetch_retries: '0',
  };

  /** Writes a file, with its folders. A relative path is taken from `base`. */
  function write(base: string, file: string, content: string | Uint8Array): string {
    const target = path.resolve(base, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, content);
    return target;
  }
  const git = (cwd: string, ...args: string[]) => String(execFileSync('git', args, { cwd, env, stdio: 'pipe' }));
  write(home, '.gitconfig', '[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n');
  const state = write(home, '.claude.json', JSON.stringify({ hasCompletedOnboarding: true, projects: {} }));

  function trust(folder: string): void {
    const known = JSON.parse(fs.readFileSync(state, 'utf8'));
    known.projects[folder] = { ...known.projects[folder], hasTrustDialogAccepted: true };
    fs.writeFileSync(state, JSON.stringify(known));
  }

  /** A folder in the scratch home: a git repository with one commit, which Claude Code trusts. */
  function makeProject(name: string, { trusted = true, repository = true } = {}): string {
    const folder = path.dirname(write(home, `${name}/README.md`, `# ${name}\n`));
    if (repository) for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Start']]) git(folder, ...args);
    if (trusted) trust(folder);
    return folder;
  }

  /** The processes that have this machine's home, such as one that Claude Code left behind. Only Linux lists them. */
  function processes(): number[] {
    const pids = (orNull(() => fs.readdirSync('/proc')) ?? []).filter((name) => /^\d+$/.test(name));
    const variables = (pid: string) => orNull(() => fs.readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0'));
    return pids.filter((pid) => variables(pid)?.includes(`HOME=${home}`)).map(Number);
  }

  /** One that still ran could write into a folder while that is being removed. */
  const endProcesses = () =>
    until(
      'its processes to end',
      () => processes().map((pid) => orNull(() => process.kill(pid, 'SIGKILL'))).length === 0,
    );

  return { root, home, bin, env, write, git, trust, makeProject, endProcesses };
}
