import { type ReactElement, useState } from 'react';
import { Button, Icon, Literal, TextArea, toast, useBack } from '../kit/index.ts';
import { keyOf, type ReviewDraft, type Spot } from './drafts.ts';

type Props = {
  spot: Spot;
  /** Says which line it is about, for where that line is not just above. */
  quoted: boolean;
  review: ReviewDraft;
  editing: Spot | null;
  onEdit: (spot: Spot | null) => void;
};

function nameOf({ line }: Spot): string {
  if (!line) return 'the whole file';
  return `${line.side === 'old' ? 'removed ' : ''}line ${line.number}`;
}

/** One comment of the review. A tap edits it in place. */
export function Comment({ spot, quoted, review, editing, onEdit }: Props): ReactElement {
  const text = review.comments.find((comment) => keyOf(comment) === keyOf(spot))?.text ?? '';
  return (
    <div className="comment">
      {quoted && (
        <p className="comment-quote hint clip">
          On {nameOf(spot)}{' '}
          {spot.line && (
            <code>
              <Literal text={spot.line.text.trim()} />
            </code>
          )}
        </p>
      )}
      {editing && keyOf(editing) === keyOf(spot) ? (
        <Editor spot={spot} saved={text} review={review} onDone={() => onEdit(null)} />
      ) : (
        <button type="button" className="comment-text" title="Edit this comment" onClick={() => onEdit(spot)}>
          <Icon name="comment" size={18} />
          <span className="grow prewrap">{text}</span>
          <Icon name="edit" size={16} />
        </button>
      )}
    </div>
  );
}

type EditorProps = { spot: Spot; saved: string; review: ReviewDraft; onDone: () => void };

/** Every keystroke goes into the draft, so there is nothing to lose by leaving it open. */
function Editor({ spot, saved, review, onDone }: EditorProps): ReactElement {
  const [text, setText] = useState(saved);
  useBack(onDone);
  function discard(): void {
    review.write(spot, '');
    onDone();
    if (text.trim()) toast('Comment deleted', { action: { label: 'Undo', run: () => review.write(spot, text) } });
  }
  return (
    <div className="comment-editor">
      <TextArea
        label={`Your comment on ${nameOf(spot)}`}
        hideLabel
        placeholder="What should Claude change?"
        autoFocus
        value={text}
        onFocus={({ target }) => target.closest('.comment')?.scrollIntoView({ block: 'nearest' })}
        onKeyDown={({ key, metaKey, ctrlKey }) => key === 'Enter' && (metaKey || ctrlKey) && onDone()}
        onChange={(next) => {
          setText(next);
          review.write(spot, next);
        }}
      />
      <div className="comment-buttons">
        <Button kind="plain" small onClick={discard}>
          {text.trim() ? 'Delete' : 'Cancel'}
        </Button>
        <Button kind="primary" small onClick={onDone}>
          Done
        </Button>
      </div>
    </div>
  );
}
