import { type ReactElement, useState } from 'react';
import { messageOf } from '../../server/contract/errors.ts';
import type { Session } from '../../server/contract/sessions.ts';
import { api } from '../api/client.ts';
import { useWhyNot } from '../api/live.ts';
import { Button, Icon, IconButton, markBidi, TapGuard, toast } from '../kit/index.ts';
import type { EventOf } from '../timeline/events.ts';
import { useSeenOnScreen } from '../timeline/seen.ts';
import { useMessageDraft } from './message-draft.ts';

type Message = EventOf<'message'>;

/** Messages that are stored but have not reached Claude. */
export function Queue({ session, messages }: { session: Session; messages: Message[] }): ReactElement | null {
  if (messages.length === 0) return null;
  const queued = messages.filter(({ state }) => state === 'queued');
  const joining = queued.find((message) => joinsTurn(session, message));
  const held = joining ?? queued.find(({ steer }) => steer && session.turn) ?? queued[0];
  return (
    <ul className="plain-list queue" aria-label="Messages not delivered yet">
      {messages.map((message) => (
        <Unsent key={message.id} session={session} message={message} hold={message === held ? session.hold : null} />
      ))}
    </ul>
  );
}

function joinsTurn({ turn }: Session, { steer, author }: Message): boolean {
  return Boolean(steer && author && turn?.steerableBy.includes(author.id));
}

type Props = { session: Session; message: Message; hold: string | null };

function describeState({ session, message, hold }: Props): string {
  if (message.state === 'failed') return `Not delivered. ${message.error ?? ''}`;
  if (message.state === 'typing') return 'Sending…';
  const place = joinsTurn(session, message) ? 'For this turn' : 'Queued';
  return hold ? `${place}. ${hold}` : place;
}

function Unsent(props: Props): ReactElement {
  const { session, message } = props;
  const { messageId, text, attachments, state } = message;
  const whyNot = useWhyNot('message', 'change the queue', true);
  const { append } = useMessageDraft(session.id);
  const [open, setOpen] = useState(false);
  const failed = state === 'failed';
  const ref = useSeenOnScreen(session, (trouble) => failed && trouble.messageId === messageId);
  const params = { id: session.id, messageId };
  const whole = [text, ...attachments].filter(Boolean).join('\n');

  async function restore(): Promise<void> {
    try {
      await api('POST /api/sessions/:id/messages/:messageId/restore', { params });
    } catch (error) {
      // The offer goes with its tap, so this is the last chance to keep the words.
      if (text) append(text);
      toast(`${messageOf(error)}${text && ' Its text is in your draft.'}`, { failed: true });
    }
  }

  async function remove(): Promise<void> {
    await api('DELETE /api/sessions/:id/messages/:messageId', { params });
    // Restoring queues it, which for one that had failed is a new try.
    toast('Message removed', { action: { label: failed ? 'Send again' : 'Restore', run: restore } });
  }

  return (
    <li ref={ref} className={failed ? 'one-line tinted-danger' : 'one-line'}>
      <Icon name={failed ? 'warning' : 'clock'} size={18} />
      <button type="button" className="grow" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span className={`queue-text ${open ? 'prewrap' : 'clip'}`}>
          {markBidi(open ? whole : whole.slice(0, 300))}
        </span>
        <span className="queue-state">{describeState(props)}</span>
      </button>
      <TapGuard>
        {failed && (
          <Button
            small
            whyNot={whyNot}
            onClick={() => api('POST /api/sessions/:id/messages/:messageId/retry', { params })}
          >
            Retry
          </Button>
        )}
        <IconButton
          icon="close"
          label="Remove message"
          kind="quiet"
          whyNot={state === 'typing' ? 'It is being typed into Claude Code now.' : whyNot}
          onClick={remove}
        />
      </TapGuard>
    </li>
  );
}
