import type { Infrastructure } from '../store/infrastructure.ts';
import type { CloseIfRunning } from './answered-by-hook.ts';
import type { Revisions } from './card/revisions.ts';
import type { Requests } from './requests.ts';
import type { AnswerSender } from './send-answer.ts';
import type { Request } from './store.ts';
import type { AllowIfCovered } from './unasked/covered.ts';

type ExpiryDeps = Pick<Infrastructure, 'db' | 'bus' | 'log' | 'settings'> & {
  requests: Requests;
  sender: AnswerSender;
  revisions: Revisions;
  allowIfCovered: AllowIfCovered;
  closeIfRunning: CloseIfRunning;
};

const TICK_MS = 1000;
const TEST_MINUTES = 10;

/**
 * Ends the requests that no longer wait for a person: after an e-stop, a new rule or a lost right, and when time is up.
 * The cards of the others follow the disk.
 */
export function expireRequests(deps: ExpiryDeps): { stop(): void } {
  const { db, bus, log, settings, requests, sender, revisions, allowIfCovered } = deps;
  let timer: NodeJS.Timeout | undefined;

  /** One that cannot be stored must not hold up the others. */
  function forEachOpen(work: (request: Request) => void): void {
    for (const request of requests.open()) {
      try {
        if (!request.pendingAnswer && request.stage !== 'outside') work(request);
      } catch (error) {
        log.error({ err: error }, 'could not review an open request');
      }
    }
  }

  function expire(request: Request): void {
    const minutes = settings.get().autonomy.approval_timeout_minutes;
    const age = (Date.now() - request.approval.createdAt) / 60_000;
    if (request.stage === 'test') {
      if (age > TEST_MINUTES) requests.close(request, { result: 'withdrawn', by: null, note: 'The test has run out.' });
    } else if (minutes > 0 && age > minutes && request.stage !== 'trust' && request.stage !== 'menu') {
      sender.deny(request, `Nobody answered within ${minutes} min.`);
    }
  }

  function tickWhileOpen(): void {
    if (timer) return;
    timer = setTimeout(() => {
      timer = undefined;
      if (requests.open().length > 0) tickWhileOpen();
      forEachOpen(expire);
      forEachOpen(revisions.poll);
      forEachOpen((request) => db.transaction(() => deps.closeIfRunning(request)));
    }, TICK_MS).unref();
  }

  const judgeAgain = (): void => forEachOpen((request) => sender.denyIfForbidden(request) || allowIfCovered(request));
  settings.onChange(judgeAgain);
  bus.subscribe((event) => {
    if (event.type === 'approval') tickWhileOpen();
    else if (event.type === 'estop' || (event.type === 'changed' && event.topic === 'policy')) judgeAgain();
  });
  tickWhileOpen();
  return { stop: () => clearTimeout(timer) };
}
