import type { Infrastructure } from '../../store/infrastructure.ts';
import type { Audit } from './audit.ts';

const LOOK_MS = 1000;
const EXPIRE_MS = 24 * 60 * 60_000;

type WatchDeps = Pick<Infrastructure, 'settings' | 'log'> & { audit: Audit };

/** Until the result is called: finds damage before a call meets it, and expires old entries now, daily and on a change. */
export function watchAudit({ settings, log, audit }: WatchDeps): () => void {
  let looking: NodeJS.Timeout | undefined;
  let expiring = Promise.resolve();

  function follow(): void {
    clearInterval(looking);
    if (settings.get().security.audit.enabled) looking = setInterval(audit.damage, LOOK_MS).unref();
  }

  function expire(): void {
    expiring = expiring
      .then(audit.expire)
      .catch((error) => log.error({ err: error }, 'could not expire the audit log'));
  }

  const daily = setInterval(expire, EXPIRE_MS).unref();
  settings.onChange((now, before) => {
    follow();
    if (now.security.audit.retention_days !== before.security.audit.retention_days) expire();
  });
  follow();
  expire();
  return () => {
    clearInterval(looking);
    clearInterval(daily);
    audit.close();
  };
}
