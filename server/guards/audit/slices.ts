import { setImmediate } from 'node:timers/promises';

/** Long work, which yields wherever the gate may have the thread. */
export type Sliced<Result> = Generator<void, Result>;

/** Does the first slice before it returns, and the others one at a time. It rejects once the log has been closed. */
export type RunSliced = <Result>(work: Sliced<Result>) => Promise<Result>;

/** All work shares one slice for each turn of the event loop, so that many searches hold it no longer than one. */
export function createSliceRunner(closed: AbortSignal): RunSliced {
  let lastTurn = Promise.resolve();
  return async (work) => {
    for (let step = work.next(); ; ) {
      if (step.done) return step.value;
      lastTurn = lastTurn.then(() => setImmediate());
      await lastTurn;
      step = closed.aborted ? work.throw(closed.reason) : work.next();
    }
  };
}

/** Visits each batch in a slice of its own, until the visitor returns true. A single batch takes no second slice. */
export function* visitBatches(batches: Iterable<string[]>, visit: (line: string) => boolean): Sliced<void> {
  let isFirst = true;
  for (const batch of batches) {
    if (!isFirst) yield;
    isFirst = false;
    if (batch.some(visit)) return;
  }
}
