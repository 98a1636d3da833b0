import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { isWithin, realPath } from '../../config/paths.ts';
import { orNull } from '../../contract/errors.ts';
import type { Forbidden } from '../forbidden.ts';
import { type Git, type GitOptions, gitIn, line, makeGitDir, NO_USER_CONFIG, nulFields, type Setting } from '../git.ts';
import {
  joinPaths,
  planIndexUpdate,
  readStatus,
  type StatusLine,
  shortPath,
  subtree,
  updateIndex,
  type WorkTree,
} from '../work-tree.ts';
import { openPermissions, type Permissions } from './permissions.ts';

/** A folder at one moment. */
export const Snapshot = z.object({
  tree: z.string(),
  /** Size and time of the files whose content is not in the tree. */
  unkept: z.record(z.string(), z.string()),
  /** Files, and folders ending in `/`, that were there but ignored or forbidden. */
  ignored: z.array(z.string()),
  /** It stands for a turn's end but was taken some time after, so it may hold other people's later edits. */
  isLate: z.boolean().optional(),
});
export type Snapshot = z.infer<typeof Snapshot>;

export type StartOptions = {
  /** Ignore rules beside the `.gitignore` files. */
  excludes: string;
  /** What the user's repository tracks, which counts even where a rule ignores it. */
  tracked: string[];
  /** Folders that are never copied. */
  skip: string[];
};

/**
 * A git folder of our own that looks at the user's files. It shares nothing with their repository, so it runs none of
 * its programs, and the agent can neither rewrite a snapshot nor lose one with `.git`. Calls must not overlap.
 */
export type SnapshotStore = {
  git: Git;
  /** The first snapshot of a session. The ignore rules given here stay until the next one. */
  start(start: StartOptions): Promise<Snapshot>;
  take(): Promise<Snapshot>;
  /** A tree with these files set or, where `after` is null, removed. */
  treeWith(tree: string, files: { path: string; after: { mode: string; id: string } | null }[]): Promise<string>;
  /** The files that a snapshot would hold now. It only reads, and so may overlap other calls. */
  listFiles(): Promise<string[]>;
  /** The text files of the last snapshot that hold this text now, in any letter case. It only reads too. */
  filesWith(text: string): Promise<string[]>;
  permissions: Permissions;
  /** Sets what no snapshot takes from now on. */
  forbid(forbidden: Forbidden): void;
  /** Takes what is forbidden out of the index and out of the commit that it is compared with. */
  dropForbidden(): Promise<void>;
};

/** Outranks the folder's `.gitattributes`: bytes are kept as they are, and no file can be declared binary. */
const ATTRIBUTES = '* -text -ident !eol !filter !working-tree-encoding !diff !merge\n';

const NOT_SOURCE = ['node_modules/', '.venv/', '__pycache__/', '.DS_Store', '**/.claude/worktrees/'];

const SETTINGS: Setting[] = [
  ['core.compression', '1'],
  ['core.excludesFile', '/dev/null'],
  ['core.protectNTFS', 'false'],
  ['core.logAllRefUpdates', 'false'],
  ['user.name', 'aipager'],
  ['user.email', 'aipager@localhost'],
];

/** In the C locale git folds the case of ASCII letters only. */
const FOLDING_LOCALE = { LC_ALL: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8' };

export function openSnapshotStore(dir: string, tree: WorkTree): SnapshotStore {
  const env = { ...NO_USER_CONFIG, GIT_DIR: dir, GIT_WORK_TREE: tree.root, GIT_OPTIONAL_LOCKS: '0' };
  const git = gitIn(tree.root, { env, settings: SETTINGS });
  const permissions = openPermissions(path.join(dir, 'permissions.json'));
  /** The tree that the index holds, while that is known. */
  let written: string | null = null;
  let forbidden: Forbidden | undefined;
  const coverOf = (file: string): string | undefined =>
    forbidden?.roots.length ? forbidden.coverOf(shortPath(tree, file)) : undefined;

  const isWhollyForbidden = (folder: string): boolean => coverOf(`${folder}any`)?.endsWith('/') ?? false;

  /** git takes a repository inside the folder for one entry, unless the index already has a path below it. */
  async function readThroughNested(): Promise<StatusLine[]> {
    const status = await readStatus(git, tree);
    const nested = status.filter(
      (entry) => entry.code === '??' && entry.path.endsWith('/') && !isWhollyForbidden(entry.path),
    );
    if (!nested.length) return status;
    const blob = line(await git(['hash-object', '-w', '--stdin']));
    const seeds = nested.map((entry) => `100644 ${blob}\t${entry.path}.aipager-seed`);
    written = null;
    const refused = await git(['update-index', '--verbose', '-z', '--index-info'], { input: joinPaths(seeds) });
    return refused.length ? readThroughNested() : status;
  }

  async function capture(tracked: string[]): Promise<Snapshot> {
    // Calls never overlap, so a lock here was left by a git that was killed.
    fs.rmSync(path.join(dir, 'index.lock'), { force: true });
    // The status passes over a file whose content is the same, as after a chmod.
    const [status, touched] = await Promise.all([readThroughNested(), git(['diff-files', '--name-only', '-z'])]);
    const listed = new Set(status.filter(({ code }) => code[1] !== ' ').map((entry) => entry.path));
    const seen: Parameters<Permissions['note']>[0] = [];
    const ignored = status.filter(({ code }) => code === '!!').map((entry) => entry.path);
    const isIgnored = coveredBy(ignored);
    const changed = [
      ...status.filter(({ code }) => code !== '!!' && code[1] !== ' ').map(onDisk),
      ...tracked.filter(isIgnored).map((file) => ({ code: '??', path: file })),
      ...nulFields(touched, 'latin1').flatMap((file) => (listed.has(file) ? [] : { code: '  ', path: file })),
    ];
    // An ignore rule would not do, since the folder's own `.gitignore` outranks it.
    const leftOut = new Set(changed.flatMap((entry) => coverOf(entry.path) ?? []));
    const pending = await planIndexUpdate(
      tree,
      changed.flatMap((entry) => (!coverOf(entry.path) ? entry : entry.code === '??' ? [] : { ...entry, code: ' D' })),
      ({ code, path: file }, stat) => seen.push({ name: shortPath(tree, file), stat, isRewritten: code === ' M' }),
    );
    permissions.note([...seen, ...foldersOf(tree, seen)]);
    if (written === null || pending.add.length || pending.remove.length) {
      written = null;
      await updateIndex(git, pending);
      const whole = line(await git(['write-tree']));
      written = tree.prefix ? await subtree(git, tree, whole) : whole;
    }
    const unseen = [...ignored.map((file) => shortPath(tree, file)), ...leftOut];
    return { tree: written, unkept: pending.unkept, ignored: unseen };
  }

  /** With no commit to compare with, every later `git status` would list each file as staged. */
  async function commitIndex(): Promise<void> {
    const commit = await git(['commit-tree', '-m', 'start', line(await git(['write-tree']))]);
    await git(['update-ref', 'HEAD', line(commit)]);
  }

  async function namesFrom(args: string[], options?: GitOptions): Promise<string[]> {
    const output = await git([...args, '--', ...(tree.prefix ? [tree.prefix] : [])], options);
    return nulFields(output, 'latin1').map((file) => shortPath(tree, file));
  }

  return {
    git,
    permissions,
    listFiles: () => namesFrom(['ls-files', '-z', '-c', '-o', '--exclude-standard']),
    filesWith: (text) =>
      namesFrom(['grep', '-z', '-l', '-I', '-i', '-F', '-e', text], { accept: [1], env: FOLDING_LOCALE }),
    take: () => capture([]),
    forbid(now) {
      forbidden = now;
    },
    async dropForbidden() {
      fs.rmSync(path.join(dir, 'index.lock'), { force: true });
      written = null;
      await updateIndex(git, { add: [], remove: nulFields(await git(['ls-files', '-z']), 'latin1').filter(coverOf) });
      await commitIndex();
    },
    async treeWith(base, files) {
      const draft = { env: { GIT_INDEX_FILE: path.join(dir, 'draft') } };
      const entries = files.map(
        ({ path: file, after }) => `${after?.mode ?? 0} ${after?.id ?? '0'.repeat(40)}\t${file}\0`,
      );
      fs.rmSync(path.join(dir, 'draft.lock'), { force: true });
      await git(['read-tree', base], draft);
      await git(['update-index', '--replace', '-z', '--index-info'], { ...draft, input: entries.join('') });
      return line(await git(['write-tree'], draft));
    },
    async start({ excludes, tracked, skip }) {
      makeGitDir(dir, 'ref: refs/heads/main');
      fs.rmSync(path.join(dir, 'index.lock'), { force: true });
      fs.writeFileSync(path.join(dir, 'info/attributes'), ATTRIBUTES);
      const skipped = skip.map(realPath).filter((folder) => isWithin(folder, tree.root));
      const anchored = skipped.map((folder) => `/${path.relative(tree.root, folder).replace(/[\\*?[]/g, '\\$&')}/`);
      fs.writeFileSync(path.join(dir, 'info/exclude'), [...NOT_SOURCE, excludes, ...anchored, ''].join('\n'));

      // A file that a rule begins to ignore stays in the snapshots until the next session starts.
      const known = new Set(tracked);
      const nowIgnored = nulFields(await git(['ls-files', '-z', '-c', '-i', '--exclude-standard']), 'latin1');
      written = null;
      await updateIndex(git, { add: [], remove: nowIgnored.filter((file) => !known.has(file)) });
      const snapshot = await capture(tracked);
      await commitIndex();
      return snapshot;
    },
  };
}

/** The folders that hold these files, each with a last slash. */
function foldersOf({ root, prefix }: WorkTree, files: { name: string }[]): Parameters<Permissions['note']>[0] {
  const above = (name: string): string[] => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index + 1));
  return [...new Set(files.flatMap(({ name }) => above(name)))].flatMap((name) => {
    const stat = orNull(() => fs.lstatSync(path.join(root, prefix, name)));
    return stat ? { name, stat, isRewritten: false } : [];
  });
}

/** Drops the column that compares with our HEAD, which means nothing. */
function onDisk(entry: StatusLine): StatusLine {
  return entry.code === '??' ? entry : { ...entry, code: ` ${entry.code[1]}` };
}

/** Whether a path is one of these files, or lies in one of these folders. */
export function coveredBy(entries: string[]): (file: string) => boolean {
  const known = new Set(entries);
  return (file) =>
    known.has(file) || [...file.matchAll(/\//g)].some(({ index }) => known.has(file.slice(0, index + 1)));
}
