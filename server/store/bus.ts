import type { Approval, Outcome } from '../contract/approvals.ts';
import type { NewDraft } from '../contract/drafts.ts';
import type { EstopState, Topic } from '../contract/live.ts';
import type { Session } from '../contract/sessions.ts';
import type { TimelineEvent } from '../contract/timeline.ts';
import type { Database } from './database.ts';

/** What the core has stored. Nothing here is redacted or filtered by role: an adapter does that for its reader. */
export type CoreEvent =
  | { type: 'session'; session: Session }
  | { type: 'event'; event: TimelineEvent }
  /** A request was opened or changed. */
  | { type: 'approval'; approval: Approval }
  /** Sent again when later events correct the outcome. */
  | { type: 'approval_closed'; approval: Approval; outcome: Outcome }
  | { type: 'estop'; estop: EstopState }
  /** The Mini App's public address, or null while there is none that works. */
  | { type: 'address'; url: string | null }
  /** Someone has taken back changes to these files or, with `isUndo`, brought them back. */
  | { type: 'reverted'; sessionId: string; paths: string[]; isUndo: boolean }
  /** `people`: the ids of the one person whose draft it is. */
  | { type: 'draft'; people: number[]; draft: NewDraft }
  /** A linked machine has changed: its `state`, `all` that it shows, or also `timelines` in ways that no event told. */
  | { type: 'machines'; outdates: 'state' | 'all' | 'timelines' }
  | { type: 'changed'; topic: Topic; sessionId?: string; count?: number };

/**
 * Announces changes once their transaction is stored, and never if it is rolled back. Subscribers cannot affect it and
 * do not depend on each other's order. What must be stored with a change is a direct call instead.
 */
export type Bus = {
  publish(event: CoreEvent): void;
  /** Returns the function that unsubscribes. */
  subscribe(listener: (event: CoreEvent) => void): () => void;
};

export function createBus(db: Pick<Database, 'afterCommit'>, onError: (error: unknown) => void): Bus {
  const listeners = new Set<(event: CoreEvent) => void>();

  function deliver(event: CoreEvent): void {
    for (const listener of listeners) {
      try {
        listener(event);
      } catch (error) {
        onError(error);
      }
    }
  }

  return {
    publish: (event) => db.afterCommit(() => deliver(event)),
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}
