import type { ReactElement } from 'react';
import { Banner } from '../kit/index.ts';

/** Says which machines a list or a sum leaves out. */
export function Unreached({ machines = [] }: { machines?: string[] }): ReactElement | null {
  if (machines.length === 0) return null;
  return (
    <Banner tone="warning" icon="offline">
      Without {machines.join(', ')}, which could not be reached.
    </Banner>
  );
}
