import { setTimeout as sleep } from 'node:timers/promises';

/** Each look costs the daemon and the test some work, so a long wait looks less often. */
const pauseAfter = (waitedMs: number): number => Math.min(40 + waitedMs / 10, 250);

/** Waits until `find` gives something, and returns that. `seen` describes the state in the error if it never does. */
export async function until<Found>(
  what: string,
  find: () => Found | Promise<Found>,
  seen: () => unknown = () => '',
): Promise<Exclude<NonNullable<Found>, false>> {
  const began = Date.now();
  const deadline = began + Number(process.env.AIPAGER_TEST_PATIENCE_MS ?? 90_000);
  for (; Date.now() < deadline; await sleep(pauseAfter(Date.now() - began))) {
    const found = await find();
    if (found) return found as Exclude<NonNullable<Found>, false>;
  }
  throw new Error(`Gave up waiting for ${what}.\n${await seen()}`);
}
