import fs from 'node:fs';
import path from 'node:path';
import { line, nulFields } from './git.ts';
import type { Mirror } from './mirror.ts';
import { type Change, compare } from './snapshots/compare.ts';
import type { Snapshot } from './snapshots/store.ts';
import { planIndexUpdate, readStatus, subtree, updateIndex } from './work-tree.ts';

/** The mirror with all of its repository in view, where the session has only a subfolder. */
export const wholeOf = (mirror: Mirror): Mirror => ({ ...mirror, tree: { root: mirror.tree.root, prefix: '' } });

/** What committing everything in the session's folder would change, from HEAD or from an earlier commit. */
export async function uncommittedChanges(
  mirror: Mirror,
  since = mirror.head.commit,
  { renames = true } = {},
): Promise<Change[]> {
  const { git, tree, head, dir } = mirror;
  const status = await readStatus(git, tree, 'commits');
  const changed = status.filter((entry) => entry.code !== '!!' && !entry.path.endsWith('/'));
  const isSubmodule = (file: string): boolean =>
    fs.existsSync(Buffer.concat([Buffer.from(`${tree.root}/`), Buffer.from(`${file}/.git`, 'latin1')]));
  const submodules = changed.filter((entry) => !entry.code.includes('D') && isSubmodule(entry.path));
  const pending = await planIndexUpdate(
    tree,
    changed.filter((entry) => !submodules.includes(entry)),
    undefined,
    mirror.isForbidden,
  );
  const draft = { env: { GIT_INDEX_FILE: path.join(dir, 'draft') } };
  await git(['read-tree', head.commit ?? '--empty'], draft);
  await updateIndex(git, { ...pending, add: [...pending.add, ...submodules.map((entry) => entry.path)] }, draft);
  const whole = line(await git(['write-tree', '--missing-ok'], draft));
  const from: Snapshot = { tree: await subtree(git, tree, since), unkept: {}, ignored: [] };
  const to: Snapshot = { tree: await subtree(git, tree, whole), unkept: pending.unkept, ignored: [] };
  return compare(git, from, to, { renames, versionOf: head.branch });
}

/** The paths of the repository's index that are submodules, from its top. */
export async function submodulesOf({ git }: Mirror): Promise<string[]> {
  const entries = nulFields(await git(['ls-files', '-z', '--stage']));
  return entries.flatMap((entry) => (entry.startsWith('160000 ') ? entry.slice(entry.indexOf('\t') + 1) : []));
}
