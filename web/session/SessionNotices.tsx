import type { ReactElement } from 'react';
import type { Session } from '../../server/contract/sessions.ts';
import { SetupProgress } from '../branch/SetupProgress.tsx';
import { Banner, Button, clock, navigate, TapGuard } from '../kit/index.ts';
import { restart, useCannotManage } from './actions.ts';

/** Warnings about a live session, each with a button that resolves it. */
export function SessionNotices({ session }: { session: Session }): ReactElement | null {
  const { id, status, stale, unknownDialog, machine, offlineSince } = session;
  const whyNot = useCannotManage(session);
  const openTerminal = (): void => navigate(`session/${id}/terminal`, { replace: true });
  if (offlineSince)
    return (
      <Banner icon="offline" title={`${machine}: offline since ${clock(offlineSince)}`}>
        The timeline is on that machine, and catches up when it is back.
        {status !== 'ended' && ' A message waits until then.'}
      </Banner>
    );
  if (status === 'ended') return null;
  return (
    <>
      {unknownDialog && (
        <Banner tone="warning" icon="terminal" button={{ label: 'Look', onClick: openTerminal }}>
          Claude Code is showing a dialog in its terminal.
        </Banner>
      )}
      {session.worktree && <SetupProgress session={session} />}
      {stale && (
        <Banner icon="restart" button={{ label: 'Restart', whyNot, onClick: () => restart(session) }}>
          {stale}
        </Banner>
      )}
    </>
  );
}

/** Replaces the composer once the session has ended. */
export function ResumeButton({ session }: { session: Session }): ReactElement {
  const isGone = session.worktree === 'removed' && !session.launchedIn;
  const whyNot = useCannotManage(session) ?? (isGone && 'Its worktree has been removed. Start a new session.');
  return (
    <TapGuard className="buttons">
      <Button kind="primary" icon="play" whyNot={whyNot} onClick={() => restart(session)}>
        Resume
      </Button>
    </TapGuard>
  );
}
