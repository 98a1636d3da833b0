import type { Rights } from '../access/rights.ts';
import type { Changes } from '../changes/changes.ts';
import type { Guards } from '../guards/guards.ts';
import type { Redactor } from '../guards/redactor.ts';
import type { Base } from '../store/base.ts';
import type { Seat, Walls } from '../walls/walls.ts';
import { type Authors, createAuthors } from './authors.ts';
import { type Calls, createCalls } from './calls.ts';
import { createHosts, type Hosts } from './hosts.ts';
import { createRecords, type Records } from './records.ts';
import { createSnapshots, type Snapshots } from './snapshots.ts';
import { createTimeline, type Timeline } from './timeline.ts';

export type Needs = Base & { rights: Rights; walls: Walls; guards: Guards<Seat>; redactor: Redactor; changes: Changes };

/** What sessions and approvals are both built on. Nothing here checks an actor's rights. */
export type Parts = Needs & {
  records: Records;
  timeline: Timeline;
  hosts: Hosts;
  authors: Authors;
  calls: Calls;
  snapshots: Snapshots;
};

export function createParts(needs: Needs): Parts {
  const stored = { ...needs, records: createRecords(needs), timeline: createTimeline(needs) };
  return {
    ...stored,
    hosts: createHosts(stored),
    authors: createAuthors(stored),
    calls: createCalls(stored),
    snapshots: createSnapshots(stored),
  };
}
