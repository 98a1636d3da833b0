import type { LiveFrame } from './live.ts';
import type { TimelineEvent } from './timeline.ts';

/* Both ends of a socket remember the latest replies that it has carried, so that a change can be sent alone. */

type ReplyEvent = Extract<TimelineEvent, { type: 'reply' }>;
type ReplyFrame = Extract<LiveFrame, { type: 'reply' }>;

/** A reply changes again when the turn's answer and the transcript confirm it, which may be a few replies later. */
const REMEMBERED = 8;

function remember(replies: Map<number, ReplyEvent>, reply: ReplyEvent): void {
  replies.delete(reply.id);
  replies.set(reply.id, reply);
  for (const id of replies.keys()) if (replies.size > REMEMBERED) replies.delete(id);
}

/** Null when a field has gone, which a change cannot say. */
function changeOf(before: ReplyEvent, now: ReplyEvent): ReplyFrame | null {
  const { id, rev, text, ...fields } = now;
  const [old, current] = [new Map(Object.entries(before)), new Map(Object.entries(now))];
  if ([...old].some(([name, value]) => value !== undefined && current.get(name) === undefined)) return null;
  const rest = Object.entries(fields).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(old.get(name)),
  );
  let keep = 0;
  while (keep < text.length && text[keep] === before.text[keep]) keep++;
  return {
    type: 'reply',
    id,
    rev,
    keep,
    text: text.slice(keep),
    rest: rest.length > 0 ? Object.fromEntries(rest) : undefined,
  };
}

/** The daemon's end. Give it replies that are redacted whole: a secret that a later piece completes is then taken back. */
export function createReplyShortener(): (reply: ReplyEvent) => LiveFrame {
  const sent = new Map<number, ReplyEvent>();
  return (reply) => {
    const before = sent.get(reply.id);
    remember(sent, reply);
    return (before && changeOf(before, reply)) ?? { type: 'event', event: reply };
  };
}

/** The app's end, which must see every frame. It makes an `event` of each `reply`, or null of one that it cannot place. */
export function createReplyRestorer(): (frame: LiveFrame) => LiveFrame | null {
  const received = new Map<number, ReplyEvent>();
  return (frame) => {
    if (frame.type === 'event' && frame.event.type === 'reply') remember(received, frame.event);
    if (frame.type !== 'reply') return frame;
    const before = received.get(frame.id);
    if (!before) return null;
    const event = { ...before, ...frame.rest, rev: frame.rev, text: before.text.slice(0, frame.keep) + frame.text };
    remember(received, event);
    return { type: 'event', event };
  };
}
