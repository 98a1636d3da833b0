import type { ReactElement } from 'react';
import { useLive } from '../api/live.ts';
import { Icon, Spinner } from '../kit/index.ts';
import { EstopStrip } from './EstopControls.tsx';

/** What holds for every screen. */
export function Strips(): ReactElement {
  const offline = useLive((state) => state.connection === 'offline');
  return (
    <>
      {offline && (
        <div className="strip offline-strip" role="status">
          <Icon name="offline" size={18} />
          <span className="grow">Offline. Reconnecting…</span>
          <Spinner />
        </div>
      )}
      <EstopStrip />
    </>
  );
}
