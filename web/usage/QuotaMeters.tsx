import type { ReactElement } from 'react';
import type { QuotaReading, UsageSummary } from '../../server/contract/usage.ts';
import { Ago, clock, Section } from '../kit/index.ts';

/** Other devices draw on the same quota, so after this long a reading is only the least that has been used. */
const FRESH_MS = 10 * 60_000;

function Meter({ name, reading }: { name: string; reading?: QuotaReading }): ReactElement {
  if (!reading || reading.resetsAt <= Date.now()) {
    return (
      <div className="one-line">
        <span className="grow">{name}</span>
        <span className="hint small">No current reading</span>
      </div>
    );
  }
  const { usedPercent, resetsAt, readAt, machine } = reading;
  const isOld = Date.now() - readAt > FRESH_MS;
  const percent = Math.min(100, Math.floor(usedPercent));
  const tone = percent >= 100 ? 'danger' : isOld ? 'neutral' : percent >= 80 ? 'warning' : 'accent';
  return (
    <div className="stack quota">
      <div className="one-line">
        <span className="grow">{name}</span>
        <strong>{percent >= 100 ? 'Used up' : `${isOld ? 'At least ' : ''}${percent}% used`}</strong>
      </div>
      <div className={`quota-track tone-${tone}`} aria-hidden="true">
        <div style={{ width: `${percent}%` }} />
      </div>
      <div className="hint small">
        Resets {clock(resetsAt)} · read <Ago at={readAt} />
        {machine && ` on ${machine}`}
      </div>
    </div>
  );
}

export function QuotaMeters({ limits }: Pick<UsageSummary, 'limits'>): ReactElement {
  return (
    <Section
      title="Quota"
      footer="A subscription’s quota is read with each of Claude’s replies. An API key has none."
      padded
    >
      <Meter name="5 hours" reading={limits.fiveHour} />
      <Meter name="Week" reading={limits.sevenDay} />
    </Section>
  );
}
