import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { readText, writePrivate } from '../../config/private-file.ts';
import { orNull } from '../../contract/errors.ts';
import type { Forbidden } from '../forbidden.ts';
import { line, nulFields } from '../git.ts';
import { updateIndex } from '../work-tree.ts';
import type { Ledger } from './ledger.ts';
import type { Snapshot, SnapshotStore } from './store.ts';

/** A folder's store, which lies in `dir`. */
export type StoredFolder = { folder: string; dir: string; store: SnapshotStore };

export type ClearingDeps = {
  ledger: Ledger;
  /** Takes these files out of a folder's edits and reverts. */
  dropRecords(folder: string, isDropped: (file: string) => boolean): void;
};

const markFile = (dir: string): string => path.join(dir, 'forbidden.json');

/** The keys of the forbidden paths that a store is known to hold nothing of. An earlier version's store has none. */
export const clearedKeys = (dir: string): string[] =>
  orNull(() => z.array(z.string()).parse(JSON.parse(readText(markFile(dir)) ?? '[]'))) ?? [];

export const markCleared = (dir: string, keys: string[]): void => writePrivate(markFile(dir), JSON.stringify(keys));

/** Rewrites a folder's snapshots and records without the forbidden paths, whose content nothing needs then. It can be repeated. */
export async function clearForbidden(
  { ledger, dropRecords }: ClearingDeps,
  { folder, dir, store }: StoredFolder,
  forbidden: Forbidden,
): Promise<void> {
  const { git } = store;
  const draft = { env: { GIT_INDEX_FILE: path.join(dir, 'draft') } };
  const coverOf = (file: string): string | undefined => forbidden.coverOf(Buffer.from(file, 'latin1').toString());
  const trees = [...new Set(ledger.snapshotsIn(folder).map(({ tree }) => tree))];
  const cleaned = new Map<string, Pick<Snapshot, 'tree' | 'ignored'>>();

  for (const tree of await suspects(store, trees, forbidden)) {
    fs.rmSync(path.join(dir, 'draft.lock'), { force: true });
    await git(['read-tree', tree], draft);
    const anyCase = { env: { ...draft.env, GIT_LITERAL_PATHSPECS: '0' } };
    const roots = forbidden.roots.map((root) => `:(literal,icase)${root}`);
    const remove = nulFields(await git(['ls-files', '-z', '--', ...roots], anyCase), 'latin1').filter(coverOf);
    await updateIndex(git, { add: [], remove }, draft);
    const ignored = remove.flatMap((file) => coverOf(file) ?? []);
    cleaned.set(tree, { tree: line(await git(['write-tree'], draft)), ignored });
  }

  const isDropped = (file: string): boolean => forbidden.coverOf(file) !== undefined;
  ledger.rewrite(folder, (snapshot) => {
    const { tree = snapshot.tree, ignored = [] } = cleaned.get(snapshot.tree) ?? {};
    const unkept = Object.entries(snapshot.unkept);
    // Were the path allowed again, its files would otherwise look new, and a revert would delete them.
    const covers = unkept.flatMap(([file]) => forbidden.coverOf(file) ?? []);
    return {
      ...snapshot,
      tree,
      unkept: Object.fromEntries(unkept.filter(([file]) => !isDropped(file))),
      ignored: [...new Set([...snapshot.ignored, ...ignored, ...covers])],
    };
  });
  dropRecords(folder, isDropped);
  await store.dropForbidden();
  fs.rmSync(draft.env.GIT_INDEX_FILE, { force: true });
}

/** The trees that may hold something forbidden. One git tells, where a name has only one spelling. */
async function suspects({ git }: SnapshotStore, trees: string[], { roots }: Forbidden): Promise<string[]> {
  if (process.platform === 'darwin' || roots.some((root) => root === '.' || /[\r\n]/.test(root))) return trees;
  const input = trees.flatMap((tree) => roots.map((root) => `${tree}:${root}\n`)).join('');
  const answers = String(await git(['cat-file', '--batch-check=found'], { input })).split('\n');
  return trees.filter((_, at) => answers.slice(at * roots.length, (at + 1) * roots.length).includes('found'));
}
