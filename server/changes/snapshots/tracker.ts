import fs from 'node:fs';
import { realPath } from '../../config/paths.ts';
import { Refusal } from '../../contract/errors.ts';
import type { PathChecks } from '../../policy-files/path-checks.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { inSlices } from '../../store/slices.ts';
import type { ProjectCheckout } from '../../workspace/checkout.ts';
import { type Forbidden, forbiddenIn } from '../forbidden.ts';
import { nulFields } from '../git.ts';
import { type Mirror, openMirror, workTreeOf } from '../mirror.ts';
import { findRepository, privateExcludes, type Repository } from '../repository.ts';
import { type ClearingDeps, clearedKeys, clearForbidden, markCleared, type StoredFolder } from './clear-forbidden.ts';
import type { Compaction } from './compaction.ts';
import { MIRRORS, type StoreQueues } from './queues.ts';
import { openSnapshotStore, type Snapshot, type SnapshotStore } from './store.ts';

/** A session, the checkout that it is in, and the branch that its own was started from. */
export type TrackedSession = ProjectCheckout & { id: string; base?: string | null };

export type TrackedFolder = {
  sessionId: string;
  /** Names this checkout of the session in the ledger. */
  id: string;
  folder: string;
  /** A folder of ours for passing files to git. */
  scratch: string;
  store: SnapshotStore;
  /** The folder when the session began. */
  baseline: Snapshot;
};

export type Tracker = {
  /** Its id in the ledger. */
  idOf(session: TrackedSession): string;
  /** Takes the session's first snapshot if it has none. */
  withStore<Result>(session: TrackedSession, work: (tracked: TrackedFolder) => Promise<Result>): Promise<Result>;
  /** The mirror is null outside a repository. */
  withMirror<Result>(
    session: TrackedSession,
    work: (mirror: Mirror | null) => Promise<Result>,
    kind?: (typeof MIRRORS)[number],
  ): Promise<Result>;
  forget(sessionId: string): Promise<void>;
  /** Deletes what is stored of a folder's forbidden paths, also where no session works any more. */
  clearForbidden(folder: string): Promise<void>;
  /** Also compacts each store in which that is due. A failure in one folder does not stop the others. */
  forgetAllBut(isKept: (sessionId: string) => boolean, onError: (error: unknown) => void): Promise<void>;
};

type TrackerDeps = Pick<Infrastructure, 'paths'> &
  ClearingDeps & {
    queues: StoreQueues;
    compaction: Compaction;
    pathChecks: Pick<PathChecks, 'forbiddenIn' | 'forbiddenInStored'>;
  };

/** Gives out each folder's snapshot store and mirror, to one piece of work at a time. */
export function createTracker(deps: TrackerDeps): Tracker {
  const { paths, ledger, queues, compaction, pathChecks } = deps;
  const { dirOf, enqueue } = queues;
  const stores = new Map<string, SnapshotStore>();
  /** Sessions whose folder is too large, so that each of their turns does not walk it again. */
  const refused = new Map<string, Refusal>();

  function storeOf(folder: string, root: string): SnapshotStore {
    const store = stores.get(folder) ?? openSnapshotStore(dirOf(folder, 'snapshots'), workTreeOf(root, folder));
    stores.set(folder, store);
    return store;
  }

  const forbiddenOf = (where: ProjectCheckout, folder: string): Forbidden =>
    forbiddenIn(folder, pathChecks.forbiddenIn(where, folder));

  async function clearStore(stored: StoredFolder, forbidden: Forbidden): Promise<void> {
    stored.store.forbid(forbidden);
    await compaction.dropAfter(stored.folder, () => clearForbidden(deps, stored, forbidden));
    // A commit's hook may hold its mirror for minutes, so this is not waited for.
    for (const kind of MIRRORS)
      enqueue(stored.folder, kind, () =>
        fs.promises.rm(dirOf(stored.folder, kind), { recursive: true, force: true }),
      ).catch(() => {});
  }

  /** Has a folder's store take nothing that is forbidden, and hold nothing of it. Call it in the store's queue. */
  async function applyForbidden(folder: string, forbidden: Forbidden): Promise<void> {
    const [root, dir] = [ledger.rootOf(folder), dirOf(folder, 'snapshots')];
    if (!root) return;
    const store = storeOf(folder, root);
    store.forbid(forbidden);
    const cleared = clearedKeys(dir);
    const isNew = forbidden.keys.some((key) => !cleared.includes(key));
    if (isNew) await clearStore({ folder, dir, store }, forbidden);
    if (isNew || cleared.length !== forbidden.keys.length) markCleared(dir, forbidden.keys);
  }

  async function begin(sessionId: string, folder: string, forbidden: Forbidden): Promise<void> {
    const repository = await repositoryOf(folder);
    const shared = ledger.rootOf(folder);
    if (!shared) {
      stores.delete(folder);
      await fs.promises.rm(dirOf(folder, 'snapshots'), { recursive: true, force: true });
    }
    const root = shared ?? repository?.root ?? folder;
    const listed = repository?.root === root ? await repository.git(['ls-files', '-z', '--', folder]) : Buffer.of();
    storeOf(folder, root).forbid(forbidden);
    const snapshot = await storeOf(folder, root).start({
      excludes: privateExcludes(repository, paths.home),
      tracked: nulFields(listed, 'latin1'),
      skip: [...paths.protectedDirs, paths.attachmentsDir],
    });
    markCleared(dirOf(folder, 'snapshots'), forbidden.keys);
    ledger.begin(sessionId, { folder, root, snapshot: ledger.save(folder, snapshot) });
  }

  /** A folder that the repository around it ignores, such as one under a home that holds dotfiles, has no repository. */
  async function repositoryOf(folder: string): Promise<Repository | null> {
    const repository = await findRepository(folder);
    if (!repository || repository.root === folder) return repository;
    const options = { accept: [1], env: { GIT_LITERAL_PATHSPECS: '0' } };
    return (await repository.git(['check-ignore', '--', folder], options)).length ? null : repository;
  }

  const idOf = ({ id, checkout, launchedIn }: TrackedSession): string => (launchedIn ? `${id}:${checkout}` : id);

  function folderOf(session: TrackedSession): string {
    const folder = ledger.baseline(idOf(session))?.folder ?? realPath(session.checkout);
    // A folder that has become a link would show, and revert, some other folder's files.
    if (!fs.existsSync(folder) || realPath(folder) !== folder)
      throw new Refusal('not_found', `${folder} is no longer there, so its changes cannot be shown.`);
    return folder;
  }

  /** Deletes a checkout's records. The contents that it shares a store with go at the next compaction. */
  async function forgetCheckout(id: string): Promise<string | undefined> {
    refused.delete(id);
    const folder = ledger.baseline(id)?.folder;
    if (!folder) return undefined;
    const remove = (dir: string): Promise<void> => fs.promises.rm(dir, { recursive: true, force: true });
    await enqueue(folder, 'snapshots', async () => {
      await compaction.noteForgotten(folder);
      await inSlices(ledger.forget(id));
      if (ledger.rootOf(folder)) return;
      stores.delete(folder);
      await remove(dirOf(folder, 'snapshots'));
      await inSlices(ledger.deleteUnused(folder));
    });
    await Promise.all(MIRRORS.map((kind) => enqueue(folder, kind, () => remove(dirOf(folder, kind)))));
    return folder;
  }

  return {
    idOf,
    async withStore(session, work) {
      const [id, folder] = [idOf(session), folderOf(session)];
      const scratch = dirOf(folder, 'snapshots');
      return enqueue(folder, 'snapshots', async () => {
        const forbidden = forbiddenOf(session, folder);
        await applyForbidden(folder, forbidden);
        if (!ledger.baseline(id) && !refused.has(id)) {
          await begin(id, folder, forbidden).catch((error: unknown) => {
            if (!(error instanceof Refusal) || error.code !== 'too_large') throw error;
            refused.set(id, error);
          });
        }
        const baseline = ledger.baseline(id);
        if (!baseline) throw refused.get(id);
        const store = storeOf(folder, baseline.root);
        return work({
          sessionId: session.id,
          id,
          folder,
          scratch,
          store,
          baseline: ledger.snapshot(baseline.snapshot),
        }).finally(() => compaction.noteWork(id));
      });
    },
    async withMirror(session, work, kind = 'mirror') {
      const folder = folderOf(session);
      const dir = dirOf(folder, kind);
      return enqueue(folder, kind, async () => {
        const repository = await repositoryOf(folder);
        if (!repository) return work(null);
        const mirror = await openMirror(dir, repository, folder, paths.home);
        const { coverOf } = forbiddenOf(session, repository.root);
        return work({
          ...mirror,
          isForbidden: (file) => coverOf(Buffer.from(file, 'latin1').toString()) !== undefined,
        });
      });
    },
    async clearForbidden(folder) {
      const dir = dirOf(folder, 'snapshots');
      const forbidden = forbiddenIn(folder, pathChecks.forbiddenInStored(folder));
      if (forbidden.keys.every((key) => clearedKeys(dir).includes(key))) return;
      await enqueue(folder, 'snapshots', async () => {
        const root = ledger.rootOf(folder);
        if (!root || !fs.existsSync(dir)) return;
        // The folder itself may be gone, and git needs one to run in.
        const store = openSnapshotStore(dir, { ...workTreeOf(root, folder), root: dir });
        stores.delete(folder);
        await clearStore({ folder, dir, store }, forbidden);
        markCleared(dir, [...new Set([...clearedKeys(dir), ...forbidden.keys])]);
      });
    },
    async forget(sessionId) {
      for (const id of ledger.idsOf(sessionId)) {
        const folder = await forgetCheckout(id);
        if (folder) await compaction.run(folder);
      }
    },
    async forgetAllBut(isKept, onError) {
      for (const id of ledger.ids()) if (!isKept(id.split(':')[0] ?? id)) await forgetCheckout(id).catch(onError);
      for (const folder of ledger.folders()) await compaction.run(folder).catch(onError);
    },
  };
}
