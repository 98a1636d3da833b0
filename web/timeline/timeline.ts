import { useEffect, useMemo } from 'react';
import type { TimelineEvent } from '../../server/contract/timeline.ts';
import { api } from '../api/client.ts';
import { follow, onFrame } from '../api/live.ts';
import type { Resource } from '../api/resource.ts';
import { useStore } from '../kit/store.ts';
import { type EventOf, unsentOf } from './events.ts';
import { createFeed, type Feed, isWithin } from './feed.ts';

export type Timeline = Resource<TimelineEvent[]> &
  Pick<Feed, 'narrow'> & {
    unsent: EventOf<'message'>[];
    /** Null when there is nothing earlier. */
    loadEarlier: (() => Promise<void>) | null;
    loadLater: (() => Promise<void>) | null;
    loadNewest: () => Promise<void>;
  };

/** The newest page of a session's timeline, or the pages `around` a position, kept live. Further pages come on request. */
export function useTimeline(id: string, around?: number): Timeline {
  const feed = useMemo(
    () => createFeed(id, (query) => api('GET /api/sessions/:id/events', { params: { id }, query })),
    [id],
  );
  const stretch = useStore(feed.stretch);

  useEffect(() => {
    const stops = [onFrame(feed.receive), follow(id)];
    void feed.load(around);
    return () => {
      for (const stop of stops) stop();
    };
  }, [id, around, feed]);

  return useMemo(() => {
    const { events, from, to, stored, error } = stretch;
    return {
      data: from === null ? undefined : events.filter((event) => isWithin(stretch, event)),
      error,
      reload: feed.reload,
      narrow: feed.narrow,
      unsent: unsentOf(events, stored),
      loadEarlier: from ? feed.loadEarlier : null,
      loadLater: to === undefined ? null : feed.loadLater,
      loadNewest: () => feed.load(),
    };
  }, [stretch, feed]);
}
