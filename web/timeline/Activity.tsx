import type { ReactElement } from 'react';
import type { Session } from '../../server/contract/sessions.ts';
import { useWhyNot } from '../api/live.ts';
import { Button, Icon, markBidi, Spinner, TapGuard } from '../kit/index.ts';
import { hasOnlySubagents, stopTurn } from '../session/actions.ts';
import { describeRetry } from '../session/StatusBadge.tsx';

function describe(session: Session): string | null {
  const { status, turn, tasks, retry } = session;
  if (session.offlineSince) return null;
  if (status === 'starting') return 'Starting Claude Code…';
  if (status === 'waiting') return turn || tasks.subagents > 0 ? 'Waiting for an answer' : null;
  if (status !== 'working') return null;
  if (retry) return describeRetry(retry);
  if (!hasOnlySubagents(session)) return 'Working…';
  return tasks.subagents === 1 ? 'Only a subagent is working' : 'Only subagents are working';
}

/** The last line of the timeline: what is under way, and Stop. */
export function Activity({ session }: { session: Session }): ReactElement | null {
  const cannotStop = useWhyNot('message', 'stop a turn');
  const { status, retry } = session;
  const text = describe(session);
  if (!text) return null;
  return (
    <div className={`one-line timeline-activity small ${retry ? 'tone-warning' : 'hint'}`}>
      {status === 'waiting' ? <Icon name="bell" size={16} /> : <Spinner />}
      <span className="grow">{markBidi(text)}</span>
      {status !== 'starting' && (
        <TapGuard>
          <Button small icon="stop" whyNot={cannotStop} onClick={() => stopTurn(session)}>
            Stop
          </Button>
        </TapGuard>
      )}
    </div>
  );
}
