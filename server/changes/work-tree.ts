import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { orNull, Refusal } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import { PLACEHOLDER_TIME } from '../workspace/ignore-block.ts';
import { type Git, type GitOptions, line, nulFields } from './git.ts';

/** A session's folder, as `prefix` (empty, or ending in `/`) below the `root` from which ignore rules apply. */
export type WorkTree = { root: string; prefix: string };

/** One line of `git status`. Until `shortPath`, paths are relative to the root and in `latin1`. */
export type StatusLine = { code: string; path: string };

/** What is to go into an index and out of it, and the size and time of each file that is left out. */
export type IndexUpdate = { add: string[]; remove: string[]; unkept: Record<string, string> };

/** Of submodules it can tell their `commits`. To see their files, git would run in each, under that one's config. */
export async function readStatus(git: Git, { prefix }: WorkTree, submodules?: 'commits'): Promise<StatusLine[]> {
  const unseen = `--ignore-submodules=${submodules ? 'dirty' : 'all'}`;
  const flags = ['--porcelain', '-z', '-uall', '--ignored=matching', '--no-renames', unseen];
  const output = await git(['status', ...flags, '--', ...(prefix ? [prefix] : [])]);
  return nulFields(output, 'latin1').map((entry) => ({ code: entry.slice(0, 2), path: entry.slice(3) }));
}

/** Sorts the files that differ from an index by what they are on disk now. */
export async function planIndexUpdate(
  tree: WorkTree,
  changed: StatusLine[],
  onFile?: (entry: StatusLine, stat: fs.Stats) => void,
  isUnkept: (path: string) => boolean = () => false,
): Promise<IndexUpdate> {
  if (changed.length > LIMITS.snapshotFiles) throw tooLarge(`${LIMITS.snapshotFiles} files`);
  const pending: IndexUpdate = { add: [], remove: [], unkept: {} };
  const root = Buffer.from(`${tree.root}/`);
  let bytes = 0;
  for (const [index, { code, path }] of changed.entries()) {
    // The gate shares this thread, and a first snapshot looks at every file.
    if (index % 500 === 499) await setImmediate();
    const file = Buffer.concat([root, Buffer.from(path, 'latin1')]);
    const stat = code.includes('D') ? null : orNull(() => fs.lstatSync(file));
    if (code === '??' && stat && isPlaceholder(stat)) continue;
    if (stat?.isSymbolicLink() || (stat?.isFile() && canKeep(file, stat) && !isUnkept(path))) {
      if (stat.isFile()) onFile?.({ code, path }, stat);
      pending.add.push(path);
      bytes += stat.size;
      continue;
    }
    if (stat?.isFile()) pending.unkept[shortPath(tree, path)] = `${stat.size}:${stat.mtimeMs}`;
    if (code !== '??') pending.remove.push(path);
  }
  if (bytes > LIMITS.snapshotBytes) throw tooLarge(`${LIMITS.snapshotBytes / 2 ** 30} GB`);
  return pending;
}

/** While a sandboxed command runs, bubblewrap mounts over files that aipager made for the purpose, or empty read-only ones of its own. */
export function isPlaceholder(stat: fs.Stats): boolean {
  return stat.mtimeMs === PLACEHOLDER_TIME.getTime() || (stat.isFile() && stat.size === 0 && (stat.mode & 0o222) === 0);
}

function canKeep(file: Buffer, stat: fs.Stats): boolean {
  return stat.size <= LIMITS.snapshotFileBytes && orNull(() => fs.accessSync(file, fs.constants.R_OK)) !== null;
}

function tooLarge(limit: string): Refusal {
  const fix = 'List what is not source in a .gitignore, or start the session in a smaller folder.';
  return new Refusal('too_large', `Changes are not tracked here: the folder holds more than ${limit}. ${fix}`);
}

export async function updateIndex(git: Git, pending: Omit<IndexUpdate, 'unkept'>, options?: GitOptions): Promise<void> {
  const update = (flags: string[], paths: string[]): Promise<Buffer> =>
    git(['update-index', ...flags, '-z', '--stdin'], { ...options, input: joinPaths(paths) });
  if (pending.remove.length) await update(['--force-remove'], pending.remove);
  if (pending.add.length) await update(['--add', '--remove', '--replace'], pending.add);
}

export function joinPaths(paths: string[]): Buffer {
  return Buffer.from(paths.map((path) => `${path}\0`).join(''), 'latin1');
}

/** The path as people see it: relative to the session's folder. */
export function shortPath({ prefix }: WorkTree, path: string): string {
  return Buffer.from(path, 'latin1').toString().slice(prefix.length);
}

export function gitPath({ prefix }: WorkTree, path: string): string {
  return Buffer.from(prefix + path).toString('latin1');
}

/** The part of a tree or commit that is the session's folder; the empty tree where it has none. */
export async function subtree(git: Git, { prefix }: WorkTree, whole: string | null): Promise<string> {
  const found = whole && line(await git(['rev-parse', '-q', '--verify', `${whole}:${prefix}`], { accept: [1] }));
  return found || line(await git(['mktree']));
}
