import type { ReactElement } from 'react';
import type { Session } from '../../server/contract/sessions.ts';
import { api } from '../api/client.ts';
import { useWhyNot } from '../api/live.ts';
import { Button, defuse, Icon, IconButton } from '../kit/index.ts';
import type { EventOf } from '../timeline/events.ts';

type Props = { session: Session; messages: EventOf<'message'>[] };

/** Messages that are stored but have not reached Claude. */
export function Queue({ session: { id, hold }, messages }: Props): ReactElement | null {
  const whyNot = useWhyNot('message', 'change the queue');
  if (messages.length === 0) return null;
  const next = messages.find(({ state }) => state === 'queued');
  return (
    <ul className="queue" aria-label="Messages not delivered yet">
      {messages.map((message) => {
        const { messageId, text, attachments, state, error } = message;
        const params = { id, messageId };
        const failed = state === 'failed';
        return (
          <li key={messageId} className={failed ? 'tinted-danger' : undefined}>
            <Icon name={failed ? 'warning' : 'clock'} size={18} />
            <div className="grow">
              <p className="queue-text clip">{defuse(text.slice(0, 300) || attachments.join(', '))}</p>
              <p className="queue-state">
                {failed && `Not delivered. ${error ?? ''}`}
                {state === 'typing' && 'Sending…'}
                {state === 'queued' && (message === next && hold ? `Queued. ${hold}` : 'Queued')}
              </p>
            </div>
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
              onClick={() => api('DELETE /api/sessions/:id/messages/:messageId', { params })}
            />
          </li>
        );
      })}
    </ul>
  );
}
