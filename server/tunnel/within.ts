import { setTimeout as sleep } from 'node:timers/promises';

type Patience = { ms: number; everyMs: number; signal?: AbortSignal };

/** Whether `holds` came true in time. Throws when `signal` is aborted. */
export async function within({ ms, everyMs, signal }: Patience, holds: () => Promise<boolean>): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (!(await holds())) {
    if (performance.now() > deadline) return false;
    await sleep(everyMs, undefined, { signal });
  }
  return true;
}
