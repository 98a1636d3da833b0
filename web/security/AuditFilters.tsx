import { type ReactElement, useState } from 'react';
import type { AuditQuery } from '../../server/contract/guards.ts';
import { useLive } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import { Button, baseName, Choices, markBidi, SearchField, Section, Sheet, TextField } from '../kit/index.ts';
import { useLinkedName } from '../machines/MachineChoice.tsx';

type Named = { id: string; name: string };

/** `day` is a local date, as 2026-03-01. */
export type Filters = { person?: Named; session?: Named; day?: string };

type Props = { filters: Filters; onChange: (filters: Filters) => void };

const AT_MACHINE: Named = { id: '0', name: 'Whoever is at the machine' };
const LISTED_SESSIONS = 6;

export const queryOf = ({ person, session, day }: Filters): Partial<AuditQuery> => ({
  person: person && Number(person.id),
  session: session?.id,
  until: (day && new Date(`${day}T23:59:59.999`).getTime()) || undefined,
});

/** Each filter that is set, as a button that lifts it. */
export function ActiveFilters({ filters, onChange }: Props): ReactElement | null {
  const { person, session, day } = filters;
  const set = Object.entries({ person: person?.name, session: session?.name, day: day && `Up to ${day}` });
  const buttons = set.flatMap(([key, label]) =>
    label ? (
      <Button key={key} small icon="close" onClick={() => onChange({ ...filters, [key]: undefined })}>
        {markBidi(label)}
      </Button>
    ) : (
      []
    ),
  );
  return buttons.length > 0 ? <div className="inline">{buttons}</div> : null;
}

export function FilterSheet({ filters, onChange, onClose }: Props & { onClose: () => void }): ReactElement {
  const [name, setName] = useState('');
  const members = useResource('GET /api/people').data?.members ?? [];
  const ended =
    useResource('GET /api/ended-sessions', { query: { name: name.trim() } }, { keepPrevious: true }).data?.sessions ??
    [];
  const sessions = [...useLive((state) => state.sessions).filter((one) => !one.ended), ...ended];
  const people = [...members.map(({ id, name }) => ({ id: String(id), name })), AT_MACHINE];
  const machine = useLinkedName();
  const found = sessions
    .filter((one) => one.machine === machine)
    .filter((one) => one.id === filters.session?.id || one.name.toLowerCase().includes(name.trim().toLowerCase()))
    .sort((a, b) => b.updatedAt - a.updatedAt)
    .filter((one, at) => at < LISTED_SESSIONS || one.id === filters.session?.id);
  return (
    <Sheet title="Filter" onClose={onClose} submit={{ label: 'Show entries', onClick: onClose }}>
      <TextField
        type="date"
        label="Up to this day"
        value={filters.day ?? ''}
        onChange={(day) => onChange({ ...filters, day })}
      />
      <Section title="Person">
        <Choices
          label="Person"
          value={filters.person?.id ?? ''}
          choices={[
            { value: '', title: 'Anyone' },
            ...people.map(({ id, name }) => ({ value: id, title: markBidi(name) })),
          ]}
          onChange={(id) => onChange({ ...filters, person: people.find((one) => one.id === id) })}
        />
      </Section>
      {(sessions.length > LISTED_SESSIONS || name) && (
        <SearchField label="Find a session" value={name} onChange={setName} />
      )}
      <Section title="Session">
        <Choices
          label="Session"
          value={filters.session?.id ?? ''}
          choices={[
            { value: '', title: 'Any session' },
            ...found.map((one) => ({
              value: one.id,
              title: markBidi(one.name),
              subtitle: markBidi(baseName(one.project)),
            })),
          ]}
          onChange={(id) => onChange({ ...filters, session: found.find((one) => one.id === id) })}
        />
      </Section>
    </Sheet>
  );
}
