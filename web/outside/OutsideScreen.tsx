import { type ReactElement, useRef, useState } from 'react';
import type { OutsideSession } from '../../server/contract/outside.ts';
import { conversationOfOutsideId } from '../../server/contract/outside-id.ts';
import { api } from '../api/client.ts';
import { liveState, OnMachine, receive, useLive, useMe, useWhyNot } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import {
  Banner,
  Body,
  Button,
  baseName,
  confirm,
  Empty,
  Footer,
  Loaded,
  markBidi,
  navigate,
  Screen,
  shortPath,
  TapGuard,
} from '../kit/index.ts';
import { Unreached } from '../machines/Unreached.tsx';
import { RequestCard } from '../request/RequestCard.tsx';
import { uniqueName } from '../start/name.ts';
import { useAutoScroll } from '../timeline/auto-scroll.ts';
import { OutsideStatus, PLACES } from './OutsideStatus.tsx';
import { OutsideTimeline } from './OutsideTimeline.tsx';
import { offeringTakeOver, UNSENT_TEXT } from './take-over.ts';
import '../timeline/timeline.css';

/** A session that aipager did not start. It offers only what the session's `can` says. */
export default function OutsideScreen({ sessionId }: { sessionId: string }): ReactElement {
  const listed = useResource('GET /api/outside');
  const [takingOver, setTakingOver] = useState<OutsideSession | null>(null);
  const session = listed.data?.sessions.find((one) => one.sessionId === sessionId) ?? takingOver;
  const machine = useRef<string>(undefined);
  if (session) machine.current = session.machine;
  if (session)
    return (
      <OnMachine value={session.machine}>
        <OpenSession session={session} isTakingOver={takingOver !== null} onTakingOver={setTakingOver} />
      </OnMachine>
    );
  const read = (): void =>
    navigate(`conversation/${conversationOfOutsideId(sessionId)}/${machine.current ?? ''}`, { replace: true });
  return (
    <Screen title="Outside aipager">
      <Loaded resource={{ ...listed, data: listed.isStale ? undefined : listed.data }}>
        {({ unreached = [] }) =>
          unreached.length > 0 ? (
            <>
              <Unreached machines={unreached} />
              <p className="hint">This session is not among the others. It may be there.</p>
            </>
          ) : (
            <Empty
              icon="power"
              tone="neutral"
              title="It no longer runs outside"
              button={{ label: 'Read the conversation', onClick: read }}
            >
              It was closed or taken over, or has gone on to another conversation.
            </Empty>
          )
        }
      </Loaded>
    </Screen>
  );
}

function lossOf({ status, hasBackgroundCommand }: OutsideSession): string | null {
  if (status === 'idle') return hasBackgroundCommand ? 'Its commands in the background are ended.' : null;
  return status === 'waiting'
    ? 'It waits for an answer, and that turn is cut short.'
    : 'Its running work is cut short.';
}

type Props = { session: OutsideSession; isTakingOver: boolean; onTakingOver(session: OutsideSession | null): void };

function OpenSession({ session, isTakingOver, onTakingOver }: Props): ReactElement {
  const { conversationId, sessionId, cwd, status, runsIn, can, alsoIn, machine } = session;
  const requests = useLive((state) => state.approvals).filter((card) => card.sessionId === sessionId);
  const { scroller, hold } = useAutoScroll();
  const { home } = useMe();
  const isShared = alsoIn && `Its conversation is open in ${alsoIn} too. Restart that session to take over.`;
  const whyNot = useWhyNot('start', 'start sessions') ?? session.cannotTakeOver ?? isShared;

  async function takeOver(): Promise<void> {
    const loss = lossOf(session);
    const isAgreed = await confirm({
      title: `Take over ${markBidi(baseName(cwd))}?`,
      text: `That Claude Code is ended, and the conversation goes on under aipager. ${loss ?? ''} ${UNSENT_TEXT}`,
      action: loss ? 'Interrupt and take over' : 'Take over',
      danger: true,
    });
    if (!isAgreed) return;
    const name = uniqueName(
      cwd,
      liveState.get().sessions.flatMap((one) => (one.ended || one.machine !== machine ? [] : one.name)),
    );
    const body = { name, cwd, machine, resume: conversationId, key: crypto.randomUUID() };
    onTakingOver(session);
    const started = await offeringTakeOver((how) => api('POST /api/sessions', { body: { ...body, ...how } }), {
      takeOver: true,
      interrupt: loss !== null,
    }).finally(() => onTakingOver(null));
    if (!started) return;
    receive({ type: 'session', session: started });
    navigate(`session/${started.id}`, { replace: true });
  }

  return (
    <Screen
      bare
      title={
        <span className="one-line">
          <span className="clip">{markBidi(baseName(cwd))}</span> <OutsideStatus session={session} />
        </span>
      }
      subtitle={markBidi(`${PLACES[runsIn]}${machine ? ` on ${machine}` : ''} · ${shortPath(cwd, home)}`)}
    >
      <Body className="timeline" ref={scroller}>
        {!isTakingOver && <OutsideTimeline conversationId={conversationId} onUnfold={hold} />}
        {requests.map((card) => (
          <RequestCard key={card.id} card={card} />
        ))}
        {status === 'waiting' && requests.length === 0 && (
          <Banner tone="warning" icon="terminal">
            It waits for an answer at the desk.{' '}
            {!can.answer && runsIn !== 'script' && (
              <>
                To get its next requests here, run <code>aipager outside on</code> there.
              </>
            )}
          </Banner>
        )}
        {alsoIn && (
          <Banner tone="danger" title="Two writers">
            This conversation is open in {alsoIn} too, and neither knows what the other does. Close one of them.
          </Banner>
        )}
      </Body>
      <Footer>
        <p className="hint small">
          Outside aipager{!can.confine && ' and its sandbox'}.{!can.type && ' Take over to write to it.'}
        </p>
        <TapGuard className="buttons">
          <Button kind={requests.length > 0 ? 'tinted' : 'primary'} icon="play" whyNot={whyNot} onClick={takeOver}>
            Take over
          </Button>
        </TapGuard>
      </Footer>
    </Screen>
  );
}
