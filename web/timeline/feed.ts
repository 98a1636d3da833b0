import { messageOf } from '../../server/contract/errors.ts';
import type { LiveFrame } from '../../server/contract/live.ts';
import type { TimelineEvent } from '../../server/contract/timeline.ts';
import { createStore, type Store } from '../kit/store.ts';
import { failedAtDesk, isUnsent, merge } from './events.ts';

/** A stretch of a timeline without gaps. */
export type Stretch = {
  /** Those of the stretch, and the unsent messages wherever they are. */
  events: TimelineEvent[];
  /** Everything from this position on is loaded; 0 when that is the whole history, null before the first page. */
  from: number | null;
  /** Set while later events are not loaded, as when it was opened at a search hit: the last position that is. */
  to?: number;
  /** The ids of the messages in the daemon's queue, when it was last asked. */
  stored: number[];
  error: string | null;
};

export type Bounds = { from: number } | { to: number };

/** Keeps a stretch of one session's timeline true, from pages and frames that arrive in any order. */
export type Feed = {
  stretch: Store<Stretch>;
  receive(frame: LiveFrame): void;
  /** Begins again with the newest page, or with the pages around a position. */
  load(around?: number): Promise<void>;
  /** The same, at the place that it was last loaded at. */
  reload(): Promise<void>;
  loadEarlier(): Promise<void>;
  loadLater(): Promise<void>;
  /** Lets go of what lies beyond. It can be loaded again. */
  narrow(bounds: Bounds): void;
};

type Page = { events: TimelineEvent[]; more: boolean; unsent: TimelineEvent[]; isOffline?: boolean };
type FetchPage = (range: { before?: number; from?: number }) => Promise<Page>;

const startOf = ({ events, more }: Page): number => (more ? (events[0]?.position ?? 0) : 0);
const endOf = ({ events, more }: Page): number | undefined => (more ? events.at(-1)?.position : undefined);
const latestRev = (events: TimelineEvent[]): number => events.reduce((latest, { rev }) => Math.max(latest, rev), 0);

export function isWithin({ from, to }: Stretch, { position }: TimelineEvent): boolean {
  return from !== null && position >= from && position <= (to ?? position);
}

export function createFeed(sessionId: string, fetchPage: FetchPage): Feed {
  const stretch = createStore<Stretch>({ events: [], from: null, stored: [], error: null });
  /** For each fetch under way, the events that have come since it began. Only they can be newer than its page. */
  const arrivals = new Set<TimelineEvent[]>();
  let place: number | undefined;
  let loads = 0;
  let isLoading = false;
  /** Its machine was offline at the last load, which therefore kept what was there. */
  let isPartial = false;
  /** The daemon has said that it sends this session's events. Until then a reconnect cannot tell what was missed. */
  let isFollowed = false;
  /** The last event that the socket left out, unless a fetch has begun since, and the last that a load has brought. */
  const revs = { withheld: 0, loaded: 0 };

  function change(next: Partial<Stretch>): void {
    const changed = { ...stretch.get(), ...next };
    stretch.set({ ...changed, events: changed.events.filter((event) => isWithin(changed, event) || isUnsent(event)) });
  }

  async function fetching(work: (arrived: TimelineEvent[]) => Promise<void>): Promise<void> {
    const arrived: TimelineEvent[] = [];
    arrivals.add(arrived);
    await work(arrived).finally(() => arrivals.delete(arrived));
  }

  function load(around?: number): Promise<void> {
    const number = ++loads;
    [place, isLoading, revs.withheld] = [around, true, 0];
    return fetching(async (arrived) => {
      try {
        const [page, later] = await Promise.all([
          fetchPage({ before: around }),
          around === undefined ? undefined : fetchPage({ from: around }),
        ]);
        if (number !== loads) return;
        // Two pages are read at different moments, and a page has only its own latest event to show for that.
        revs.loaded = Math.min(...[page, later ?? page].map(({ events }) => latestRev(events)));
        const events = merge(arrived, [...page.events, ...page.unsent, ...(later?.events ?? [])]);
        const before = stretch.get();
        isPartial = page.isOffline ?? false;
        if (isPartial) change({ events: merge(before.events, events), from: before.from ?? 0, error: null });
        else
          change({
            events,
            from: startOf(page),
            to: later && endOf(later),
            stored: page.unsent.map(({ id }) => id),
            error: null,
          });
      } catch (failure) {
        if (number !== loads) return;
        revs.withheld = 0;
        change({ events: [], from: null, to: undefined, error: messageOf(failure) });
      }
      isLoading = false;
      await reloadIfOutdated();
    });
  }

  const reload = (): Promise<void> => load(place);
  const reloadIfOutdated = (): Promise<void> | false => !isLoading && revs.withheld > revs.loaded && reload();

  function extend(side: 'from' | 'to'): Promise<void> {
    const [edge, number] = [stretch.get()[side], loads];
    if (!edge) return Promise.resolve();
    return fetching(async (arrived) => {
      const page = await fetchPage(side === 'from' ? { before: edge } : { from: edge });
      if (number !== loads || stretch.get()[side] !== edge) return;
      const events = merge(stretch.get().events, [...page.events, ...arrived]);
      change(side === 'from' ? { events, from: startOf(page) } : { events, to: endOf(page) });
    });
  }

  /** An event does not say whether a failed prompt from the desk can be sent again. Only the list of unsent ones does. */
  let asked = 0;
  function askForStored(): void {
    const number = ++asked;
    fetchPage({})
      .then(({ unsent }) => number === asked && change({ stored: unsent.map(({ id }) => id) }))
      // It is in the timeline as not delivered meanwhile.
      .catch(() => {});
  }

  function add(events: TimelineEvent[]): void {
    const own = events.filter((event) => event.sessionId === sessionId);
    if (own.length === 0) return;
    for (const arrived of arrivals) arrived.push(...own);
    change({ events: merge(stretch.get().events, own) });
    if (own.some(failedAtDesk)) askForStored();
  }

  return {
    ...{ stretch, load, reload },
    receive(frame) {
      if (frame.type === 'event') add([frame.event]);
      else if (frame.type === 'hello') {
        if (frame.missed && isFollowed && !isPartial && !stretch.get().error) add(frame.missed);
        else void reload();
      } else if (frame.type === 'following') {
        isFollowed = frame.sessionId === sessionId;
        if (isFollowed) revs.withheld = Math.max(revs.withheld, frame.withheld);
        void reloadIfOutdated();
      }
    },
    loadEarlier: () => extend('from'),
    loadLater: () => extend('to'),
    narrow: change,
  };
}
