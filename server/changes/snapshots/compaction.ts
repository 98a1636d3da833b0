import fs from 'node:fs';
import path from 'node:path';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { inSlices, type Steps } from '../../store/slices.ts';
import { gitIn, NO_USER_CONFIG } from '../git.ts';
import type { Change } from './compare.ts';
import { type NeededDeps, objectsNeededBy } from './needed.ts';
import type { StoreQueues } from './queues.ts';

/** Drops the contents that no view and no revert needs from the snapshot stores. */
export type Compaction = {
  /** A snapshot has found these changes. Once enough has been replaced, the store is pruned in the background. */
  noteChanges(folder: string, changes: Change[]): void;
  /** Work in a store's queue has ended, and may have changed what this checkout needs. */
  noteWork(id: string): void;
  /** Call it before a session's records are deleted, so that its contents go even if the daemon stops first. */
  noteForgotten(folder: string): Promise<void>;
  /** For work in a store's queue that rewrites the folder's records. What they no longer name is dropped at once. */
  dropAfter(folder: string, rewrite: () => Promise<void>): Promise<void>;
  /** Does what is due in the folder's store. */
  run(folder: string): Promise<void>;
  /** For work that reads contents outside a store's queue. Nothing is dropped meanwhile. */
  whileReading<Result>(work: () => Promise<Result>): Promise<Result>;
  /** Changes whenever contents are dropped, after which an earlier comparison may name one that is gone. */
  generation(): number;
  stop(): void;
};

type CompactionDeps = NeededDeps & Pick<Infrastructure, 'log'> & { queues: StoreQueues };

/**
 * The file in a store that says what is due, and the command that does it. A content that was replaced within a turn
 * is nearly always a loose object, which is quick to drop. Those of a deleted session may be in a pack.
 */
const JOBS = {
  'gc-due': ['gc', '--quiet', '--prune=now'],
  'prune-due': ['prune', '--expire=now'],
};
type Job = keyof typeof JOBS;

const WORTH_PRUNING_BYTES = 4 * 1024 * 1024;
const DELAY_MS = 500;
/** A snapshot waits while its store is pruned, so that takes at most this share of the time. */
const SHARE = 0.05;

export function createCompaction(deps: CompactionDeps): Compaction {
  const { log, ledger, queues } = deps;
  const replacedBytes = new Map<string, number>();
  const restUntil = new Map<string, number>();
  const timers = new Map<string, NodeJS.Timeout>();
  /** For each run under way, the checkouts that have been worked in since it began. */
  const watches = new Set<Set<string>>();
  let readers = 0;
  let generation = 0;
  let isStopped = false;

  const logFailure = (error: unknown): void => log.warn({ err: error }, 'snapshots could not be pruned');
  const fileIn = (folder: string, name: string): string => path.join(queues.dirOf(folder, 'snapshots'), name);
  const sizeOf = (file: string): Promise<number | null> =>
    fs.promises.stat(file).then(
      ({ size }) => size,
      () => null,
    );

  async function dueIn(folder: string): Promise<Job | null> {
    for (const job of ['gc-due', 'prune-due'] as const) if ((await sizeOf(fileIn(folder, job))) !== null) return job;
    return null;
  }

  function runSoon(folder: string): void {
    if (isStopped || timers.has(folder)) return;
    const begin = (): void => {
      timers.delete(folder);
      run(folder).catch(logFailure);
    };
    timers.set(folder, setTimeout(begin, Math.max(DELAY_MS, (restUntil.get(folder) ?? 0) - Date.now())).unref());
  }

  /** A replaced content may still be needed, so this is the most that pruning can free. */
  async function countReplaced(folder: string, changes: Change[]): Promise<void> {
    let bytes = 0;
    for (const { before } of changes) {
      if (before) bytes += (await sizeOf(fileIn(folder, `objects/${before.id.replace(/^../, '$&/')}`))) ?? 0;
      if (bytes >= WORTH_PRUNING_BYTES) break;
    }
    bytes += replacedBytes.get(folder) ?? 0;
    replacedBytes.set(folder, bytes < WORTH_PRUNING_BYTES ? bytes : 0);
    if (bytes < WORTH_PRUNING_BYTES) return;
    await fs.promises.writeFile(fileIn(folder, 'prune-due'), '');
    runSoon(folder);
  }

  /** The lines of a `packed-refs` file. `needs` has what is known of each checkout, and gains the rest. */
  function* gather(folder: string, needs: Map<string, string[]>): Steps<string[]> {
    const all = new Set<string>();
    const refs: string[] = [];
    for (const id of ledger.ids(folder)) {
      const objects = needs.get(id) ?? (yield* objectsNeededBy(deps, id));
      needs.set(id, objects);
      const lines = objects.filter((one) => !all.has(one) && all.add(one)).map((one) => `${one} refs/kept/${one}\n`);
      refs.push(lines.join(''));
      yield;
    }
    return refs;
  }

  /** In the store's queue, so that no snapshot is taken between listing what is needed and dropping the rest. */
  async function dropUnneeded(folder: string, needs: Map<string, string[]>): Promise<void> {
    const began = Date.now();
    const job = await dueIn(folder);
    if (!job || isStopped) return;
    const refs = await inSlices(gather(folder, needs));
    if (readers > 0) return runSoon(folder);
    generation++;
    const dir = queues.dirOf(folder, 'snapshots');
    try {
      await fs.promises.writeFile(fileIn(folder, 'packed-refs.new'), refs);
      await fs.promises.rename(fileIn(folder, 'packed-refs.new'), fileIn(folder, 'packed-refs'));
      await gitIn(dir, { env: { ...NO_USER_CONFIG, GIT_DIR: dir } })(JOBS[job], {
        settings: [['gc.packRefs', 'false']],
      });
      for (const done of [job, 'prune-due']) await fs.promises.rm(fileIn(folder, done), { force: true });
    } finally {
      restUntil.set(folder, Date.now() + (job === 'prune-due' ? (Date.now() - began) / SHARE : 0));
    }
  }

  /** Each listing of uncommitted work leaves a copy of the files there, and makes again whatever it needs. */
  async function emptyMirror(folder: string): Promise<void> {
    if (readers > 0) return;
    generation++;
    await fs.promises.rm(queues.dirOf(folder, 'mirror'), { recursive: true, force: true });
  }

  /** Reading a long history takes a while, so only what has changed meanwhile is read in the queue. */
  async function run(folder: string): Promise<void> {
    if (!(await dueIn(folder)) || isStopped) return;
    const needs = new Map<string, string[]>();
    const workedIn = new Set<string>();
    watches.add(workedIn);
    try {
      await inSlices(ledger.deleteUnused(folder));
      await inSlices(gather(folder, needs));
      await queues.enqueue(folder, 'snapshots', () => {
        for (const id of workedIn) needs.delete(id);
        return dropUnneeded(folder, needs);
      });
      await queues.enqueue(folder, 'mirror', () => emptyMirror(folder));
    } finally {
      watches.delete(workedIn);
    }
  }

  return {
    run,
    async dropAfter(folder, rewrite) {
      await fs.promises.writeFile(fileIn(folder, 'gc-due'), '');
      await rewrite().finally(() => {
        for (const workedIn of watches) for (const id of ledger.ids(folder)) workedIn.add(id);
      });
      await dropUnneeded(folder, new Map());
    },
    generation: () => generation,
    noteChanges: (folder, changes) => void countReplaced(folder, changes).catch(logFailure),
    noteWork(id) {
      for (const workedIn of watches) workedIn.add(id);
    },
    // A store that is gone has nothing left to drop.
    noteForgotten: (folder) => fs.promises.writeFile(fileIn(folder, 'gc-due'), '').catch(() => {}),
    async whileReading(work) {
      readers++;
      try {
        return await work();
      } finally {
        readers--;
      }
    },
    stop() {
      isStopped = true;
      for (const timer of timers.values()) clearTimeout(timer);
    },
  };
}
