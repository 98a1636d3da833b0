import { memo, type ReactElement } from 'react';
import type { Session } from '../../server/contract/sessions.ts';
import { useMe } from '../api/live.ts';
import { Banner, Clamp, clock, Icon, LazyBoundary, Literal, markBidi } from '../kit/index.ts';
import Markdown from '../markdown/Markdown.tsx';
import { EventPictures } from '../pictures/EventPictures.tsx';
import { whoAndWhere } from '../request/wording.ts';
import { useHitProps } from '../search/opened-hit.ts';
import { ScreenText } from '../session/ScreenText.tsx';
import { CallView } from './CallView.tsx';
import { ChecklistView, progressOf } from './ChecklistView.tsx';
import type { Block, EventOf } from './events.ts';
import { ErrorNotice, FailedTurn } from './Failures.tsx';
import { Output } from './Output.tsx';
import { useAnswerShown } from './seen.ts';

/** A session that was started outside has no `session`, and no failure that could be retried. */
type Props = { session?: Session; block: Block; onUnfold: () => void };

export function BlockView({ session, block, onUnfold }: Props): ReactElement | null {
  switch (block.type) {
    case 'message':
      return (
        <>
          <Message event={block} />
          {block.output?.trim() && (
            <div className="card command-output">
              <Output text={block.output} />
            </div>
          )}
        </>
      );
    case 'checklist':
      return (
        <div className="card stack checklist-card">
          <p className="one-line small">
            <strong className="grow">Task list</strong>
            <span className="hint">{progressOf(block.items)}</span>
          </p>
          <ChecklistView items={block.items} />
        </div>
      );
    case 'reply':
      return <Reply event={block} />;
    case 'calls':
      return (
        <div className="card calls">
          {block.calls.map((call) => (
            <CallView key={call.event.id} call={call} onUnfold={onUnfold} />
          ))}
        </div>
      );
    case 'turn':
      if (block.outcome === 'failed' && session) return <FailedTurn session={session} event={block} />;
      return <TurnEnd event={block} />;
    case 'notice':
      return (
        <>
          {block.level === 'info' && <p className="timeline-note">{markBidi(block.text)}</p>}
          {block.level === 'warning' && <Banner tone="warning">{markBidi(block.text)}</Banner>}
          {block.level === 'error' && session && <ErrorNotice session={session} event={block} />}
          {block.detail && <ScreenText label="Details" text={block.detail} />}
        </>
      );
  }
}

const TurnEnd = memo(function TurnEnd({ event }: { event: EventOf<'turn'> }): ReactElement {
  const { sessionId, turnId, outcome, at } = event;
  return (
    <p className="timeline-note" ref={useAnswerShown(sessionId, turnId)}>
      {outcome === 'done' ? 'Finished' : 'Stopped'} · {clock(at)}
    </p>
  );
});

const Reply = memo(function Reply({ event }: { event: EventOf<'reply'> }): ReactElement | null {
  const { id, text, sessionId, pictures } = event;
  const hit = useHitProps(id);
  if (!text.trim()) return null;
  return (
    <div className="bubble reply" {...hit}>
      <LazyBoundary fallback={<p className="prewrap">{markBidi(text)}</p>}>
        <Markdown text={text} />
      </LazyBoundary>
      <EventPictures {...{ sessionId, pictures }} />
    </div>
  );
});

const Message = memo(function Message({ event }: { event: EventOf<'message'> }): ReactElement {
  const { id, sessionId, text, author, command, attachments, pictures, earlier, steer, state, error, at } = event;
  const hit = useHitProps(id);
  const me = useMe();
  const own = author?.id === me.id && author.via === 'app';
  const words = (
    <p className={command ? 'prewrap mono' : 'prewrap'} dir="auto">
      {markBidi(text)}
    </p>
  );
  return (
    <div className={state === 'failed' ? 'bubble message undelivered' : 'bubble message'} {...hit}>
      {hit.ref ? words : <Clamp more="Show all">{words}</Clamp>}
      <EventPictures {...{ sessionId, pictures }} />
      {attachments.map((name, index) => (
        <p key={index} className="one-line message-file small">
          <Icon name="attach" size={16} />
          <Literal text={name} />
        </p>
      ))}
      {state === 'failed' && <p className="message-error small tone-danger">Not delivered. {error}</p>}
      {!earlier && (
        <p className="message-by">
          {!own && `${author ? markBidi(whoAndWhere(author)) : 'Automatic'} · `}
          {steer && state === 'delivered' && 'Joined the turn · '}
          {clock(at)}
        </p>
      )}
    </div>
  );
});
