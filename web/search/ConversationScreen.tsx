import { type ReactElement, useEffect, useState } from 'react';
import type { ConversationPage } from '../../server/contract/search.ts';
import { OnMachine, useMe, useWhyNot } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import { Body, Button, Code, clock, Loaded, markBidi, navigate, Screen, shortPath, useRoute } from '../kit/index.ts';
import { chosenMachine } from '../machines/MachineChoice.tsx';
import Markdown from '../markdown/Markdown.tsx';
import { conversationToResume } from '../start/to-resume.ts';
import { HitContext, nextHit, type OpenedHit, useHitProps } from './opened-hit.ts';
import '../timeline/timeline.css';

/** An earlier Claude Code conversation, for reading. */
export default function ConversationScreen(): ReactElement {
  const [, id = '', machine] = useRoute();
  return (
    <OnMachine value={machine}>
      <Conversation id={id} machine={machine} />
    </OnMachine>
  );
}

function Conversation({ id, machine = '' }: { id: string; machine?: string }): ReactElement {
  const [hit, setHit] = useState<OpenedHit | null>(nextHit.get);
  useEffect(() => nextHit.set(null), []);
  const page = useResource('GET /api/conversations/:id', { params: { id }, query: { around: hit?.id } });
  const listed = useResource('GET /api/conversations', { query: { search: id } }, { freshOnly: true });
  const resumable = listed.data?.conversations.find((one) => one.id === id);
  const cannotStart = useWhyNot('start', 'start sessions');
  const { home } = useMe();
  const goTo = (passage = 0): void => setHit({ id: passage, position: passage, match: '' });

  function resume(): void {
    chosenMachine.set(machine);
    conversationToResume.set(resumable ?? null);
    navigate('new');
  }

  return (
    <Screen
      bare
      title={markBidi(page.data?.title ?? 'Conversation')}
      subtitle={page.data && markBidi(shortPath(page.data.cwd, home) + (machine && ` on ${machine}`))}
      footer={
        <Button
          kind="primary"
          icon="play"
          whyNot={
            cannotStart ??
            (!resumable &&
              (listed.error ??
                (listed.data ? 'It is running in a session, or cannot be resumed from here.' : 'One moment.')))
          }
          onClick={resume}
        >
          Resume…
        </Button>
      }
    >
      <Body className="timeline">
        <Loaded resource={page}>
          {({ passages, hasEarlier, hasLater }) => (
            <HitContext value={hit}>
              {hasEarlier && (
                <Button kind="plain" icon="up" onClick={() => goTo(passages[0]?.id)}>
                  Show earlier
                </Button>
              )}
              {passages.map((passage) => (
                <Passage key={passage.id} {...passage} />
              ))}
              {hasLater && (
                <Button kind="plain" icon="down" onClick={() => goTo(passages.at(-1)?.id)}>
                  Show later
                </Button>
              )}
            </HitContext>
          )}
        </Loaded>
      </Body>
    </Screen>
  );
}

function Passage({ id, kind, text, at }: ConversationPage['passages'][number]): ReactElement {
  const hit = useHitProps(id);
  return (
    <div className={kind === 'command' ? 'card' : `bubble ${kind}`} {...hit}>
      {kind === 'command' && <Code text={text} />}
      {kind === 'reply' && <Markdown text={text} />}
      {kind === 'message' && (
        <>
          <p className="prewrap" dir="auto">
            {markBidi(text)}
          </p>
          <p className="message-by">{clock(at)}</p>
        </>
      )}
    </div>
  );
}
