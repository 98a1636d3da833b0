import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { REPOSITORY } from '../harness/machine.ts';
import type { World } from '../harness/world.ts';

const UNTRACKED = ['.git', 'node_modules', 'dist', 'test-results'].map((name) => path.join(REPOSITORY, name));

/** The checkout as it stands, committed to a repository of its own, with nothing installed or built. */
export function freshClone(world: World): string {
  const clone = path.join(world.root, 'aipager');
  fs.cpSync(REPOSITORY, clone, { recursive: true, filter: (file) => !UNTRACKED.includes(file) });
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Release']]) world.git('-C', clone, ...args);
  return clone;
}

/** What npm needs of the caller's environment to reach their registry and cache from a scratch home. */
export function registryAccess(): Record<string, string> {
  const setting = (name: string) => String(execFileSync('npm', ['config', 'get', name], { cwd: os.tmpdir() })).trim();
  const network = Object.entries(process.env).filter(([name]) => /^(\w+_proxy|NODE_EXTRA_CA_CERTS)$/i.test(name));
  const settings = ['registry', 'userconfig', 'cache'].map((name) => [`npm_config_${name}`, setting(name)]);
  return { ...Object.fromEntries([...network, ...settings]), npm_config_fetch_retries: '2' };
}

export async function run(cwd: string, env: NodeJS.ProcessEnv, program: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout.trim();
}
