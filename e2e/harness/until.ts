import { setTimeout as sleep } from 'node:timers/promises';

/** Waits until `find` gives something, and returns that. `seen` describes the state in the error if it never does. */
export async function until<Found>(
  what: string,
  find: () => Found | Promise<Found>,
  seen: () => unknown = () => '',
): Promise<Exclude<NonNullable<Found>, false>> {
  for (
    const deadline = Date.now() + Number(process.env.AIPAGER_TEST_PATIENCE_MS ?? 90_000);
    Date.now() < deadline;
    await sleep(40)
  ) {
    const found = await find();
    if (found) return found as Exclude<NonNullable<Found>, false>;
  }
  throw new Error(`Gave up waiting for ${what}.\n${await seen()}`);
}
