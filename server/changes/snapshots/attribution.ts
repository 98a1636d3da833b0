import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Database } from '../../store/database.ts';
import type { Compaction } from './compaction.ts';
import { type Change, compare, filesOf, isSame } from './compare.ts';
import type { Cause, Edits } from './edits.ts';
import type { Ledger } from './ledger.ts';
import type { Snapshot } from './store.ts';
import type { TrackedFolder } from './tracker.ts';
import { periodOfChange, type WritingTimes } from './writing-times.ts';

/** Takes a session's snapshots, and records what could have made each change since the last. */
export type Attribution = {
  take(tracked: TrackedFolder): Promise<Snapshot>;
  /** After aipager itself has written files, which are then nobody's to revert. */
  skip(tracked: TrackedFolder): Promise<void>;
};

type AttributionDeps = {
  db: Database;
  ledger: Ledger;
  edits: Edits;
  writing: WritingTimes;
  compaction: Pick<Compaction, 'noteChanges'>;
};

export function createAttribution({ db, ledger, edits, writing, compaction }: AttributionDeps): Attribution {
  type Group = { turnId: string; cause: Cause; changes: Change[] };

  /** Between turns, a person's edits need no record, and background work belongs to the turn that started it. */
  async function sort({ id, sessionId, folder }: TrackedFolder, changes: Change[], since: number): Promise<Group[]> {
    const turns = ledger.turns(id);
    const running = turns.find((turn) => !turn.atEnd)?.id;
    const groups = new Map<string, Group>();
    for (const [index, change] of changes.entries()) {
      // The gate shares this thread.
      if (index % 500 === 499) await setImmediate();
      const period = periodOfChange(folder, change.path, since, writing.of(sessionId));
      const turnId = running ?? (period && (turns.find((turn) => turn.id === period.turnId) ?? turns[0])?.id);
      if (!turnId) continue;
      const cause = period?.cause ?? 'other';
      const group = groups.get(`${cause} ${turnId}`) ?? { turnId, cause, changes: [] };
      group.changes.push(change);
      groups.set(`${cause} ${turnId}`, group);
    }
    return [...groups.values()];
  }

  /** A file that something else has changed since the turn's end is left out, or that change would show as the turn's. */
  async function extendTurn({ id, folder, store }: TrackedFolder, { turnId, changes }: Group): Promise<void> {
    const atEnd = ledger.turns(id).find((turn) => turn.id === turnId)?.atEnd;
    if (!atEnd) return;
    const end = ledger.snapshot(atEnd);
    const files = await filesOf(store.git, end.tree);
    const following = changes.filter(({ path, before }) => isSame(before, files.get(path) ?? null));
    ledger.extendTurn(id, turnId, ledger.save(folder, { ...end, tree: await store.treeWith(end.tree, following) }));
  }

  return {
    async take(tracked) {
      const { id, sessionId, folder, store } = tracked;
      const at = Date.now();
      const content = await store.take();
      const latest = ledger.latest(id);
      if (!isDeepStrictEqual(latest?.content, content)) {
        const changes = latest ? await compare(store.git, latest.content, content, { renames: false }) : [];
        const groups = await sort(tracked, changes, latest?.at ?? at);
        for (const group of groups) await extendTurn(tracked, group);
        db.transaction(() => {
          for (const group of groups) edits.add(id, group.turnId, group.cause, group.changes);
          ledger.setLatest(id, { at, content });
        });
        compaction.noteChanges(folder, changes);
      }
      writing.forgetBefore(sessionId, at);
      return content;
    },
    async skip({ id, store }) {
      const at = Date.now();
      ledger.setLatest(id, { at, content: await store.take() });
    },
  };
}
