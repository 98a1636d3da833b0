import { createHash } from 'node:crypto';
import path from 'node:path';

/** Work of one kind waits for the last of its kind. A commit's hook may run for minutes, and must not hold up a listing. */
export const MIRRORS = ['mirror', 'changing', 'adding'] as const;

type Part = 'snapshots' | (typeof MIRRORS)[number];

/** Where each folder's snapshot store and mirrors are, and whose turn it is in each. */
export type StoreQueues = {
  dirOf(folder: string, part: Part): string;
  enqueue<Result>(folder: string, part: Part, work: () => Promise<Result>): Promise<Result>;
};

export function createStoreQueues(stateDir: string): StoreQueues {
  const queues = new Map<string, Promise<unknown>>();
  const dirOf: StoreQueues['dirOf'] = (folder, part) =>
    path.join(stateDir, 'changes', createHash('sha256').update(folder).digest('hex').slice(0, 16), part);
  return {
    dirOf,
    enqueue(folder, part, work) {
      const dir = dirOf(folder, part);
      const result = (queues.get(dir) ?? Promise.resolve()).then(work);
      const done = (): void => {};
      queues.set(dir, result.then(done, done));
      return result;
    },
  };
}
