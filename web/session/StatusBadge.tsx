import type { ReactElement } from 'react';
import type { ApiRetry, Session } from '../../server/contract/sessions.ts';
import { Badge, clock, type IconName, Spinner, type Tone } from '../kit/index.ts';

type Style = { label: string; tone: Tone; icon?: IconName };

const STYLES: Record<Session['status'], Style> = {
  starting: { label: 'Starting', tone: 'accent' },
  working: { label: 'Working', tone: 'accent' },
  waiting: { label: 'Needs you', tone: 'warning', icon: 'bell' },
  idle: { label: 'Idle', tone: 'neutral', icon: 'comment' },
  ended: { label: 'Ended', tone: 'neutral', icon: 'power' },
};
const FAILED: Style = { label: 'Failed', tone: 'danger', icon: 'warning' };

/** Only a turn that was seen to finish earns the tick. */
const IDLE_AFTER: Record<NonNullable<Session['lastTurn']>, Style> = {
  done: { ...STYLES.idle, icon: 'check' },
  interrupted: { ...STYLES.idle, icon: 'stop' },
  failed: { ...FAILED, label: 'Turn failed' },
};

export function describeRetry({ attempt, of, error }: ApiRetry): string {
  return `Retrying, attempt ${attempt} of ${of}: ${error}`;
}

function styleOf({ status, ended, retry, pausedUntil, lastTurn, offlineSince }: Session): Style {
  if (ended?.failed) return FAILED;
  if (offlineSince && !ended) return { label: 'Offline', tone: 'neutral', icon: 'offline' };
  if (status === 'working' && retry) return { label: `Retrying ${retry.attempt} of ${retry.of}`, tone: 'warning' };
  if (status !== 'idle') return STYLES[status];
  if (pausedUntil) return { label: `Waits until ${clock(pausedUntil)}`, tone: 'warning', icon: 'clock' };
  return lastTurn ? IDLE_AFTER[lastTurn] : STYLES.idle;
}

export function StatusBadge({ session }: { session: Session }): ReactElement {
  const { label, tone, icon } = styleOf(session);
  return (
    <Badge tone={tone} icon={icon}>
      {!icon && <Spinner />}
      {label}
    </Badge>
  );
}
