import type { ReactElement } from 'react';
import type { OutsideSession } from '../../server/contract/outside.ts';
import { Badge, type IconName, Spinner, type Tone } from '../kit/index.ts';

export const PLACES: Record<OutsideSession['runsIn'], string> = {
  terminal: 'In a terminal',
  editor: 'In an editor',
  script: 'In a script',
  background: 'In the background',
};

const STYLES: Record<OutsideSession['status'], { label: string; tone: Tone; icon?: IconName }> = {
  working: { label: 'Working', tone: 'accent' },
  waiting: { label: 'Waiting', tone: 'warning', icon: 'bell' },
  idle: { label: 'Idle', tone: 'neutral', icon: 'comment' },
  unknown: { label: 'Running', tone: 'neutral', icon: 'question' },
};

export function OutsideStatus({ session }: { session: OutsideSession }): ReactElement {
  const { label, tone, icon } = STYLES[session.status];
  return (
    <Badge tone={tone} icon={icon}>
      {!icon && <Spinner />}
      {label}
    </Badge>
  );
}
