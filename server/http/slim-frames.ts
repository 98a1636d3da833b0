import type { LiveFrame } from '../contract/live.ts';
import { createReplyShortener } from '../contract/reply-frames.ts';
import type { Redactor } from '../guards/redactor.ts';

/**
 * Turns whole frames into what one socket that asked for `slim` is sent. It knows only the frames that it is given,
 * which must be all of those that the socket's person may see, in order.
 */
export type SlimFrames = {
  /** The text to send, if any. `whole` gives that of the frame as it is, which other sockets may share. */
  textOf(frame: LiveFrame, whole: () => string): string | null;
  /** Returns the text of the answer. */
  follow(sessionId: string | null): string;
};

/** Well below the number of events that a reconnect can catch up with. */
const SKIPPED_EVERY = 100;

export function createSlimFrames(redact: Redactor['redactValue'], firstFollowed?: string): SlimFrames {
  const shorten = createReplyShortener();
  /** By session, the revision of the last event that was not sent. */
  const withheld = new Map<string, number>();
  let followed = firstFollowed ?? null;
  let leftOut = new Set<string>();
  let skipped = 0;

  /** Home shows an ended session's failure until someone has seen it, and a card reads its session. */
  function slimHello(hello: Extract<LiveFrame, { type: 'hello' }>): LiveFrame {
    const named = new Set([followed, ...hello.approvals.map(({ sessionId }) => sessionId)]);
    const unneeded = hello.sessions.filter(({ id, ended, trouble }) => ended && !trouble && !named.has(id));
    leftOut = new Set(unneeded.map(({ id }) => id));
    return {
      ...hello,
      sessions: hello.sessions.filter(({ id }) => !leftOut.has(id)),
      leftOut: leftOut.size,
      missed: followed === null ? [] : (hello.missed?.filter(({ sessionId }) => sessionId === followed) ?? null),
    };
  }

  return {
    textOf(frame, whole) {
      if (frame.type === 'hello') return JSON.stringify(redact(slimHello(frame)));
      if (frame.type === 'session' && leftOut.delete(frame.session.id))
        return JSON.stringify(redact({ ...frame, leftOut: leftOut.size }));
      if (frame.type !== 'event') return whole();
      const { event } = frame;
      const { type, sessionId, rev } = event;
      if (sessionId === followed) return event.type === 'reply' ? JSON.stringify(shorten(redact(event))) : whole();
      // Home confirms the end of a turn, so that the chat need not ring for it.
      if (type === 'turn') return whole();
      withheld.set(sessionId, rev);
      const isDue = ++skipped % SKIPPED_EVERY === 0;
      return isDue ? JSON.stringify({ type: 'skipped', rev } satisfies LiveFrame) : null;
    },
    follow(sessionId) {
      followed = sessionId;
      const frame = { type: 'following', sessionId, withheld: withheld.get(sessionId ?? '') ?? 0 } satisfies LiveFrame;
      return JSON.stringify(frame);
    },
  };
}
