import { type RefObject, useEffect, useRef } from 'react';
import type { TimelineEvent } from '../../server/contract/timeline.ts';
import type { Bounds } from './feed.ts';
import type { Timeline } from './timeline.ts';

/** So many events stay on each side of what is on screen. */
const KEPT = 150;
/** Fewer than this are not worth letting go. */
const SLACK = 100;
/** How far back the start of a subagent is kept, so that its calls stay folded into it. */
const FURTHEST_PARENT = 1000;

/** One end of the events that is far enough from those on screen to be let go, the longer one first. */
export function boundsFor(events: TimelineEvent[], onScreen: { first: number; last: number }): Bounds | null {
  let start = Math.max(0, onScreen.first - KEPT);
  const calls = events.map((event) => (event.type === 'tool' ? event : null));
  const indexes = new Map(calls.flatMap((call, at) => (call ? [[call.toolUseId, at]] : [])));
  for (let at = events.length - 1; at >= start; at--) {
    const parentAt = indexes.get(calls[at]?.parent ?? '') ?? start;
    if (parentAt >= onScreen.first - FURTHEST_PARENT) start = Math.min(start, parentAt);
  }
  const end = Math.min(events.length - 1, onScreen.last + KEPT);
  const after = events.length - 1 - end;
  if (Math.max(start, after) < SLACK) return null;
  return start >= after ? { from: events[start]?.position ?? 0 } : { to: events[end]?.position ?? 0 };
}

/** The indexes of the nearest rows above and below the screen. A subagent's rows are drawn out of order, inside its own. */
function rangeOnScreen(box: HTMLElement, events: TimelineEvent[]): { first: number; last: number } {
  const indexes = new Map(events.map(({ id }, at) => [String(id), at]));
  const { top, bottom } = box.getBoundingClientRect();
  const shown: number[] = [];
  let [above, below] = [0, events.length - 1];
  for (const row of box.querySelectorAll<HTMLElement>('[data-event]')) {
    const at = indexes.get(row.dataset.event ?? '');
    if (at === undefined) continue;
    const place = row.getBoundingClientRect();
    if (place.bottom < top) above = Math.max(above, at);
    else if (place.top > bottom) below = Math.min(below, at);
    else shown.push(at);
  }
  return { first: Math.min(above, below, ...shown), last: Math.max(above, below, ...shown) };
}

/**
 * Lets go of events that are far off screen, so that a new one costs the same however long the timeline has been open.
 * `followsEnd`: the newest events are about to be scrolled to, so they stay.
 */
export function useNarrowing(
  { data, narrow }: Timeline,
  scroller: RefObject<HTMLElement | null>,
  followsEnd: () => boolean,
): void {
  const lookedAt = useRef(0);
  useEffect(() => {
    const box = scroller.current;
    if (!data || !box) return;
    lookedAt.current = Math.min(lookedAt.current, data.length);
    if (data.length < Math.max(KEPT + SLACK, lookedAt.current + SLACK / 2)) return;
    const { first, last } = rangeOnScreen(box, data);
    const bounds = boundsFor(data, { first, last: followsEnd() ? data.length - 1 : last });
    if (bounds) narrow(bounds);
    else lookedAt.current = data.length;
  }, [data]);
}
