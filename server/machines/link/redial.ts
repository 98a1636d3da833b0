import { setTimeout as sleep } from 'node:timers/promises';
import { LinkFailure } from './failure.ts';

export type Redialling = {
  /** Why the last attempt failed. Null once one has got through. */
  failure(): LinkFailure | null;
  /** Skips the pause, and resolves once an attempt has got through or failed. */
  tryNow(): Promise<void>;
  /** A link that is up is left to its user. */
  stop(): void;
};

type RedialDeps<Link> = {
  dial(signal: AbortSignal): Promise<Link>;
  /** Resolves when the link has ended. */
  use(link: Link): Promise<void>;
  onFailure(failure: LinkFailure): void;
  /** One that is up already. */
  first?: Link;
};

/** A failure that needs a person is tried seldom, since servers ban those who keep failing to sign in. */
const PAUSE_MS = { first: 250, offline: 8000, failed: 60_000 };
/** A link that ends sooner than this does not shorten the next pause. */
const STEADY_MS = 2000;

/** Keeps a link up for as long as it is wanted. */
export function keepDialling<Link>({ dial, use, onFailure, first }: RedialDeps<Link>): Redialling {
  const stopped = new AbortController();
  const dialling = new AbortController();
  const waiting: (() => void)[] = [];
  let pause = new AbortController();
  let failure: LinkFailure | null = null;
  let isUp = false;

  function settle(result: LinkFailure | null): void {
    const isNews = result && result.message !== failure?.message;
    failure = result;
    if (isNews && !stopped.signal.aborted) onFailure(result);
    for (const resolve of waiting.splice(0)) resolve();
  }

  /** Returns how long the link was up. */
  async function attempt(ready?: Link): Promise<number> {
    try {
      const link = ready ?? (await dial(dialling.signal));
      const began = Date.now();
      isUp = true;
      settle(null);
      await use(link);
      return Date.now() - began;
    } catch (error) {
      settle(LinkFailure.of(error));
      return 0;
    } finally {
      isUp = false;
    }
  }

  async function run(): Promise<void> {
    for (let pauseMs = PAUSE_MS.first, ready = first; !stopped.signal.aborted; ready = undefined) {
      const upMs = await attempt(ready);
      pauseMs = upMs > STEADY_MS ? PAUSE_MS.first : Math.min(pauseMs * 2, PAUSE_MS.offline);
      pause = new AbortController();
      const ms = failure && failure.kind !== 'offline' ? PAUSE_MS.failed : pauseMs;
      await sleep(ms, undefined, { signal: pause.signal, ref: false }).catch(() => {});
    }
  }
  void run();

  return {
    failure: () => failure,
    async tryNow() {
      if (isUp) return;
      pause.abort();
      await new Promise<void>((resolve) => waiting.push(resolve));
    },
    stop() {
      stopped.abort();
      if (!isUp) dialling.abort();
      pause.abort();
      settle(null);
    },
  };
}
