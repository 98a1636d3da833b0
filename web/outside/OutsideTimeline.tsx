import { type ReactElement, useState } from 'react';
import { useResource } from '../api/resource.ts';
import { Button, Empty, Loaded } from '../kit/index.ts';
import { BlockView } from '../timeline/BlockView.tsx';
import { blocksOf } from '../timeline/events.ts';

type Props = { conversationId: string; onUnfold(): void };

/** One page of the transcript: the newest, which follows it, or an earlier one. */
export function OutsideTimeline({ conversationId, onUnfold }: Props): ReactElement {
  const [trail, setTrail] = useState<number[]>([]);
  const page = useResource('GET /api/outside/:conversationId/events', {
    params: { conversationId },
    query: { before: trail.at(-1) },
  });
  return (
    <Loaded resource={page}>
      {({ events, more }) => (
        <>
          {more && (
            <Button kind="plain" icon="up" onClick={() => setTrail([...trail, events[0]?.position ?? 0])}>
              Show earlier
            </Button>
          )}
          {events.length === 0 && trail.length === 0 && (
            <Empty icon="comment" tone="neutral" title="Nothing has been said yet" />
          )}
          {blocksOf(events, []).map((block) => (
            <BlockView key={block.id} block={block} onUnfold={onUnfold} />
          ))}
          {trail.length > 0 && (
            <Button kind="plain" icon="down" onClick={() => setTrail(trail.slice(0, -1))}>
              Show later
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}
