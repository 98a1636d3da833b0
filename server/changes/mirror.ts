import fs from 'node:fs';
import path from 'node:path';
import { type Git, gitIn, makeGitDir, NO_USER_CONFIG, type Setting } from './git.ts';
import { lfsSettings, shareLfsStorage } from './lfs.ts';
import { type Head, headOf, privateExcludes, type Repository, readRegularFile } from './repository.ts';
import type { WorkTree } from './work-tree.ts';

/**
 * A git folder of our own that borrows a repository's objects and a copy of its index. Of that repository's config it
 * takes only `COPIED_SETTINGS`, so a filter, hook or helper named there does not exist for it. The user's own Git LFS does.
 */
export type Mirror = {
  dir: string;
  git: Git;
  repository: Repository;
  tree: WorkTree;
  head: Head;
  /** Of a file, named from the repository's top and in `latin1`, whose content must not be copied just to list it. */
  isForbidden?(file: string): boolean;
};

/** How work files map to blobs. None of them can name a program. */
const COPIED_SETTINGS = [
  'core.autocrlf',
  'core.eol',
  'core.filemode',
  'core.symlinks',
  'core.ignorecase',
  'core.precomposeunicode',
];

export async function openMirror(dir: string, repository: Repository, folder: string, home: string): Promise<Mirror> {
  const { root, commonDir, gitDir } = repository;
  const head = await headOf(repository);
  const format = repository.get('extensions.objectformat') === 'sha256' ? 'sha256' : 'sha1';
  makeGitDir(dir, head.commit ?? 'ref: refs/heads/unborn', format);
  const write = (name: string, text: string): void => fs.writeFileSync(path.join(dir, name), text);
  fs.mkdirSync(path.join(dir, 'objects/info'), { recursive: true });
  write('objects/info/alternates', `${commonDir}/objects\n`);
  write('info/exclude', privateExcludes(repository, home));
  write('info/attributes', `${readRegularFile(`${commonDir}/info/attributes`)}\n* !diff\n`);

  const isIndex = (name: string): boolean => /^(index|sharedindex\.\w+)$/.test(name);
  for (const name of fs.readdirSync(dir)) {
    if (isIndex(name) || name === 'shallow' || name.endsWith('.lock')) fs.rmSync(path.join(dir, name));
  }
  for (const name of fs.readdirSync(gitDir).filter(isIndex)) copyWithTimes(path.join(gitDir, name), dir);
  copyWithTimes(path.join(commonDir, 'shallow'), dir);
  shareLfsStorage(repository, dir);

  const settings = COPIED_SETTINGS.flatMap((key): Setting[] => {
    const value = repository.get(key);
    return value === undefined ? [] : [[key, value]];
  });
  const env = { ...NO_USER_CONFIG, GIT_DIR: dir, GIT_WORK_TREE: root };
  const own: Setting[] = [
    ['core.splitIndex', 'false'],
    ['core.safecrlf', 'false'],
  ];
  const git = gitIn(root, { env, settings: [...settings, ...own, ...lfsSettings(repository, head.branch)] });
  return { dir, git, repository, head, tree: workTreeOf(root, folder) };
}

export function workTreeOf(root: string, folder: string): WorkTree {
  return { root, prefix: folder === root ? '' : `${path.relative(root, folder)}/` };
}

/** The copy keeps the index's modification time, from which git tells which entries it must check by content. */
function copyWithTimes(file: string, dir: string): void {
  const stat = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile()) return;
  const copy = path.join(dir, path.basename(file));
  fs.copyFileSync(file, copy);
  fs.utimesSync(copy, stat.atime, stat.mtime);
}
