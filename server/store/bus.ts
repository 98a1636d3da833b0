import type { Approval, Outcome } from '../contract/approvals.ts';
import type { EstopState, Topic } from '../contract/live.ts';
import type { Person } from '../contract/rights.ts';
import type { Session } from '../contract/sessions.ts';
import type { TimelineEvent } from '../contract/timeline.ts';

/** What the core records. Nothing here is redacted or filtered by role: an adapter does that for its reader. */
export type CoreEvent =
  | { type: 'session'; session: Session }
  | { type: 'event'; event: TimelineEvent }
  /** A request was opened or changed. */
  | { type: 'approval'; approval: Approval }
  /** Sent again when later events correct the outcome. */
  | { type: 'approval_closed'; approval: Approval; outcome: Outcome }
  /** A turn's final answer, as Markdown. A host's events may be replayed after a crash, so use `key` to send it once. */
  | { type: 'answer'; key: string; sessionId: string; authors: Person[]; text: string }
  /** An API error, a crash, a message that could not be delivered. */
  | { type: 'trouble'; key: string; sessionId: string; authors: Person[]; text: string; detail?: string }
  | { type: 'estop'; estop: EstopState }
  /** The Mini App's public address, or null while there is none that works. */
  | { type: 'address'; url: string | null }
  | { type: 'changed'; topic: Topic; sessionId?: string };

export type Bus = {
  /** Listeners run at once, inside the publisher's transaction: what they store is kept or lost with it. */
  publish(event: CoreEvent): void;
  /** Returns the function that unsubscribes. */
  subscribe(listener: (event: CoreEvent) => void): () => void;
};

export function createBus(onError: (error: unknown) => void): Bus {
  const listeners = new Set<(event: CoreEvent) => void>();
  return {
    publish(event) {
      for (const listener of listeners) {
        try {
          listener(event);
        } catch (error) {
          onError(error);
        }
      }
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}
