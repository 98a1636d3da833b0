import { useCallback, useEffect, useState } from 'react';
import { messageOf } from '../../server/contract/errors.ts';
import type { TimelineEvent } from '../../server/contract/timeline.ts';
import { api } from '../api/client.ts';
import { onFrame } from '../api/live.ts';
import type { Resource } from '../api/resource.ts';
import { type EventOf, failedAtDesk, merge, unsentOf } from './events.ts';

type LoadedEvents = {
  events: TimelineEvent[];
  /** Everything from this position on is loaded; 0 when that is the whole history, null before the first page. */
  from: number | null;
  /** Set while later events are not loaded, as when it was opened at a search hit: the last position that is. */
  to?: number;
  /** Its machine was offline, so no page could be fetched. */
  isPartial?: boolean;
  error: string | null;
};

export type Timeline = Resource<TimelineEvent[]> & {
  unsent: EventOf<'message'>[];
  /** Null when there is nothing earlier. */
  loadEarlier: (() => Promise<void>) | null;
  loadLater: (() => Promise<void>) | null;
};

function startOf({ events, more }: { events: TimelineEvent[]; more: boolean }): number {
  return more ? (events[0]?.position ?? 0) : 0;
}

function endOf({ events, more }: { events: TimelineEvent[]; more: boolean }): number | undefined {
  return more ? events.at(-1)?.position : undefined;
}

/** The newest page of a session's timeline, or the pages `around` a position, kept live. Further pages come on request. */
export function useTimeline(id: string, around?: number): Timeline {
  const [{ events, from, to, isPartial, error }, setLoaded] = useState<LoadedEvents>({
    events: [],
    from: null,
    error: null,
  });
  const [stored, setStored] = useState<number[]>([]);

  const reload = useCallback(async (): Promise<void> => {
    // The page replaces the loaded events. Only frames that arrive during the fetch can be newer than it.
    const arrived: TimelineEvent[] = [];
    const stop = onFrame(
      (frame) => frame.type === 'event' && frame.event.sessionId === id && arrived.push(frame.event),
    );
    try {
      const [page, later] = await Promise.all([
        api('GET /api/sessions/:id/events', { params: { id }, query: { before: around } }),
        around === undefined
          ? undefined
          : api('GET /api/sessions/:id/events', { params: { id }, query: { from: around } }),
      ]);
      setStored(page.unsent.map((event) => event.id));
      const loaded = merge(arrived, [...page.events, ...page.unsent, ...(later?.events ?? [])]);
      setLoaded((before) =>
        page.isOffline
          ? { ...before, events: merge(before.events, loaded), from: before.from ?? 0, isPartial: true, error: null }
          : { events: loaded, from: startOf(page), to: later && endOf(later), error: null },
      );
    } catch (failure) {
      setLoaded({ events: [], from: null, error: messageOf(failure) });
    } finally {
      stop();
    }
  }, [id, around]);

  useEffect(() => {
    reload();
    return onFrame((frame) => {
      const incoming = frame.type === 'hello' ? frame.missed : frame.type === 'event' ? [frame.event] : [];
      const own = incoming?.filter(({ sessionId }) => sessionId === id);
      if (!own) reload();
      else if (own.length > 0) setLoaded((loaded) => ({ ...loaded, events: merge(loaded.events, own) }));
    });
  }, [id, reload]);

  const isLacking = Boolean(error || isPartial);
  useEffect(
    () => (isLacking ? onFrame((frame) => frame.type === 'hello' && reload()) : undefined),
    [isLacking, reload],
  );

  // An event does not say whether a failed prompt from the desk can be sent again. Only the list of unsent ones does.
  const deskFailure = Math.max(0, ...events.filter(failedAtDesk).map(({ rev }) => rev));
  useEffect(() => {
    if (deskFailure === 0) return;
    let isCurrent = true;
    api('GET /api/sessions/:id/events', { params: { id } })
      .then(({ unsent }) => isCurrent && setStored(unsent.map((event) => event.id)))
      // It is in the timeline as not delivered meanwhile.
      .catch(() => {});
    return () => {
      isCurrent = false;
    };
  }, [id, deskFailure]);

  async function loadBefore(before: number): Promise<void> {
    const page = await api('GET /api/sessions/:id/events', { params: { id }, query: { before } });
    setLoaded((loaded) =>
      loaded.from === before ? { ...loaded, events: merge(loaded.events, page.events), from: startOf(page) } : loaded,
    );
  }

  async function loadFrom(last: number): Promise<void> {
    const page = await api('GET /api/sessions/:id/events', { params: { id }, query: { from: last } });
    setLoaded((loaded) =>
      loaded.to === last ? { ...loaded, events: merge(loaded.events, page.events), to: endOf(page) } : loaded,
    );
  }

  return {
    data: from === null ? undefined : events.filter(({ position }) => position >= from && position <= (to ?? position)),
    error,
    reload,
    unsent: unsentOf(events, stored),
    loadEarlier: from ? () => loadBefore(from) : null,
    loadLater: to === undefined ? null : () => loadFrom(to),
  };
}
