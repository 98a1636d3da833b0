import { lazy, memo, type ReactElement } from 'react';
import type { PullRequestSummary, Session } from '../../server/contract/sessions.ts';
import {
  Ago,
  baseName,
  clock,
  createStore,
  Empty,
  Icon,
  LazyBoundary,
  LineCounts,
  Literal,
  markBidi,
  money,
  navigate,
  SearchField,
  Section,
  useStore,
} from '../kit/index.ts';
import { describeRetry, StatusBadge } from '../session/StatusBadge.tsx';
import { describeCounts } from '../tasks/counts.ts';
import { byProject, filterAndSort } from './order.ts';

/** Outside the component, so that they last while a session is open. */
const searched = createStore('');
const endedShown = createStore(false);

// Lazy, because it brings the query library.
const EndedSessions = lazy(() => import('./EndedSessions.tsx'));

/** `leftOut` counts the ended sessions that are not among `sessions`. */
type Props = { sessions: Session[]; leftOut: number; openSession?: string };

export function SessionList({ sessions, leftOut, openSession }: Props): ReactElement {
  const search = useStore(searched);
  const found = filterAndSort(sessions, search);
  const live = found.filter(({ status }) => status !== 'ended');
  const endedCount = leftOut + sessions.filter(({ ended }) => ended).length;
  const unfolded = useStore(endedShown) || search !== '';
  const row = (session: Session): ReactElement => (
    <SessionRow key={session.id} session={session} open={session.id === openSession} />
  );
  return (
    <>
      {(sessions.length + leftOut > 1 || search) && (
        <SearchField label="Filter sessions" value={search} onChange={searched.set} />
      )}
      {byProject(live).map(({ project, title, sessions: own }) => (
        <Section key={project} title={<Literal text={title} />}>
          {own.map(row)}
        </Section>
      ))}
      {endedCount === 0 && live.length === 0 && <NoMatch />}
      {endedCount > 0 && (
        <Section>
          <div className="row">
            <button
              type="button"
              className="row-main"
              aria-expanded={unfolded}
              onClick={() => endedShown.set(!unfolded)}
            >
              <span className="grow">Ended</span>
              {!search && <span className="hint">{endedCount}</span>}
              <Icon name={unfolded ? 'up' : 'down'} size={16} />
            </button>
          </div>
          {unfolded && (
            <LazyBoundary>
              <EndedSessions {...{ search, sessions, row }} empty={live.length === 0 ? <NoMatch /> : undefined} />
            </LazyBoundary>
          )}
        </Section>
      )}
    </>
  );
}

function NoMatch(): ReactElement {
  return (
    <Empty icon="search" tone="neutral" title="No session matches">
      This looks at names, folders, branches and the latest activity. The magnifier at the top searches what was said.
    </Empty>
  );
}

function activityOf({ ended, retry, pausedUntil, activity }: Session): string | null {
  if (ended) return ended.failed ? ended.reason : activity;
  if (retry) return describeRetry(retry);
  return pausedUntil ? `Usage limit: waiting until ${clock(pausedUntil)}` : activity;
}

const requestFact = ({ number, state, checks }: PullRequestSummary): string =>
  `#${number} ${state !== 'open' || checks === 'none' ? state : `checks ${checks}`}`;

const SessionRow = memo(function SessionRow({ session, open }: { session: Session; open: boolean }): ReactElement {
  const { id, name, project, branch, status, added, removed, contextPercent, costUsd, queued, updatedAt } = session;
  const activity = activityOf(session);
  const { pullRequest } = session;
  const running = !session.offlineSince && describeCounts(session.tasks);
  return (
    <div className="row">
      <button
        type="button"
        className="row-main session-row"
        aria-current={open}
        onClick={() => navigate(`session/${id}`)}
      >
        <span className="one-line">
          <strong className="grow clip">{name}</strong>
          <StatusBadge session={session} />
        </span>
        {activity && <span className={session.retry ? 'small two-lines' : 'small clip'}>{markBidi(activity)}</span>}
        {running && <span className="small clip tone-accent">{running} running</span>}
        <span className="one-line session-place">
          {(status === 'ended' || !branch) && (
            <>
              <Icon name="folder" size={14} />
              <Literal className="clip" text={baseName(project)} />
            </>
          )}
          {branch && (
            <>
              <Icon name="branch" size={14} />
              <Literal className="clip" text={branch} />
            </>
          )}
        </span>
        <span className="facts">
          {status === 'ended' && session.machine && <span>on {session.machine}</span>}
          {added + removed > 0 && <LineCounts added={added} removed={removed} />}
          {contextPercent !== null && status !== 'ended' && <span>{Math.round(contextPercent)}% context</span>}
          {costUsd > 0 && <span>{money(costUsd)}</span>}
          {pullRequest && <span>{requestFact(pullRequest)}</span>}
          {queued > 0 && <span className="clip">{queued} queued</span>}
          {(status === 'idle' || status === 'ended') && <Ago at={updatedAt} />}
        </span>
      </button>
    </div>
  );
});
