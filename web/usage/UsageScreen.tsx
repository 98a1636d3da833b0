import type { ReactElement } from 'react';
import { useLive } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import { Loaded, Screen } from '../kit/index.ts';
import { MachineChoice, OnChosenMachine } from '../machines/MachineChoice.tsx';
import { Unreached } from '../machines/Unreached.tsx';
import { CapSettings } from './CapSettings.tsx';
import { Costs } from './Costs.tsx';
import { QuotaMeters } from './QuotaMeters.tsx';
import './usage.css';

/** Cost changes with every reply, too often to announce. */
const POLL_MS = 5000;

export default function UsageScreen(): ReactElement {
  return (
    <OnChosenMachine>
      <Usage />
    </OnChosenMachine>
  );
}

function Usage(): ReactElement {
  const hasMachines = useLive((state) => state.linked?.machines.some(({ me }) => me));
  const usage = useResource('GET /api/usage', undefined, { pollMs: POLL_MS });
  return (
    <Screen title="Usage">
      <MachineChoice offersAll />
      <Loaded resource={usage}>
        {({ limits, days, today, caps, unreached }) => (
          <>
            <Unreached machines={unreached} />
            <QuotaMeters limits={limits} />
            <Costs days={days} today={today} />
            {unreached && hasMachines ? (
              <p className="section-foot hint small">Each machine has its own caps. Choose one above to see them.</p>
            ) : (
              <CapSettings caps={caps} onSaved={usage.reload} />
            )}
          </>
        )}
      </Loaded>
    </Screen>
  );
}
