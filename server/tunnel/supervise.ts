import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../contract/errors.ts';
import type { TunnelState } from '../contract/system.ts';

/** How a tunnel reports its state. Only `up` publishes an address. */
export type Progress = { starting(detail: string): void; up(url: string, detail: string, isReached?: boolean): void };

/** Runs a tunnel once. It throws, saying what to do, when the tunnel fails or `signal` ends it. */
export type Attempt = (progress: Progress, signal: AbortSignal) => Promise<never>;

export type Report = (state: Omit<TunnelState, 'mode'>) => void;

/** Not retried: waiting would not fix it, and each retry would repeat the download. */
export class PermanentError extends Error {}

/** The other side wants to be left alone, and trying again soon would prolong that. */
export class TurnedAwayError extends Error {}

const TURNED_AWAY_MS = { first: 5 * 60_000, longest: 30 * 60_000 };
const FIRST_DELAY_MS = 1000;
const MAX_DELAY_MS = 120_000;
/** A tunnel that was up this long starts the back-off afresh. */
const STEADY_MS = 60_000;

/** Keeps a tunnel running until `signal` is aborted, waiting twice as long after each failure. */
export async function supervise(attempt: Attempt, report: Report, signal: AbortSignal): Promise<void> {
  let delay = FIRST_DELAY_MS;
  let pause = TURNED_AWAY_MS.first;
  while (!signal.aborted) {
    let upSince = Number.POSITIVE_INFINITY;
    const progress: Progress = {
      starting: (detail) => report({ phase: 'starting', url: null, detail }),
      up(url, detail, isReached) {
        upSince = Math.min(upSince, Date.now());
        report({ phase: 'up', url, detail, isReached });
      },
    };
    const error: unknown = await attempt(progress, signal).catch((thrown: unknown) => thrown);
    if (signal.aborted) return;
    if (error instanceof PermanentError) return report({ phase: 'failed', url: null, detail: error.message });
    if (Date.now() - upSince > STEADY_MS) delay = FIRST_DELAY_MS;
    if (Number.isFinite(upSince)) pause = TURNED_AWAY_MS.first;
    const isTurnedAway = error instanceof TurnedAwayError;
    const wait = isTurnedAway ? `${pause / 60_000} minutes` : `${delay / 1000} s`;
    report({ phase: 'failed', url: null, detail: `${messageOf(error)} Trying again in ${wait}.` });
    await sleep(isTurnedAway ? pause : delay, undefined, { signal }).catch(() => {});
    if (isTurnedAway) pause = Math.min(pause * 2, TURNED_AWAY_MS.longest);
    else delay = Math.min(delay * 2, MAX_DELAY_MS);
  }
}
