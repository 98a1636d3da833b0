import { type ReactElement, useState } from 'react';
import { placeOf, splitPlace } from '../../server/contract/places.ts';
import type { UsageSummary } from '../../server/contract/usage.ts';
import { useMe } from '../api/live.ts';
import { baseName, markBidi, money, Section, Segmented, shortPath } from '../kit/index.ts';
import { CostChart, seriesClass } from './CostChart.tsx';
import { dayLabel, lastDays, projectTotals, sumOf } from './series.ts';

const RANGES = [
  { value: '7', label: '7 days' },
  { value: '30', label: '30 days' },
];
const ESTIMATE = 'Claude Code’s estimate at API prices. A subscription is not billed by it.';

export function Costs({ days: all, today }: Pick<UsageSummary, 'days' | 'today'>): ReactElement {
  const { home, role } = useMe();
  const [range, setRange] = useState('7');
  const days = lastDays(all, today, Number(range)).map((day) => ({
    ...day,
    projects: day.projects.map((one) => ({ ...one, project: placeOf(one) })),
  }));
  const totals = projectTotals(days);
  const nameOf = (project: string): string => {
    const { machine, project: folder } = splitPlace(project);
    const isTwin = (other: string): boolean =>
      other !== project && splitPlace(other).machine === machine && baseName(other) === baseName(project);
    const name = totals.some((other) => isTwin(other.project)) ? shortPath(folder, home) : baseName(folder);
    return markBidi(machine ? `${name} on ${machine}` : name);
  };
  return (
    <Section title="Cost" footer={role.folders ? `${ESTIMATE} Only your role’s projects are shown.` : ESTIMATE} padded>
      <Segmented label="Period" options={RANGES} value={range} onChange={setRange} />
      <dl className="cost-sums">
        <div>
          <dt className="hint small">Today</dt>
          <dd>{money(days.at(-1)?.costUsd ?? 0)}</dd>
        </div>
        <div>
          <dt className="hint small">Last {range} days</dt>
          <dd>{money(sumOf(days))}</dd>
        </div>
      </dl>
      {totals.length === 0 ? (
        <p className="hint">Nothing was spent in these days.</p>
      ) : (
        <>
          <CostChart days={days} projects={totals.map(({ project }) => project)} />
          <ul className="stack plain-list" aria-label="Cost by project">
            {totals.map(({ project, costUsd }, rank) => (
              <li key={project} className="one-line">
                <span className={`swatch ${seriesClass(rank)}`} />
                <span className="grow">{nameOf(project)}</span>
                <span className="amount">{money(costUsd)}</span>
              </li>
            ))}
          </ul>
          <details className="cost-days">
            <summary className="tone-accent">Day by day</summary>
            <ul className="stack plain-list" aria-label="Cost by day">
              {days
                .filter(({ costUsd }) => costUsd > 0)
                .reverse()
                .map(({ date, costUsd, projects }) => (
                  <li key={date}>
                    <div className="one-line">
                      <span className="grow">{dayLabel(date, { weekday: 'short' })}</span>
                      <span className="amount">{money(costUsd)}</span>
                    </div>
                    <div className="hint small">
                      {projects.map((one) => `${nameOf(one.project)} ${money(one.costUsd)}`).join(' · ')}
                    </div>
                  </li>
                ))}
            </ul>
          </details>
        </>
      )}
    </Section>
  );
}
