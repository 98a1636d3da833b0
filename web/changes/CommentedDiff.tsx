import { type ReactElement, useCallback, useMemo, useState } from 'react';
import type { ChangeDiff } from '../../server/contract/changes.ts';
import { api, type SentTo } from '../api/client.ts';
import { useCan } from '../api/live.ts';
import { Diff } from '../diff/DiffView.tsx';
import { type Gap, layOut, type Revealed, type Row } from '../diff/rows.ts';
import { Empty } from '../kit/index.ts';
import { Comment } from './Comment.tsx';
import { keyOf, type ReviewDraft, type Spot, spotOf } from './drafts.ts';

type Props = {
  diff: ChangeDiff;
  /** What the diff was asked for with. */
  sent: SentTo<'GET /api/sessions/:id/changes/lines'>;
  review: ReviewDraft;
  editing: Spot | null;
  onEdit: (spot: Spot | null) => void;
};

const NONE: Revealed = new Map();

/** A file's diff, with its comments under their lines. Those whose line is not on show come first. */
export function CommentedDiff({ diff, sent, review, editing, onEdit }: Props): ReactElement {
  const { path, note } = diff;
  const canComment = useCan('message');
  const version = sent.query?.version;
  const [context, setContext] = useState<{ version?: string; lines: string[]; revealed: Revealed }>();
  const fetched = context?.version === version ? context : undefined;
  const revealed = fetched?.revealed ?? NONE;
  const blocks = useMemo(() => layOut(diff.hunks, revealed, diff.lineCount), [diff, revealed]);
  const keys = useMemo(
    () =>
      new Set(blocks.flatMap((block) => ('rows' in block ? block.rows.map((row) => keyOf(spotOf(path, row))) : []))),
    [blocks, path],
  );
  const onTap = useCallback((row: Row) => onEdit(spotOf(path, row)), [onEdit, path]);

  async function reveal({ first, last }: Gap): Promise<void> {
    const { lines } = fetched ?? (await api('GET /api/sessions/:id/changes/lines', sent));
    const more = lines.slice(first - 1, last).map((text, at): [number, string] => [first + at, text]);
    setContext({ version, lines, revealed: new Map([...revealed, ...more]) });
  }

  const own = [...review.comments.filter((comment) => comment.path === path), ...(editing ? [editing] : [])];
  const spots = new Map(own.map((spot) => [keyOf(spot), spot]));
  const comment = (spot: Spot | undefined, quoted = false): ReactElement | undefined =>
    spot && <Comment key={keyOf(spot)} {...{ spot, quoted, review, editing, onEdit }} />;

  return (
    <div className="file-diff">
      {[...spots].map(([key, spot]) => !keys.has(key) && comment(spot, true))}
      {diff.hunks.length > 0 ? (
        <Diff
          {...{ path, blocks, note }}
          onTap={canComment ? onTap : undefined}
          onReveal={reveal}
          below={spots.size > 0 ? (row) => comment(spots.get(keyOf(spotOf(path, row)))) : undefined}
        />
      ) : (
        <Empty icon="file" tone="neutral" title="No lines to show">
          {note}
        </Empty>
      )}
      {canComment && diff.hunks.length > 0 && review.comments.length === 0 && (
        <p className="file-aside hint small">Tap a line to comment on it.</p>
      )}
    </div>
  );
}
