import { type ReactElement, useState } from 'react';
import type { Session } from '../../server/contract/sessions.ts';
import { api } from '../api/client.ts';
import { useWhyNot } from '../api/live.ts';
import { Button, Literal, navigate, plural, Section, Sheet, TextArea, toast } from '../kit/index.ts';
import { haptic } from '../telegram/telegram.ts';
import { Comment } from './Comment.tsx';
import { keyOf, type ReviewDraft, type Spot } from './drafts.ts';

type Props = { session: Session; review: ReviewDraft; onSent: () => void; onClose: () => void };

/** Every comment once more, before they go to Claude as one message. */
export function ReviewSheet({ session, review, onSent, onClose }: Props): ReactElement {
  const { comments, summary, key } = review;
  const [editing, onEdit] = useState<Spot | null>(null);
  const whyNot =
    useWhyNot('message', 'send messages') ??
    (session.status === 'ended'
      ? 'This session has ended. Resume it from its timeline; your comments are kept.'
      : null) ??
    (comments.length === 0 && !summary.trim() && 'Write something first, or tap a line of a diff to comment on it.');
  // A comment that is being rewritten stays in its place while its text is blank.
  const spots = [...new Map([...comments, ...(editing ? [editing] : [])].map((spot) => [keyOf(spot), spot])).values()];
  const paths = [...new Set(spots.map(({ path }) => path))].sort();

  async function send(): Promise<void> {
    await api('POST /api/sessions/:id/review', { params: { id: session.id }, body: { comments, summary, key } });
    review.clear();
    haptic('success');
    toast(session.status === 'idle' ? 'Review sent' : 'Review queued for when Claude is free');
    onSent();
    navigate(`session/${session.id}`, { replace: true });
  }

  return (
    <Sheet
      title="Your review"
      onClose={onClose}
      footer={
        <Button kind="primary" icon="send" whyNot={whyNot} onClick={send}>
          {comments.length > 0 ? `Send ${plural(comments.length, 'comment')} to Claude` : 'Send to Claude'}
        </Button>
      }
    >
      {paths.map((path) => (
        <Section key={path} title={<Literal text={path} />}>
          {spots
            .filter((spot) => spot.path === path)
            .sort((a, b) => (a.line?.number ?? 0) - (b.line?.number ?? 0))
            .map((spot) => (
              <Comment key={keyOf(spot)} quoted {...{ spot, review, editing, onEdit }} />
            ))}
        </Section>
      ))}
      <TextArea
        label={comments.length > 0 ? 'Anything else (optional)' : 'What should Claude change?'}
        value={summary}
        onChange={review.summarise}
      />
    </Sheet>
  );
}
