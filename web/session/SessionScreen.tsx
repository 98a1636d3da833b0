import { lazy, type ReactElement, useState } from 'react';
import { isOutsideId } from '../../server/contract/outside-id.ts';
import type { Session } from '../../server/contract/sessions.ts';
import { OnMachine } from '../api/live.ts';
import { useSession } from '../api/session.ts';
import {
  baseName,
  Empty,
  IconButton,
  LazyBoundary,
  LineCounts,
  Loaded,
  markBidi,
  money,
  navigate,
  Screen,
  Segmented,
  useRoute,
} from '../kit/index.ts';
import { LinkSheets } from '../links/LinkSheets.tsx';
import { TimelineTab } from '../timeline/TimelineTab.tsx';
import { SessionMenu } from './SessionMenu.tsx';
import { StatusBadge } from './StatusBadge.tsx';
import { TerminalTab } from './TerminalTab.tsx';
import './session.css';

const ChangesTab = lazy(() => import('../changes/ChangesTab.tsx'));
const FilesTab = lazy(() => import('../files/FilesTab.tsx'));
const OutsideScreen = lazy(() => import('../outside/OutsideScreen.tsx'));

const TABS = ['', 'changes', 'files', 'terminal'] as const;

export default function SessionScreen(): ReactElement {
  const [, id, tab] = useRoute();
  return id && isOutsideId(id) ? <OutsideScreen sessionId={id} /> : <HostedScreen id={id} tab={tab} />;
}

function HostedScreen({ id, tab }: { id?: string; tab?: string }): ReactElement {
  const found = useSession(id);
  const session = found.data;
  if (session)
    return (
      <OnMachine value={session.machine}>
        <LinkSheets session={session}>
          <OpenSession session={session} tab={TABS.find((known) => known === tab) ?? ''} />
        </LinkSheets>
      </OnMachine>
    );
  if (id && !found.isRefused)
    return (
      <Screen title="Session">
        <Loaded resource={found}>{() => null}</Loaded>
      </Screen>
    );
  return (
    <Screen title="Session">
      <Empty
        icon="search"
        tone="neutral"
        title="No such session"
        button={{ label: 'Go to Home', onClick: () => navigate('', { replace: true }) }}
      >
        Its history has been deleted, or it is in a folder that your role may not see.
      </Empty>
    </Screen>
  );
}

function factsOf({ machine, model, contextPercent, costUsd, project }: Session): string {
  const facts = [
    machine,
    model ?? baseName(project),
    contextPercent !== null && `${Math.round(contextPercent)}% context`,
    costUsd > 0 && money(costUsd),
  ];
  return markBidi(facts.filter(Boolean).join(' · '));
}

function OpenSession({ session, tab }: { session: Session; tab: (typeof TABS)[number] }): ReactElement {
  const { id, name, added, removed } = session;
  const [menuOpen, setMenuOpen] = useState(false);
  return (
    <Screen
      bare
      title={
        <span className="one-line">
          <span className="clip">{name}</span> <StatusBadge session={session} />
        </span>
      }
      subtitle={factsOf(session)}
      actions={<IconButton icon="more" label="Session menu" onClick={() => setMenuOpen(true)} />}
      toolbar={
        <Segmented
          label="Views of the session"
          value={tab}
          onChange={(next) => navigate(`session/${id}${next && `/${next}`}`, { replace: true })}
          options={[
            { value: '', label: 'Timeline' },
            {
              value: 'changes',
              label: (
                <>
                  Changes
                  {added + removed > 0 && (
                    <span className="tab-counts" aria-hidden="true">
                      <LineCounts added={added} removed={removed} />
                    </span>
                  )}
                </>
              ),
            },
            { value: 'files', label: 'Files' },
            { value: 'terminal', label: 'Terminal' },
          ]}
        />
      }
    >
      {tab === '' && <TimelineTab session={session} />}
      {tab === 'changes' && (
        <LazyBoundary>
          <ChangesTab session={session} />
        </LazyBoundary>
      )}
      {tab === 'files' && (
        <LazyBoundary>
          <FilesTab key={session.cwd} session={session} />
        </LazyBoundary>
      )}
      {tab === 'terminal' && <TerminalTab session={session} />}
      {menuOpen && <SessionMenu session={session} onClose={() => setMenuOpen(false)} />}
    </Screen>
  );
}
