import type { ReactElement } from 'react';
import { useLive } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import { Banner, baseName, markBidi } from '../kit/index.ts';

/** Names the sessions outside that the e-stop does not reach. */
export function Unstopped(): ReactElement | null {
  const isWanted = useLive((state) => !!state.outside);
  const listed = useResource('GET /api/outside', undefined, { isWanted });
  const names = (listed.data?.sessions ?? []).flatMap(({ hasHooks, cwd }) => (hasHooks ? [] : baseName(cwd)));
  if (!isWanted || names.length === 0) return null;
  return (
    <Banner tone="warning" title={`The e-stop does not reach ${markBidi(names.join(', '))}`}>
      Outside aipager it needs the hooks of <code>aipager outside on</code>. Stop that work at the desk.
    </Banner>
  );
}
