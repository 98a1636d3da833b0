import { setImmediate } from 'node:timers/promises';

/** Long work, which yields after each piece that takes a few milliseconds. */
export type Steps<Result = void> = Generator<void, Result>;

/** How many rows one step reads or deletes. */
export const ROWS_AT_ONCE = 50;

const SLICE_MS = 5;

let latestTurn: Promise<void> = Promise.resolve();

/** Resolves in a turn of the event loop that no other long work has, so that the slices of several never add up. */
export function ownTurn(): Promise<void> {
  // The first may still come in the caller's own turn.
  latestTurn = latestTurn.then(() => setImmediate()).then(() => setImmediate());
  return latestTurn;
}

/** Takes steps for a few milliseconds, and returns the last. */
export function slice<Result>(steps: Steps<Result>): IteratorResult<void, Result> {
  for (const until = performance.now() + SLICE_MS; ; ) {
    const step = steps.next();
    if (step.done || performance.now() >= until) return step;
  }
}

/** Runs the steps, and lets everything else run every few milliseconds: the gate shares this thread. */
export async function inSlices<Result>(steps: Steps<Result>): Promise<Result> {
  for (;;) {
    await ownTurn();
    const step = slice(steps);
    if (step.done) return step.value;
  }
}

/** Runs the steps with no pause, where no gate shares the thread. */
export function atOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
