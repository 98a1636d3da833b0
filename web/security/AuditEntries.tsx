import { type ReactElement, useState } from 'react';
import { fieldOf, remarkOf, styleOf, summarise } from '../../server/contract/audit-text.ts';
import type { AuditEntry, AuditPage, AuditQuery } from '../../server/contract/guards.ts';
import { shorten } from '../../server/contract/shorten.ts';
import { useLive } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import { useSession } from '../api/session.ts';
import { Code, clock, Literal, markBidi, Row, Section, Sheet } from '../kit/index.ts';
import { useApi } from '../machines/use-api.ts';
import './security.css';

type Props = { first: AuditPage; query: Partial<AuditQuery>; onShowCall: (id: string) => void };

/** About three lines on a phone. */
const LINE_CHARS = 90;

/** The actor of a call is the author of its turn, who has not allowed or denied anything. */
function whoOf(entry: AuditEntry): string | null {
  const { actor, action } = entry;
  const isAnswer = action === 'request.allowed' || action === 'request.denied';
  if (!actor) return isAnswer ? 'Not by a person' : null;
  return action.startsWith('call.') ? `In ${actor.name}'s turn` : isAnswer ? `By ${actor.name}` : actor.name;
}

export function AuditEntries({ first, query, onShowCall }: Props): ReactElement {
  const api = useApi();
  const [{ entries, more }, setShown] = useState(first);
  const [open, setOpen] = useState<AuditEntry | null>(null);
  // An older session's name is in its entry's details.
  const sessions = [
    ...useLive((state) => state.sessions),
    ...(useResource('GET /api/ended-sessions').data?.sessions ?? []),
  ];
  const sessionOf = ({ sessionId }: AuditEntry): string | undefined =>
    sessions.find(({ id }) => id === sessionId)?.name;

  async function showOlder(): Promise<void> {
    const older = await api('GET /api/audit', { query: { ...query, before: entries.at(-1)?.seq } });
    setShown({ entries: [...entries, ...older.entries], more: older.more });
  }

  return (
    <>
      <Section>
        {entries.map((entry) => (
          <Row
            key={`${entry.seq} ${entry.at}`}
            {...styleOf(entry)}
            subtitle={
              <>
                {[summarise(entry), remarkOf(entry)].map(
                  (line, at) =>
                    line && <Literal key={at} className="audit-line mono" text={shorten(line, LINE_CHARS)} />,
                )}
                {markBidi([whoOf(entry), sessionOf(entry), clock(entry.at)].filter(Boolean).join(' · '))}
              </>
            }
            onClick={() => setOpen(entry)}
          />
        ))}
        {more && <Row icon="down" title="Show older" acts onClick={showOlder} />}
      </Section>
      {open && <Details entry={open} onShowCall={onShowCall} onClose={() => setOpen(null)} />}
    </>
  );
}

type DetailsProps = Pick<Props, 'onShowCall'> & { entry: AuditEntry; onClose: () => void };

function Details({ entry, onShowCall, onClose }: DetailsProps): ReactElement {
  const session = useSession(entry.sessionId).data?.name;
  const { seq, at, actor, detail } = entry;
  const [call, agent] = [fieldOf(entry, 'call'), fieldOf(entry, 'agent')];
  const facts = [
    `Entry ${seq}`,
    new Date(at).toLocaleString(),
    actor?.via ? `${whoOf(entry)} (${actor.via})` : whoOf(entry),
    session,
    agent && `Subagent ${agent}`,
  ];

  function showCall(): void {
    onClose();
    onShowCall(call ?? '');
  }

  return (
    <Sheet
      title={styleOf(entry).title}
      onClose={onClose}
      submit={call ? { label: 'All about this call', kind: 'tinted', onClick: showCall } : undefined}
    >
      <p className="hint">{markBidi(facts.filter(Boolean).join(' · '))}</p>
      {detail !== undefined && <Code text={JSON.stringify(detail, null, 2)} copy />}
    </Sheet>
  );
}
