import { denyIfForbidden, type Gatekeeping, release } from './release.ts';
import type { Request } from './store.ts';

const TICK_MS = 1000;
const TEST_MINUTES = 10;

/** Ends the requests that may no longer wait: after an e-stop, a stricter rule or a lost right, and when time is up. */
export function sweepRequests(parts: Gatekeeping): void {
  const { bus, log, settings, requests } = parts;
  let timer: NodeJS.Timeout | undefined;

  function safely(work: () => void): void {
    try {
      work();
    } catch (error) {
      log.error({ err: error }, 'could not review the open requests');
    }
  }

  function expire(request: Request): void {
    const minutes = settings.get().autonomy.approval_timeout_minutes;
    const age = (Date.now() - request.approval.createdAt) / 60_000;
    if (request.stage === 'test') {
      if (age > TEST_MINUTES) requests.close(request, { result: 'withdrawn', by: null, note: 'The test has run out.' });
    } else if (minutes > 0 && age > minutes && request.stage !== 'trust' && !request.given) {
      release(parts, request, { result: 'denied', by: null, note: `Nobody answered within ${minutes} min.` });
    }
  }

  function tick(): void {
    for (const request of requests.open()) {
      watchClock();
      safely(() => expire(request));
    }
  }

  function watchClock(): void {
    if (timer) return;
    timer = setTimeout(() => {
      timer = undefined;
      safely(tick);
    }, TICK_MS).unref();
  }

  function review(): void {
    for (const request of requests.open()) if (!request.given) denyIfForbidden(parts, request);
  }

  settings.onChange(() => safely(review));
  bus.subscribe((event) => {
    if (event.type === 'approval') watchClock();
    else if (event.type === 'estop' || (event.type === 'changed' && event.topic === 'policy')) safely(review);
  });
  watchClock();
}
