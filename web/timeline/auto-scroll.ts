import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from 'react';

const NEAR_END_PX = 48;

export type AutoScroll = {
  scroller: RefObject<HTMLDivElement | null>;
  /** False once the person has scrolled away from the end. */
  following: boolean;
  toEnd: () => void;
  /** Stays where it is through the next growth, as when a line is unfolded. */
  hold: () => void;
  /** As `following`, at this very moment. */
  isPinned: () => boolean;
  /** Makes up for content that came or went above, which is not the person scrolling. */
  moveTo: (top: number) => void;
};

/** Keeps a scroller at its end while its content grows, unless the person is reading further up. */
export function useAutoScroll(): AutoScroll {
  const scroller = useRef<HTMLDivElement>(null);
  const pinned = useRef(true);
  const lastTop = useRef(0);
  const [following, setFollowing] = useState(true);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return;
    let introduced: Element | null = null;

    const note = (): void => {
      pinned.current = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX;
      setFollowing(pinned.current);
    };
    const onScroll = (): void => {
      // Content can grow between our own jump and its scroll event, so only scrolling up stops following.
      if (!pinned.current || box.scrollTop < lastTop.current) note();
      lastTop.current = box.scrollTop;
    };
    const observer = new ResizeObserver(() => {
      if (pinned.current) {
        // A request taller than the screen is shown from its first line, not from its buttons.
        const request = box.querySelector<HTMLElement>('.request');
        box.scrollTop = request && request !== introduced ? request.offsetTop - 4 : box.scrollHeight;
        introduced = request;
        lastTop.current = box.scrollTop;
      }
      note();
    });

    for (const element of [box, ...box.children]) observer.observe(element);
    box.addEventListener('scroll', onScroll, { passive: true });
    return () => {
      observer.disconnect();
      box.removeEventListener('scroll', onScroll);
    };
  }, []);

  return {
    scroller,
    following,
    toEnd(): void {
      pinned.current = true;
      setFollowing(true);
      scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
    },
    isPinned: () => pinned.current,
    moveTo: useCallback((top) => {
      if (!scroller.current) return;
      scroller.current.scrollTop = top;
      lastTop.current = scroller.current.scrollTop;
    }, []),
    hold: useCallback(() => {
      pinned.current = false;
    }, []),
  };
}
