import fs from 'node:fs';
import path from 'node:path';
import type { Mirror } from '../../changes/mirror.ts';
import { listNames } from '../../changes/names.ts';
import type { Change } from '../../changes/snapshots/compare.ts';
import { gitPath, joinPaths, updateIndex } from '../../changes/work-tree.ts';
import { Refusal } from '../../contract/errors.ts';
import { filtersOf, whereFilterRuns } from '../git/filters.ts';
import type { Checkout } from '../git/programs.ts';
import { withIndexInRepository } from './create.ts';

/** A chosen change, with its paths from the repository's top in `latin1`. */
export type Chosen = Change & { shownAs: string };

export const fromTop = ({ tree }: Mirror, change: Change): Chosen => ({
  ...change,
  shownAs: change.path,
  path: gitPath(tree, change.path),
  oldPath: change.oldPath && gitPath(tree, change.oldPath),
});

/**
 * Makes the index of a commit, and returns its file: HEAD with the chosen changes or, in a merge, all that is staged
 * with them. `unmerged` files count as resolved the way they are on disk.
 */
export async function stage(
  checkout: Checkout,
  chosen: Chosen[],
  merge: { unmerged: string[] } | null,
): Promise<string> {
  const { mirror, programs } = checkout;
  const { git, dir, head } = mirror;
  const index = path.join(dir, 'staged');
  const options = { env: { GIT_INDEX_FILE: index } };
  fs.rmSync(index, { force: true });
  // The copy keeps what git knows of each file, so that a hook's git need not read them all.
  if (fs.existsSync(path.join(dir, 'index'))) fs.copyFileSync(path.join(dir, 'index'), index);
  if (merge) await updateIndex(git, { add: merge.unmerged, remove: [] }, options);
  else await git(['read-tree', ...(head.commit ? ['--reset', head.commit] : ['--empty'])], options);

  const present = chosen.filter(({ status, kind }) => status !== 'deleted' && kind !== 'submodule');
  const filters = await filtersOf(
    mirror,
    present.map((change) => change.path),
  );
  const runsIn = (change: Chosen): string =>
    filters.has(change.path) ? whereFilterRuns(mirror, filters.get(change.path) ?? '') : 'none';
  // Listing a forbidden file makes no copy of it, so it is read now that someone has chosen it.
  const forbidden = present.filter(
    (change) => change.kind === 'unkept' && runsIn(change) === 'none' && mirror.isForbidden?.(change.path),
  );
  refuseUnfit(
    present.filter((change) => !forbidden.includes(change)),
    runsIn,
    filters,
  );
  const [viaLfs = [], viaSandbox = []] = ['mirror', 'sandbox'].map((where) =>
    present.filter((change) => runsIn(change) === where).map((change) => change.path),
  );
  // A file without a filter is staged as it was shown, whatever has been written to it since.
  const entries = chosen.flatMap(({ path: file, oldPath, after }) => {
    const gone = (name: string): string => `0 ${'0'.repeat(head.commit?.length ?? 40)}\t${name}`;
    const now = filters.has(file) ? [] : [after ? `${after.mode} ${after.id}\t${file}` : gone(file)];
    return oldPath ? [gone(oldPath), ...now] : now;
  });
  await git(['update-index', '-z', '--index-info'], { ...options, input: joinPaths(entries) });
  await updateIndex(git, { add: [...viaLfs, ...forbidden.map((change) => change.path)], remove: [] }, options);
  if (viaSandbox.length > 0)
    await withIndexInRepository(mirror, index, (lent) =>
      updateIndex(programs.git, { add: viaSandbox, remove: [] }, { env: { GIT_INDEX_FILE: lent } }),
    );
  await git(['update-index', '-q', '--ignore-submodules', '--refresh'], { ...options, accept: [1] });
  return index;
}

function refuseUnfit(present: Chosen[], runsIn: (change: Chosen) => string, filters: Map<string, string>): void {
  // Without its filter, a git-crypt file would be committed in the clear and an LFS file whole.
  const unfiltered = present.find((change) => runsIn(change) === 'undefined');
  if (unfiltered) {
    const why = `needs the git filter "${filters.get(unfiltered.path)}", which is not set up on this machine`;
    throw new Refusal('conflict', `${unfiltered.shownAs} ${why}. Set it up, or leave the file out.`);
  }
  // A name that is not UTF-8 has lost its bytes on the way to the phone.
  const unfit = present.filter(
    (change) => (change.kind === 'unkept' && runsIn(change) === 'none') || change.shownAs.includes('\ufffd'),
  );
  if (unfit.length > 0) {
    const names = listNames(unfit.map((change) => change.shownAs));
    throw new Refusal('conflict', `${names} is too large, unreadable or not named in UTF-8. Commit it at the desk.`);
  }
}
