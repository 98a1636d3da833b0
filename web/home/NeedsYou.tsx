import type { ReactElement } from 'react';
import { fullName } from '../../server/contract/places.ts';
import type { Session, Trouble } from '../../server/contract/sessions.ts';
import { OnMachine, useWhyNot } from '../api/live.ts';
import { askClaude, useCannotAsk } from '../branch/ask-claude.ts';
import { Ago, Button, markBidi, navigate, plural, Row, TapGuard } from '../kit/index.ts';
import { markSeen, retryFailure, useCannotManage } from '../session/actions.ts';
import { TextWithCode } from '../settings/TextWithCode.tsx';

/** Failures that nobody has seen, and dialogs that are no request. */
export default function NeedsYou({ sessions }: { sessions: Session[] }): ReactElement {
  return (
    <section className="stack" aria-label="Needs you">
      {sessions.map(
        ({ id, name, machine, unknownDialog }) =>
          unknownDialog && (
            <div key={id} className="card">
              <Row
                icon="terminal"
                tone="warning"
                title={<strong>{fullName(machine, name)}</strong>}
                subtitle="Claude Code waits at a dialog in its terminal."
                onClick={() => navigate(`session/${id}/terminal`)}
              />
            </div>
          ),
      )}
      {sessions.map(
        (session) =>
          session.trouble && (
            <OnMachine key={`${session.id} ${session.trouble.at}`} value={session.machine}>
              <TroubleCard session={session} trouble={session.trouble} />
            </OnMachine>
          ),
      )}
    </section>
  );
}

function TroubleCard({ session, trouble }: { session: Session; trouble: Trouble }): ReactElement {
  const { id, name, status } = session;
  const { kind, text, detail, turnId, messageId, earlier, at } = trouble;
  const whyNot = useWhyNot('message', 'steer a session');
  const cannotResume = useCannotManage(session);
  const cannotAsk = useCannotAsk(session);
  const canRetry = Boolean(turnId || messageId);
  return (
    <div className="card trouble">
      <Row
        icon="warning"
        tone="danger"
        title={<strong>{fullName(session.machine, name)}</strong>}
        value={<Ago at={at} />}
        onClick={() => navigate(`session/${id}`)}
      />
      <div className="stack trouble-body small">
        <p>
          <TextWithCode text={text} />
        </p>
        {detail && <p className="hint two-lines">{markBidi(detail)}</p>}
        {earlier > 0 && <p className="hint">The timeline has {plural(earlier, 'earlier failure')} too.</p>}
      </div>
      <TapGuard className="buttons">
        <Button whyNot={whyNot} onClick={() => markSeen(id, at)}>
          Dismiss
        </Button>
        {kind === 'checks' && (
          <Button
            kind="primary"
            whyNot={cannotAsk}
            onClick={() => askClaude(session, 'POST /api/sessions/:id/pull-request/fix', false)}
          >
            Ask Claude to fix
          </Button>
        )}
        {(canRetry || kind === 'crash') && (
          <Button
            kind="primary"
            whyNot={whyNot ?? (status === 'ended' && cannotResume)}
            onClick={() => retryFailure(session, trouble)}
          >
            {canRetry ? 'Retry' : 'Resume'}
          </Button>
        )}
      </TapGuard>
    </div>
  );
}
