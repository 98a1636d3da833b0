import type { ReactElement } from 'react';
import { useLive, useMe } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import { Ago, baseName, Icon, Literal, Loaded, markBidi, navigate, Section, shortPath } from '../kit/index.ts';
import { OutsideStatus, PLACES } from './OutsideStatus.tsx';

/** On Home, for an owner: the Claude Codes that aipager did not start. */
export default function OutsideList({ openSession }: { openSession?: string }): ReactElement {
  const listed = useResource('GET /api/outside');
  const me = useMe();
  const machines = useLive((state) => state.linked?.machines);
  const homeOn = (machine?: string): string => (machines?.find(({ name }) => name === machine)?.me ?? me).home;
  return (
    <Section title="Outside aipager" footer="aipager does not sandbox these, and cannot type into them.">
      <Loaded resource={listed}>
        {({ sessions }) =>
          sessions.map((session) => (
            <div className="row" key={session.conversationId}>
              <button
                type="button"
                className="row-main session-row"
                aria-current={session.sessionId === openSession}
                onClick={() => navigate(`session/${session.sessionId}`)}
              >
                <span className="one-line">
                  <strong className="grow clip">{markBidi(baseName(session.cwd))}</strong>
                  <OutsideStatus session={session} />
                </span>
                {session.title && <span className="small clip">{markBidi(session.title)}</span>}
                {session.alsoIn && <span className="small clip tone-danger">Also open in {session.alsoIn}</span>}
                <span className="one-line session-place">
                  <Icon name="folder" size={14} />
                  <Literal className="clip" text={shortPath(session.cwd, homeOn(session.machine))} />
                </span>
                <span className="facts">
                  <span>
                    {PLACES[session.runsIn]}
                    {session.machine && ` on ${session.machine}`}
                  </span>
                  {session.status === 'idle' && <Ago at={session.updatedAt} />}
                </span>
              </button>
            </div>
          ))
        }
      </Loaded>
    </Section>
  );
}
