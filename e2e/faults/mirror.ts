import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from '../harness/api.ts';

export type Mirror = ReturnType<typeof openMirror>;

/** What an open app shows: it knows only what its WebSocket tells it, and resumes from the last revision that it saw. */
export function openMirror(api: Api, onRequest: (card) => void) {
  const events = new Map();
  const pending = new Map();
  /** Also those that a later event with the same id has replaced. */
  const messages = new Map<string, string>();
  let live: Awaited<ReturnType<Api['live']>> | null = null;
  let rev = 0;
  let isOpen = true;

  function request(card): void {
    pending.set(card.id, card);
    onRequest(card);
  }

  function apply(frame): void {
    if (frame.type === 'hello') {
      pending.clear();
      frame.approvals.forEach(request);
      // The app would fetch its timelines again, so only what comes later can be out of step.
      if (frame.missed === null) events.clear();
      for (const event of frame.missed ?? []) events.set(event.id, event);
      rev = frame.rev;
    } else if (frame.type === 'event') {
      events.set(frame.event.id, frame.event);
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
