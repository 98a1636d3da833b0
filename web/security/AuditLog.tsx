import { type ReactElement, useState } from 'react';
import type { AuditState } from '../../server/contract/guards.ts';
import { type Resource, useResource } from '../api/resource.ts';
import { Banner, Empty, IconButton, Loaded, navigate, plural, Screen, SearchField, Segmented } from '../kit/index.ts';
import { useTypingPause } from '../kit/typing-pause.ts';
import { MachineChoice, OnChosenMachine, useLinkedName } from '../machines/MachineChoice.tsx';
import { TextWithCode } from '../settings/TextWithCode.tsx';
import { AuditEntries } from './AuditEntries.tsx';
import { ActiveFilters, FilterSheet, type Filters, queryOf } from './AuditFilters.tsx';

const KINDS = [
  { value: 'all', label: 'All' },
  { value: 'answers', label: 'Answers' },
  { value: 'refused', label: 'Refused' },
  { value: 'other', label: 'Other' },
] as const;

export default function AuditLog(): ReactElement {
  return (
    <OnChosenMachine>
      <Log />
    </OnChosenMachine>
  );
}

function Log(): ReactElement {
  const [text, setText] = useState('');
  const [kind, setKind] = useState<(typeof KINDS)[number]['value']>('all');
  const [filters, setFilters] = useState<Filters>({});
  const [isChoosing, setChoosing] = useState(false);
  const q = useTypingPause(text.trim().slice(0, 200)) || undefined;
  const query = { q, kind: kind === 'all' ? undefined : kind, ...queryOf(filters) };
  const isFiltered = Object.values(query).some((value) => value !== undefined);
  const state = useResource('GET /api/audit/verify', undefined, { freshOnly: true });
  const page = useResource('GET /api/audit', { query }, { freshOnly: true });
  const reload = (): Promise<unknown> => Promise.all([state.reload(), page.reload()]);

  function showCall(id: string): void {
    setText(id);
    setKind('all');
    setFilters({});
  }

  return (
    <Screen
      title="Audit log"
      actions={
        <>
          <IconButton icon="settings" label="Filter" onClick={() => setChoosing(true)} />
          <IconButton icon="restart" label="Check again" onClick={reload} />
        </>
      }
      toolbar={
        <>
          <SearchField label="Search the log" value={text} onChange={setText} />
          <Segmented label="Kind of entry" options={[...KINDS]} value={kind} onChange={setKind} />
          <ActiveFilters filters={filters} onChange={setFilters} />
        </>
      }
    >
      <MachineChoice />
      <Verdict state={state} />
      <Loaded resource={page}>
        {(first) =>
          first.entries.length > 0 ? (
            <AuditEntries
              key={JSON.stringify([query, first.entries[0]?.seq])}
              {...{ first, query }}
              onShowCall={showCall}
            />
          ) : (
            isFiltered && (
              <Empty icon="search" title="No entry matches">
                The whole log was searched. Try fewer words or filters.
              </Empty>
            )
          )
        }
      </Loaded>
      {isChoosing && <FilterSheet filters={filters} onChange={setFilters} onClose={() => setChoosing(false)} />}
    </Screen>
  );
}

/** A long log takes a while to check, and its entries do not wait for that. */
function Verdict({ state: { data, error, reload } }: { state: Resource<AuditState> }): ReactElement {
  const machine = useLinkedName();
  if (error) {
    return (
      <Banner tone="warning" title="The chain was not checked" button={{ label: 'Try again', onClick: reload }}>
        {error}
      </Banner>
    );
  }
  if (!data) return <Banner tone="neutral" icon="clock" title="Checking the chain…" />;
  const { enabled, entries, expired, problem } = data;
  if (problem) {
    return (
      <Banner tone="danger" title={enabled ? 'The log is broken, so no call runs' : 'The log is broken'}>
        <TextWithCode text={problem} />
      </Banner>
    );
  }
  if (entries + expired > 0) {
    return (
      <Banner tone="success" title="The chain is intact">
        {plural(entries, 'entry', 'entries')} checked.
        {expired > 0 && ` ${plural(expired, 'older one has', 'older ones have')} expired.`}
        {!enabled && ' The log is off now.'}
      </Banner>
    );
  }
  return (
    <Empty
      icon="list"
      title={enabled ? 'Nothing recorded yet' : 'The audit log is off'}
      button={!enabled && !machine && { label: 'Security settings', onClick: () => navigate('security') }}
    >
      It keeps every decision, answer and change, with who made it, in a chain that shows tampering.
    </Empty>
  );
}
