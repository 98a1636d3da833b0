import { type ReactElement, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { Session } from '../../server/contract/sessions.ts';
import { useLive } from '../api/live.ts';
import { Composer } from '../composer/Composer.tsx';
import { Queue } from '../composer/Queue.tsx';
import { Body, Button, Empty, Footer, IconButton, Loaded } from '../kit/index.ts';
import { ServersBar } from '../previews/ServersBar.tsx';
import { RequestCard } from '../request/RequestCard.tsx';
import { HitContext, nextHit } from '../search/opened-hit.ts';
import { ResumeButton, SessionNotices } from '../session/SessionNotices.tsx';
import { TasksBar } from '../tasks/TasksBar.tsx';
import { LimitNotice } from '../usage/LimitNotice.tsx';
import { Activity } from './Activity.tsx';
import { useAutoScroll } from './auto-scroll.ts';
import { BlockView } from './BlockView.tsx';
import { type Block, blocksOf, withEarlierIds } from './events.ts';
import { useNarrowing } from './narrowing.ts';
import { useTimeline } from './timeline.ts';
import './timeline.css';

export function TimelineTab({ session }: { session: Session }): ReactElement {
  const [hit, setHit] = useState(nextHit.get);
  useEffect(() => nextHit.set(null), []);
  return (
    <HitContext value={hit}>
      <Events key={hit?.id} session={session} around={hit?.position} onNewest={() => setHit(null)} />
    </HitContext>
  );
}

type EventsProps = { session: Session; around?: number; onNewest(): void };

function Events({ session, around, onNewest }: EventsProps): ReactElement {
  const { id, status } = session;
  const timeline = useTimeline(id, around);
  const { data, unsent, loadEarlier, loadLater } = timeline;
  const requests = useLive((state) => state.approvals).filter(({ sessionId }) => sessionId === id);
  const { scroller, following, hold, moveTo, ...scrolling } = useAutoScroll();
  const drawn = useRef<Block[]>([]);
  const blocks = useMemo(() => withEarlierIds(blocksOf(data ?? [], unsent), drawn.current), [data, unsent]);
  drawn.current = blocks;
  useNarrowing(timeline, scroller, () => scrolling.isPinned() && !loadLater);

  async function toEnd(): Promise<void> {
    if (loadLater && around !== undefined) return onNewest();
    if (loadLater) await timeline.loadNewest();
    scrolling.toEnd();
  }

  // Events come and go above what is being read, which must not move.
  const firstId = data?.[0]?.id;
  const box = scroller.current;
  const fromEnd = useRef(0);
  fromEnd.current = box ? box.scrollHeight - box.scrollTop : 0;
  const opensAtHit = useRef(around !== undefined);
  useLayoutEffect(() => {
    const now = scroller.current;
    if (!now || firstId === undefined) return;
    // While it was empty it counted as scrolled to its end. The hit scrolls itself into view.
    if (opensAtHit.current) hold();
    else moveTo(now.scrollHeight - fromEnd.current);
    opensAtHit.current = false;
  }, [firstId, scroller, hold, moveTo]);

  return (
    <>
      <Body className="timeline" ref={scroller}>
        {loadEarlier && (
          <Button kind="plain" icon="up" onClick={loadEarlier}>
            Show earlier
          </Button>
        )}
        <Loaded resource={timeline}>
          {() => {
            if (blocks.length === 0 && status === 'idle' && session.worktree !== 'preparing' && !session.offlineSince) {
              return (
                <Empty icon="comment" title="Claude is ready">
                  Tell it what to do. You can leave at any time: it goes on working, and asks when it needs you.
                </Empty>
              );
            }
            return blocks.map((block) => <BlockView key={block.id} session={session} block={block} onUnfold={hold} />);
          }}
        </Loaded>
        {loadLater && (
          <Button kind="plain" icon="down" onClick={() => loadLater().then(hold)}>
            Show later
          </Button>
        )}
        {data && !loadLater && <Activity session={session} />}
        {requests.map((card) => (
          <RequestCard key={card.id} card={card} />
        ))}
        <SessionNotices session={session} />
      </Body>
      <div className={loadLater ? 'timeline-jump aside' : 'timeline-jump'}>
        {(!following || loadLater) && <IconButton icon="down" label="Go to the newest" onClick={toEnd} />}
      </div>
      <Footer>
        <LimitNotice session={session} />
        <ServersBar session={session} />
        <TasksBar session={session} />
        <Queue session={session} messages={unsent} />
        {status === 'ended' ? <ResumeButton session={session} /> : <Composer session={session} onSent={toEnd} />}
      </Footer>
    </>
  );
}
