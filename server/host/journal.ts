import type { HostEvent, Numbered } from './protocol.ts';

/** A host's events, numbered and kept until the daemon has stored them. */
export type Journal = {
  add(event: HostEvent): Numbered;
  acknowledge(seq: number): void;
  unacknowledged(): Numbered[];
};

export function createJournal(onAdded: (numbered: Numbered) => void): Journal {
  let last = 0;
  let kept: Numbered[] = [];
  return {
    add(event) {
      const numbered = { seq: ++last, event };
      kept.push(numbered);
      onAdded(numbered);
      return numbered;
    },
    acknowledge(seq) {
      kept = kept.filter((numbered) => numbered.seq > seq);
    },
    unacknowledged: () => kept,
  };
}
