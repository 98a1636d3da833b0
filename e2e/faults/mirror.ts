import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from '../harness/api.ts';

export type Mirror = ReturnType<typeof openMirror>;

/** A message that waited on the hub gets another id on its machine, and each machine numbers its own events. */
export const keyOf = ({ sessionId, type, messageId, id }) => `${sessionId} ${type === 'message' ? messageId : id}`;

/** With the messages that only the hub has. */
export async function wholeTimeline(api: Api, sessionId: string) {
  const route = `/api/sessions/${sessionId}/events`;
  const newest = await api.get(route);
  const events = [...newest.events];
  for (let page = newest; page.more; events.unshift(...page.events))
    page = await api.get(`${route}?before=${events[0].position}`);
  return { events: [...events, ...newest.unsent.filter(({ id }) => id < 0)], isOffline: newest.isOffline };
}

/**
 * What an open app shows: it knows what its WebSocket tells it, resumes from the last revision that it saw, and fetches
 * its timelines only when it is told that it has missed too much.
 */
export function openMirror(api: Api, onRequest: (card) => void) {
  const events = new Map();
  const pending = new Map();
  /** Also those that a later event with the same id has replaced. */
  const messages = new Map<string, string>();
  /** When each event was first shown in the state that it has now. */
  const since = new Map<string, { state: string; at: number }>();
  let live: Awaited<ReturnType<Api['live']>> | null = null;
  let rev = 0;
  let isOpen = true;

  function request(card): void {
    pending.set(card.id, card);
    onRequest(card);
  }

  /** The sessions whose timelines must be fetched at the next `hello`. */
  const lacking = new Set<string>();

  function merge(event): void {
    const key = keyOf(event);
    if (event.rev <= (events.get(key)?.rev ?? -1)) return;
    events.set(key, event);
    if (since.get(key)?.state !== event.state) since.set(key, { state: event.state, at: Date.now() });
  }

  async function reload(sessionId: string): Promise<void> {
    const loaded = await wholeTimeline(api, sessionId).catch(() => null);
    loaded?.events.forEach(merge);
    if (loaded && !loaded.isOffline) lacking.delete(sessionId);
  }

  function apply(frame): void {
    if (frame.type === 'hello') {
      pending.clear();
      frame.approvals.forEach(request);
      if (frame.missed === null) events.clear();
      for (const { id } of frame.sessions)
        if (frame.missed === null || lacking.has(id)) void reload(lacking.add(id) && id);
      frame.missed?.forEach(merge);
      rev = frame.rev;
    } else if (frame.type === 'event') {
      merge(frame.event);
      if (frame.event.type === 'message') messages.set(frame.event.messageId, frame.event.text);
      rev = frame.event.rev;
    } else if (frame.type === 'approval') request(frame.approval);
    else if (frame.type === 'approval_closed') pending.delete(frame.id);
  }

  async function follow(): Promise<void> {
    for (; isOpen; await sleep(200)) {
      live = await api.live({ after: rev }).catch(() => null);
      live?.socket.on('message', () => live.frames.splice(0).forEach(apply));
      await live?.closed;
      live = null;
    }
  }
  void follow();

  return {
    events,
    pending,
    messages,
    since,
    /** Cuts the connection with no goodbye. False if there was none. */
    drop(): boolean {
      live?.socket.terminate();
      return live !== null;
    },
    close() {
      isOpen = false;
      live?.socket.terminate();
    },
  };
}
