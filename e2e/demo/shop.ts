import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

/** Makes the sample repository in `folder`: a checkout with one failing test. */
export function createShop(folder: string, env: NodeJS.ProcessEnv, branch = 'main'): string {
  fs.cpSync(path.join(import.meta.dirname, 'fixtures/shop'), folder, { recursive: true });
  const git = (...args: string[]) => execFileSync('git', args, { cwd: folder, env });
  git('init', '--quiet', `--initial-branch=${branch}`);
  git('config', 'user.name', 'Demo');
  git('config', 'user.email', 'demo@example.com');
  git('add', '--all');
  git('commit', '--quiet', '--message=Add the cart and shipping');
  return folder;
}
