import fs from 'node:fs';
import { conversationIdOf, shortTitle } from '../claude/records/history.ts';
import { readStretch } from '../claude/records/passages.ts';
import { orNull } from '../contract/errors.ts';
import { fold } from '../contract/fold.ts';
import { LIMITS } from '../contract/limits.ts';
import type { TimelineEvent } from '../contract/timeline.ts';
import type { Records } from '../sessions/records.ts';
import { clip, type Redact } from '../sessions/timeline/preview.ts';
import type { Timeline } from '../sessions/timeline/timeline.ts';
import type { Steps } from '../store/slices.ts';
import type { IndexStore, Passage, TranscriptSource } from './index-store.ts';

/* What goes into the index. Each function yields after a piece of work that takes a few milliseconds. */

export type ReadingDeps = { redact: Redact; timeline: Pick<Timeline, 'nextChanged'>; records: Pick<Records, 'find'> };

const EVENTS_AT_ONCE = 50;
/** SQLite passes over a long run of deleted passages in one go, which for more than this would hold the thread. */
export const MOST_DELETED = 20_000;

const redacted = (text: string, redact: Redact): string => redact(clip(text, redact, LIMITS.commandChars));

function wordsOfEvent(event: TimelineEvent): Pick<Passage, 'kind' | 'text'> | null {
  if (event.type === 'message') return event.state === 'removed' ? null : { kind: 'message', text: event.text };
  // The last word of a reply that is still streaming could be half of a secret.
  if (event.type === 'reply')
    return { kind: 'reply', text: event.final ? event.text : event.text.slice(0, event.text.lastIndexOf(' ') + 1) };
  if (event.type !== 'tool') return null;
  const { command, plan } = event.input;
  if (typeof command === 'string') return { kind: 'command', text: command };
  return typeof plan === 'string' ? { kind: 'reply', text: plan } : null;
}

/** The events that are new or have changed. */
export function* readEvents(store: IndexStore, { redact, timeline, records }: ReadingDeps): Steps {
  for (;;) {
    const events = timeline.nextChanged(store.rev(), EVENTS_AT_ONCE);
    const last = events.at(-1);
    if (!last) return;
    const sessions = new Map(
      [...new Set(events.map(({ sessionId }) => sessionId))].map((id) => [id, records.find(id)]),
    );
    store.db.transaction(() => {
      for (const event of events) {
        const { id, sessionId, position, at } = event;
        const [session, words] = [sessions.get(sessionId), wordsOfEvent(event)];
        const passage = words?.text.trim()
          ? { ...words, text: redacted(words.text, redact), at, event: { id, position } }
          : null;
        if (session) store.setEvent(session, id, passage);
      }
      store.setRev(last.rev);
    });
    yield;
  }
}

export function* forgetSource(store: IndexStore, key: string): Steps {
  while (store.shrinkSource(key)) yield;
}

/** What has been added to a transcript. One that was replaced or cut is read again from its start. */
function* readTranscript(store: IndexStore, redact: Redact, file: string, stat: fs.Stats): Steps {
  const now = { size: stat.size, inode: String(stat.ino), updatedAt: Math.round(stat.mtimeMs) };
  let known = store.transcript(file);
  if (known?.size === now.size && known.inode === now.inode && known.updatedAt === now.updatedAt) return;
  if (known && (known.inode !== now.inode || now.size < known.offset)) {
    yield* forgetSource(store, file);
    known = undefined;
  }
  const blank = { file, conversationId: conversationIdOf(file), folder: '', title: '', titleRank: 0, offset: 0 };
  // It gets its size last, so that a read which was cut short goes on.
  const source: TranscriptSource = { ...blank, ...known, ...now, size: -1 };
  while (source.size < 0) {
    const { passages, cwd = '', titles, end } = readStretch(file, source.offset);
    for (const { text, rank } of titles)
      if (rank > source.titleRank || (rank > 1 && rank === source.titleRank))
        Object.assign(source, { title: redact(shortTitle(text)), titleRank: rank });
    if (end === source.offset || end >= now.size) source.size = now.size;
    Object.assign(source, { folder: source.folder || cwd, offset: end });
    store.extendTranscript(
      source,
      fold(`${source.title} ${redact(source.folder)} ${source.conversationId}`),
      passages.map(({ kind, text, at = now.updatedAt }) => ({ kind, at, text: redacted(text, redact) })),
    );
    yield;
  }
}

/** Brings the index in line with these transcripts, the newest first. */
export function* readTranscripts(store: IndexStore, redact: Redact, files: string[]): Steps {
  const present = new Map<string, fs.Stats>();
  for (const file of files) {
    const stat = orNull(() => fs.statSync(file));
    if (stat?.isFile()) present.set(file, stat);
    yield;
  }
  for (const file of store.transcriptFiles()) if (!present.has(file)) yield* forgetSource(store, file);
  for (const [file, stat] of [...present].sort(([, a], [, b]) => b.mtimeMs - a.mtimeMs)) {
    yield* readTranscript(store, redact, file, stat);
    yield;
  }
}

/** Forgets the events from before a time, and the sessions that have been deleted. For very many it calls `startAgain`. */
export function* forgetDeleted(
  store: IndexStore,
  records: ReadingDeps['records'],
  before: number,
  startAgain: () => void,
): Steps {
  const old = yield* store.passagesBefore(before, MOST_DELETED);
  if (old.length > MOST_DELETED) return startAgain();
  yield* store.deletePassages(old);
  for (const id of store.sessions()) {
    if (!records.find(id)) yield* forgetSource(store, id);
    yield;
  }
}
