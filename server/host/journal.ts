import fs from 'node:fs';
import { orNull } from '../contract/errors.ts';
import type { HostEvent, NumberedEvent } from './protocol.ts';

/** A host's events, numbered and kept until the daemon has stored them. */
export type Journal = {
  add(event: HostEvent): NumberedEvent;
  acknowledge(seq: number): void;
  unacknowledged(): NumberedEvent[];
  /** Takes room for `spool` while the disk has some. The file also tells the daemon that this host has listened. */
  reserve(): void;
  /** Leaves them in a file, which the daemon reads once the host has gone. `last` counts only then, and after all others. */
  spool(last?: HostEvent): void;
};

const RESERVED_BYTES = 16_384;

export function createJournal(spoolFile: string, onAdded: (numbered: NumberedEvent) => void): Journal {
  let last = 0;
  let kept: NumberedEvent[] = [];

  /** Writes over the file and fills it up with spaces, so that it never gives back its room. Says whether that worked. */
  function write(events: NumberedEvent[]): boolean {
    const text = JSON.stringify(events);
    const written = orNull(() => {
      const size = fs.statSync(spoolFile, { throwIfNoEntry: false })?.size ?? 0;
      const spaces = ' '.repeat(Math.max(0, Math.max(size, RESERVED_BYTES) - Buffer.byteLength(text)));
      fs.writeFileSync(spoolFile, text + spaces, { mode: 0o600, flag: size > 0 ? 'r+' : 'w' });
    });
    return written !== null;
  }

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
    reserve: () => void write([]),
    spool(event) {
      const final = event ? [{ seq: Number.MAX_SAFE_INTEGER, event }] : [];
      // On a full disk the session goes on, and only a daemon that is connected hears of what does not fit.
      if (!write([...kept, ...final])) write(final);
    },
  };
}
