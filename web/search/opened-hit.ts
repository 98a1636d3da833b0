import { createContext, useContext } from 'react';
import { createStore } from '../kit/store.ts';

/** The hit at which a timeline or a conversation opens. `match` is the text that was found. */
export type OpenedHit = { id: number; position: number; match: string };

/** Set by the search screen for the screen that it opens. */
export const nextHit = createStore<OpenedHit | null>(null);

export const HitContext = createContext<OpenedHit | null>(null);

/** Outlines an element, and scrolls to the first place in it that has the text. */
function show(element: HTMLElement, match: string): void {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && !walker.currentNode.textContent?.includes(match));
  const node = walker.currentNode;
  const at = match && node !== element ? (node.textContent?.indexOf(match) ?? -1) : -1;
  if (at < 0) return void element.scrollIntoView({ block: 'center' });
  const range = new Range();
  range.setStart(node, at);
  range.setEnd(node, at + match.length);
  CSS.highlights?.set('hit', new Highlight(range));
  const scroller = element.closest('.scroller');
  const middle = scroller ? scroller.getBoundingClientRect().top + scroller.clientHeight / 2 : 0;
  scroller?.scrollBy(0, range.getBoundingClientRect().top - middle);
}

const shown = new WeakSet<OpenedHit>();

/** For the element of an event: its id, and the props that mark it and scroll to it once if it is the opened hit. */
export function useHitProps(id: number): {
  'data-event': number;
  'data-hit'?: true;
  ref?: (element: HTMLElement | null) => void;
} {
  const hit = useContext(HitContext);
  if (hit?.id !== id) return { 'data-event': id };
  return {
    'data-event': id,
    'data-hit': true,
    ref(element) {
      if (!element || shown.has(hit)) return;
      shown.add(hit);
      requestAnimationFrame(() => show(element, hit.match));
    },
  };
}
