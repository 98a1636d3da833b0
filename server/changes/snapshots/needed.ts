import type { Steps } from '../../store/slices.ts';
import type { RevertLog } from '../revert/log.ts';
import { type Blob, isSame } from './compare.ts';
import type { Cause, EditRow, Edits } from './edits.ts';
import type { Ledger } from './ledger.ts';

export type NeededDeps = { ledger: Ledger; edits: Edits; reverts: RevertLog };

/**
 * The contents that some revert reads. Edits of one turn and one cause that follow each other in a file are always
 * taken back as one (`joinEdits`), so only their two ends count. Edits that are not Claude's are never taken back.
 */
export function* blobsToRevert(pagesNewestFirst: Iterable<EditRow[]>): Steps<(Blob | null)[]> {
  const ends: (Blob | null)[] = [];
  const runs = new Map<string, { turnId: string; cause: Cause; before: Blob | null }>();
  for (const rows of pagesNewestFirst) {
    for (const { turnId, cause, changes } of rows) {
      for (const { path, before, after } of changes) {
        const later = runs.get(path);
        if (later?.turnId !== turnId || later.cause !== cause || !isSame(later.before, after)) {
          if (later && later.cause !== 'other') ends.push(later.before);
          if (cause !== 'other') ends.push(after);
        }
        runs.set(path, { turnId, cause, before });
      }
    }
    yield;
  }
  return ends.concat([...runs.values()].map(({ cause, before }) => (cause === 'other' ? null : before)));
}

/** The trees and blobs that the views, reverts and undos of one tracked checkout can ask for. */
export function* objectsNeededBy({ ledger, edits, reverts }: NeededDeps, id: string): Steps<string[]> {
  const trees: string[] = [];
  for (const page of ledger.trees(id)) {
    trees.push(...page);
    yield;
  }
  const toRevert = yield* blobsToRevert(edits.pages(id));
  const toUndo = reverts.of(id).flatMap(({ remaining }) => remaining.flatMap(({ before, after }) => [before, after]));
  return trees.concat(toRevert.concat(toUndo).flatMap((blob) => blob?.id ?? []));
}
