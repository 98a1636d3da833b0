import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { realPath } from '../../config/paths.ts';
import { readText } from '../../config/private-file.ts';
import type { Policy } from '../../policy/context.ts';
import { isHidden } from '../../policy/path-violations.ts';
import { repositoryRoot } from '../../policy-files/disk.ts';
import { stampOf } from '../../policy-files/json-files.ts';

/** What git prints, or nothing where git does not work. This runs outside the sandbox, so it starts no helper. */
async function git(cwd: string, args: string[], { PATH, HOME }: NodeJS.ProcessEnv): Promise<string> {
  const options = { cwd, env: { PATH, HOME }, maxBuffer: 256 * 1024 * 1024, timeout: 30_000 };
  return promisify(execFile)('git', ['-c', 'core.fsmonitor=false', ...args], options).then(
    ({ stdout }) => stdout,
    () => '',
  );
}

/** Where git keeps a repository, which a session in one of its subfolders must write to commit. */
export async function gitFolders(repository: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const folders = await git(repository, ['rev-parse', '--path-format=absolute', '--git-common-dir', '--git-dir'], env);
  return [...new Set(folders.split('\n').filter(Boolean))];
}

/** The top of a work tree, and the git folder that it shares with the repository's other worktrees. */
export type GitLayout = { top: string; common: string };

/** Where a file such as `.git` or `commondir` points. */
function target(file: string): string | undefined {
  const text = fs.statSync(file, { throwIfNoEntry: false })?.isFile() && readText(file);
  return text ? path.resolve(path.dirname(file), text.replace(/^gitdir: |[\r\n]+$/g, '')) : undefined;
}

const ownGitFolder = (top: string): string => target(`${top}/.git`) ?? `${top}/.git`;

/** Null outside a repository. It starts no program, since a command waits for it. */
export function gitLayout(folder: string): GitLayout | null {
  const top = repositoryRoot(folder);
  const own = ownGitFolder(top);
  const common = target(`${own}/commondir`) ?? own;
  return fs.existsSync(`${common}/HEAD`) ? { top, common: realPath(common) } : null;
}

/** As `git` above, for a command that waits for the answer. */
export const gitNow = (layout: GitLayout, args: string[]): string => gitNowOrNull(layout, args) ?? '';

function gitNowOrNull({ top }: GitLayout, args: string[]): string | null {
  // A partial clone would fetch a missing object, with the ssh command that its config names.
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, GIT_ALLOW_PROTOCOL: 'none' };
  const settings = ['-c', 'core.fsmonitor=false', '-c', 'core.hooksPath=/dev/null', '--literal-pathspecs'];
  const { status, stdout } = spawnSync('git', ['-C', top, ...settings, ...args], {
    cwd: '/',
    env,
    encoding: 'utf8',
    timeout: 2000,
  });
  return status === 0 ? stdout : null;
}

/** The last answer for each work tree, with the files and the state of the index that it is about. */
const lastTracked = new Map<string, { question: string; tracked: string[] }>();
const KEPT = 256;

/** Those of the files that are in git's index. Each sandboxed command waits for this, so git is asked only after a change. */
export function trackedAmong(layout: GitLayout, files: string[]): string[] {
  const { top } = layout;
  const index = fs.statSync(`${ownGitFolder(top)}/index`, { throwIfNoEntry: false });
  const stamp = index && stampOf(index);
  const question = [stamp, ...files].join('\0');
  const known = lastTracked.get(top);
  if (known?.question === question) return known.tracked;
  const listed = gitNowOrNull(layout, ['ls-files', '-z', '--', ...files]);
  const tracked = (listed ?? '')
    .split('\0')
    .filter(Boolean)
    .map((name) => path.join(top, name));
  if (lastTracked.size >= KEPT) lastTracked.clear();
  if (stamp && listed !== null) lastTracked.set(top, { question, tracked });
  return tracked;
}

/** A warning, if the sandbox hides files that git tracks: git then takes them for deleted or broken. */
export async function hiddenFromGit(policy: Policy, env: NodeJS.ProcessEnv): Promise<string[]> {
  const tracked = (await git(policy.workspace, ['ls-files', '-z'], env)).split('\0').filter(Boolean);
  const [first, ...others] = tracked.filter((name) => {
    const path = `${policy.workspace}/${name}`;
    return isHidden({ path, real: path, found: 'file' }, policy);
  });
  if (!first) return [];
  const files = others.length > 0 ? `${first} and ${others.length} more` : first;
  return [
    `The policy hides ${files}, which git tracks. In the sandbox, \`git add -A\` fails or records a deletion: narrow the rule, or add files by name.`,
  ];
}
