import type { ReactElement } from 'react';
import type { Card, Outcome } from '../../server/contract/approvals.ts';
import { useMe } from '../api/live.ts';
import { Ago, Badge, Banner, defuse, Icon, navigate } from '../kit/index.ts';
import { Answers } from './Answers.tsx';
import { Questions } from './Questions.tsx';
import { RiskBadge, riskOf } from './RiskBadge.tsx';
import { SubjectView } from './SubjectView.tsx';
import { whoAndWhere, wordingOf } from './wording.ts';
import './request.css';

export function RequestCard({ card, named }: { card: Card; named?: boolean }): ReactElement {
  const { subject, decision, outcome } = card;
  const { icon, title, judged } = wordingOf(card);
  const isCut = subject.kind === 'edit' ? subject.diff.isCut : subject.kind === 'tool' && subject.isCut;
  const me = useMe();
  const others = card.authors.filter(({ id }) => id !== me.id).map(({ name }) => name);
  return (
    <article className="card request" aria-label={`${title}: ${card.sessionName}`} data-request={card.id}>
      <header className="request-head">
        <span className={`request-icon tinted-${judged && riskOf(decision).tone === 'danger' ? 'danger' : 'accent'}`}>
          <Icon name={icon} />
        </span>
        <div className="grow">
          <div className="request-title">
            <h2>{defuse(title)}</h2>
            {judged && <RiskBadge decision={decision} />}
          </div>
          <div className="facts">
            {named && (
              <button type="button" className="request-session" onClick={() => navigate(`session/${card.sessionId}`)}>
                <span className="clip">{card.sessionName}</span>
              </button>
            )}
            <Ago at={card.createdAt} />
          </div>
        </div>
      </header>
      {(card.agent || others.length > 0) && (
        <div className="inline">
          {card.agent && <Badge icon="agent">Subagent: {defuse(card.agent)}</Badge>}
          {others.length > 0 && <Badge icon="person">Turn of {defuse(others.join(', '))}</Badge>}
        </div>
      )}
      {card.warning && (
        <Banner tone="danger" title="Claude may have been misled">
          {defuse(card.warning)}
        </Banner>
      )}
      {subject.kind === 'question' && !outcome ? (
        <Questions card={card} questions={subject.questions} />
      ) : (
        <>
          <SubjectView card={card} />
          {judged && (
            <p className="request-reason small">
              <Icon name="shield" size={16} />
              <span>{defuse(card.reason)}</span>
            </p>
          )}
          {isCut && !outcome && (
            <Banner tone="warning" title="Too long to show whole">
              Allow also covers the part that you cannot see here.
            </Banner>
          )}
          {outcome ? <OutcomeView outcome={outcome} /> : <Answers card={card} />}
        </>
      )}
    </article>
  );
}

const RESULTS = {
  allowed: { label: 'Allowed', tone: 'success', icon: 'done' },
  denied: { label: 'Denied', tone: 'warning', icon: 'blocked' },
  withdrawn: { label: 'No longer waiting', tone: 'neutral', icon: 'info' },
} as const;

function OutcomeView({ outcome: { result, by, note } }: { outcome: Outcome }): ReactElement {
  const { label, tone, icon } = RESULTS[result];
  return (
    <Banner tone={tone} icon={icon} title={by ? `${label} by ${defuse(whoAndWhere(by))}` : label}>
      {note && defuse(note)}
    </Banner>
  );
}
