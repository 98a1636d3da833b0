import { lazy, type ReactElement } from 'react';
import type { Card } from '../../server/contract/approvals.ts';
import { isRevised } from '../../server/contract/revisions.ts';
import { OnMachine, useMe } from '../api/live.ts';
import { Ago, Badge, Banner, Icon, LazyBoundary, markBidi, navigate } from '../kit/index.ts';
import { Answers } from './Answers.tsx';
import { OutcomeView } from './OutcomeView.tsx';
import { Questions } from './Questions.tsx';
import { RiskBadge, riskOf } from './RiskBadge.tsx';
import { SubjectView } from './SubjectView.tsx';
import { wordingOf } from './wording.ts';
import './request.css';

const GrantButton = lazy(async () => ({ default: (await import('../grants/GrantButton.tsx')).GrantButton }));
const DialogChoice = lazy(() => import('./DialogChoice.tsx'));
const FormFields = lazy(() => import('./FormFields.tsx'));

function Controls({ card }: { card: Card }): ReactElement {
  const { subject } = card;
  if (subject.kind === 'form')
    return (
      <LazyBoundary>
        <FormFields card={card} fields={subject.fields} />
      </LazyBoundary>
    );
  if (subject.kind === 'dialog' && subject.items.length > 0)
    return (
      <LazyBoundary>
        <DialogChoice card={card} items={subject.items} />
      </LazyBoundary>
    );
  return <Answers card={card} />;
}

/** `showSession`: the card says which session it comes from. */
type Props = { card: Card; showSession?: boolean };

export function RequestCard(props: Props): ReactElement {
  return (
    <OnMachine value={props.card.machine}>
      <Article {...props} />
    </OnMachine>
  );
}

function Article({ card, showSession }: Props): ReactElement {
  const { subject, decision, outcome } = card;
  const { icon, title, showsRisk } = wordingOf(card);
  const isCut = subject.kind === 'edit' ? subject.diff.isCut : subject.kind === 'tool' && subject.isCut;
  const me = useMe();
  const others = card.authors.filter(({ id }) => id !== me.id).map(({ name }) => name);
  return (
    <article className="card request" aria-label={`${title}: ${card.sessionName}`} data-request={card.id}>
      <header className="request-head">
        <span
          className={`request-icon tinted-${showsRisk && riskOf(decision).tone === 'danger' ? 'danger' : 'accent'}`}
        >
          <Icon name={icon} />
        </span>
        <div className="grow">
          <div className="request-title">
            <h2>{markBidi(title)}</h2>
            {showsRisk && <RiskBadge decision={decision} />}
          </div>
          <div className="facts">
            {showSession && card.sessionId && (
              <button type="button" className="request-session" onClick={() => navigate(`session/${card.sessionId}`)}>
                <span className="clip">{card.sessionName}</span>
              </button>
            )}
            <Ago at={card.createdAt} />
          </div>
        </div>
      </header>
      {(card.machine || card.agent || others.length > 0) && (
        <div className="inline">
          {card.machine && <Badge icon="server">On {card.machine}</Badge>}
          {card.agent && <Badge icon="agent">Subagent: {markBidi(card.agent)}</Badge>}
          {others.length > 0 && <Badge icon="person">Turn of {markBidi(others.join(', '))}</Badge>}
        </div>
      )}
      {card.warning && (
        <Banner tone="danger" title="Claude may have been misled">
          {markBidi(card.warning)}
        </Banner>
      )}
      {isRevised(card) && !outcome && (
        <Banner tone="warning" title={`The ${subject.kind === 'plan' ? 'plan' : 'file'} changed while this waited`}>
          This card was updated. Read it again.
        </Banner>
      )}
      {subject.kind === 'question' && !outcome ? (
        <Questions card={card} questions={subject.questions} />
      ) : (
        <>
          <SubjectView card={card} />
          {showsRisk && (
            <p className="request-reason small">
              <Icon name="shield" size={16} />
              <span>{markBidi(card.reason)}</span>
            </p>
          )}
          {isCut && !outcome && (
            <Banner tone="warning" title="Too long to show whole">
              Allow also covers the part that you cannot see here.
            </Banner>
          )}
          {outcome ? <OutcomeView outcome={outcome} subject={subject} /> : <Controls card={card} />}
          {decision.liftedBy && !outcome && !card.cannotAllow && (
            <div className="request-more">
              <LazyBoundary fallback={<span />}>
                <GrantButton sessionId={card.sessionId} offer={decision.liftedBy} />
              </LazyBoundary>
            </div>
          )}
        </>
      )}
    </article>
  );
}
