import { type ReactElement, useSyncExternalStore } from 'react';
import type { Card } from '../../server/contract/approvals.ts';
import { fullName } from '../../server/contract/places.ts';
import type { Session } from '../../server/contract/sessions.ts';
import { useLive, useReportWatching } from '../api/live.ts';
import { Home } from '../home/Home.tsx';
import { needsPerson } from '../home/order.ts';
import { Empty, Icon, LazyBoundary, markBidi, navigate, plural, useRoute } from '../kit/index.ts';
import { EstopStrip } from './EstopControls.tsx';
import { OfflineStrip } from './OfflineStrip.tsx';
import { SCREENS } from './screens.ts';

const desktop = matchMedia('(min-width: 900px)');

function onResize(listener: () => void): () => void {
  desktop.addEventListener('change', listener);
  return () => desktop.removeEventListener('change', listener);
}

/** One screen at a time on a phone; Home beside the open screen on a desktop. */
export function Panes(): ReactElement {
  const twoPanes = useSyncExternalStore(onResize, () => desktop.matches);
  const [name = '', id, tab] = useRoute();
  const Open = SCREENS.get(name);
  const isOnScreen = (card: Card): boolean =>
    name === 'request' ? card.id === id : name === 'session' && card.sessionId === id && !tab;
  const elsewhere = useLive((state) => state.approvals).filter((card) => !isOnScreen(card));
  // A session's timeline shows both its trouble and its dialog, and its Terminal tab shows the dialog.
  const showsNeed = (session: Session): boolean =>
    name === 'session' && session.id === id && (!tab || (tab === 'terminal' && !session.trouble));
  const needing = useLive((state) => state.sessions).filter((session) => needsPerson(session) && !showsNeed(session));
  const offline = useLive((state) => state.connection === 'offline');
  const homeShown = twoPanes || !Open;
  useReportWatching((name === 'session' && id) || null, homeShown);
  return (
    <>
      {offline && <OfflineStrip />}
      <EstopStrip />
      {!homeShown && <PendingRequestsStrip requests={elsewhere} />}
      {!homeShown && <NeedsYouStrip sessions={needing} />}
      <div className="panes">
        {homeShown && (
          <div className="pane home-pane">
            <Home requests={elsewhere} openSession={name === 'session' ? id : undefined} />
          </div>
        )}
        {(Open || twoPanes) && (
          <div className="pane">
            {Open ? (
              <LazyBoundary key={name === 'session' || name === 'request' ? `${name}/${id}` : name}>
                <Open />
              </LazyBoundary>
            ) : (
              <Empty icon="comment" tone="neutral" title="No session is open">
                Choose one to follow its work, review its changes or send it a message.
              </Empty>
            )}
          </div>
        )}
      </div>
    </>
  );
}

function PendingRequestsStrip({ requests }: { requests: Card[] }): ReactElement | null {
  const [first] = requests;
  if (!first) return null;
  if (requests.length > 1) return <Strip to="" text={`${plural(requests.length, 'request')} need an answer`} />;
  return <Strip to={`request/${first.id}`} text={`${fullName(first.machine, first.sessionName)} needs an answer`} />;
}

function NeedsYouStrip({ sessions }: { sessions: Session[] }): ReactElement | null {
  const [first] = sessions;
  if (!first) return null;
  const failed = sessions.some(({ trouble }) => trouble);
  if (sessions.length > 1) return <Strip to="" failed={failed} text={`${sessions.length} sessions need you`} />;
  if (first.trouble) return <Strip to="" failed text={`${first.name}: ${first.trouble.text}`} />;
  return <Strip to={`session/${first.id}/terminal`} text={`${first.name} waits at a dialog`} />;
}

function Strip({ to, text, failed }: { to: string; text: string; failed?: boolean }): ReactElement {
  return (
    <button
      type="button"
      className={`one-line strip tinted-${failed ? 'danger' : 'warning'}`}
      onClick={() => navigate(to)}
    >
      <Icon name={failed ? 'warning' : 'bell'} size={18} />
      <span className="grow clip">{markBidi(text)}</span>
      <Icon name="chevron" size={16} />
    </button>
  );
}
