import { type ChainCheck, verifyChain } from './chain.ts';
import type { AuditStore, ChainHead } from './head.ts';
import { readLines, sizeOf } from './log-file.ts';
import type { Sliced } from './slices.ts';

export type CheckedLog = Pick<ChainCheck, 'expired'> & { head: ChainHead };

/**
 * Checks the whole log and stores the result. It holds no lock, so entries are added meanwhile; those need no check,
 * since any other change to the file makes it start again.
 */
export function* checkLog({ file, key, withHead }: AuditStore): Sliced<CheckedLog> {
  for (;;) {
    let size = 0;
    const start = withHead((head) => {
      size = sizeOf(file);
      return head;
    });
    const { problem, expired } = yield* verifyChain(size > 0 ? key() : '', readLines(file, size), start);
    const head = withHead((now) => (now.change_id === start.change_id ? { ...now, problem, is_checked: 1 } : now));
    if (head.change_id === start.change_id) return { head, expired };
    yield;
  }
}
