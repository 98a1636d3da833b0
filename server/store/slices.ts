import { setImmediate } from 'node:timers/promises';

/** Long work, which yields after each piece that takes a few milliseconds. */
export type Steps<Result = void> = Generator<void, Result>;

/** How many rows one step reads or deletes. */
export const ROWS_AT_ONCE = 100;

const SLICE_MS = 5;

/** Runs the steps, and lets everything else run every few milliseconds: the gate shares this thread. */
export async function inSlices<Result>(steps: Steps<Result>): Promise<Result> {
  for (;;) {
    for (const until = performance.now() + SLICE_MS; performance.now() < until; ) {
      const step = steps.next();
      if (step.done) return step.value;
    }
    await setImmediate();
  }
}
