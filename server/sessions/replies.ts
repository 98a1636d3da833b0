import type { PayloadOf } from '../../hook/payloads.ts';
import { turnKey } from './authors.ts';
import { watchForInjection } from './injection.ts';
import type { Parts } from './parts.ts';

/** Puts Claude's replies together from pieces, which may come out of order, and after the call or the Stop that follows them. */
export type Replies = {
  /** The turn's last words, whole. They stand, whatever became of their pieces. */
  finish(id: string, turn: string, text: string, shown?: 'hidden'): void;
  /** No more will come of a reply that is still streaming. */
  close(id: string): void;
};

type Reply = {
  key: string;
  turn: string;
  text: string;
  next: number;
  stored: number;
  early: Map<number, Piece>;
  final: boolean;
};
type Piece = PayloadOf<'MessageDisplay'>;
type Stream = { replies: Map<string, Reply>; finished?: { turn: string; text: string; position?: number } };

/** A reply is stored and sent whole each time, so a long one is written only when it has grown by this share. */
const GROWTH = 1.02;
/** More than a phrase of the injection guard spans. */
const OVERLAP = 2000;
const KEPT = 8;

export function createReplies(parts: Parts): Replies {
  const { guards, timeline, hosts, calls } = parts;
  const streams = new Map<string, Stream>();

  function streamOf(id: string): Stream {
    const stream = streams.get(id) ?? { replies: new Map() };
    streams.set(id, stream);
    return stream;
  }

  function store(id: string, key: string, text: string, final: boolean, position?: number): number {
    const event = timeline.put(id, key, { type: 'reply', text, final }, position);
    const warning = final && guards.receipts.check(id, text);
    if (warning) timeline.put(id, `receipts:${key}`, { type: 'notice', level: 'warning', text: warning });
    return event.position;
  }

  /** The model cannot speak while its calls are unanswered, so words that arrive then were said before them. */
  function placeOfLate(id: string, turn: string, { finished }: Stream): number | undefined {
    const call = calls.open(id).find(({ by }) => by === turn);
    const after = finished?.turn === turn ? finished.position : call && calls.shown(id, call.id)?.position;
    return after && after - 0.5;
  }

  function replyOf(id: string, { replies }: Stream, { message_id, prompt_id, index }: Piece): Reply {
    const key = `reply:${message_id}`;
    const known = replies.get(key);
    if (known) return known;
    // Its first pieces were stored before the daemon restarted.
    const { text = '', final = false } = timeline.find(id, key, 'reply') ?? {};
    const reply = {
      key,
      turn: turnKey(prompt_id),
      text,
      next: text ? index : 0,
      stored: text.length,
      early: new Map(),
      final,
    };
    replies.set(key, reply);
    for (const old of [...replies.keys()].slice(0, -KEPT)) replies.delete(old);
    return reply;
  }

  function take(id: string, piece: Piece): void {
    const stream = streamOf(id);
    const reply = replyOf(id, stream, piece);
    if (reply.final) return;
    const scanned = Math.max(0, reply.text.length - OVERLAP);
    reply.early.set(piece.index, piece);
    for (let due = reply.early.get(reply.next); due; due = reply.early.get(reply.next)) {
      reply.early.delete(reply.next++);
      reply.text += due.delta;
      reply.final = due.final;
    }
    watchForInjection(parts, id, reply.turn, reply.text.slice(scanned));
    const isRepeat = stream.finished?.turn === reply.turn && isStartOf(stream.finished.text, reply.text);
    if (
      !reply.text.trim() ||
      (isRepeat && reply.stored === 0) ||
      (!reply.final && reply.text.length < reply.stored * GROWTH)
    )
      return;
    store(id, reply.key, reply.text, reply.final, reply.stored > 0 ? undefined : placeOfLate(id, reply.turn, stream));
    reply.stored = reply.text.length;
  }

  hosts.listen((id, heard) => {
    if (heard.type === 'hook' && heard.payload.hook_event_name === 'MessageDisplay') take(id, heard.payload);
    else if (heard.type === 'exit' || heard.type === 'lost') streams.delete(id);
  });

  return {
    finish(id, turn, text, shown) {
      const stream = streamOf(id);
      stream.finished = { turn, text };
      if (shown === 'hidden' || !text.trim()) return;
      // Read from the timeline, since its pieces may have been stored before the daemon restarted.
      const last = timeline.lastWords(id);
      const key = last && isStartOf(text, last.text) ? last.key : `reply:${turn}:${timeline.rev()}`;
      const streamed = stream.replies.get(key);
      if (streamed) streamed.final = true;
      stream.finished.position = store(id, key, text, true);
    },
    close(id) {
      for (const reply of streams.get(id)?.replies.values() ?? []) {
        if (!reply.final && reply.stored > 0) store(id, reply.key, reply.text, true);
      }
    },
  };
}

const isStartOf = (whole: string, start: string): boolean => whole.trim().startsWith(start.trim());
