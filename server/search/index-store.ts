import { createHash } from 'node:crypto';
import fs from 'node:fs';
import * as z from 'zod';
import { orNull } from '../contract/errors.ts';
import type { PassageKind } from '../contract/search.ts';
import { type Database, openDatabase, removeDatabase } from '../store/database.ts';
import { CountRow } from '../store/json.ts';
import type { Steps } from '../store/slices.ts';
import { indexedWords } from './words.ts';

/** The index can always be made again, so it has no migrations. Raise this to have it rebuilt. */
const FORMAT = 1;

/** Beginnings of this length fit too many words to list, so the index has them as words of their own. */
export const INDEXED_PREFIX = 3;

/** A source is a session's timeline, keyed by its id, or a transcript, keyed by its file. */
const SCHEMA = `
CREATE TABLE progress (stamp TEXT NOT NULL, rev INTEGER NOT NULL);
CREATE TABLE sources (
  id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, folder TEXT NOT NULL, conversation_id TEXT,
  title TEXT NOT NULL DEFAULT '', title_rank INTEGER NOT NULL DEFAULT 0, label TEXT NOT NULL DEFAULT '',
  offset INTEGER NOT NULL DEFAULT 0, inode TEXT NOT NULL DEFAULT '', size INTEGER NOT NULL DEFAULT 0, updated_at INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX sources_by_folder ON sources (folder);
CREATE INDEX sources_by_conversation ON sources (conversation_id);
CREATE TABLE passages (
  id INTEGER PRIMARY KEY, source INTEGER NOT NULL, event_id INTEGER, position REAL,
  kind TEXT NOT NULL, at INTEGER NOT NULL, digest INTEGER NOT NULL, text TEXT NOT NULL
);
CREATE INDEX passages_by_source ON passages (source);
CREATE UNIQUE INDEX passages_by_event ON passages (event_id) WHERE event_id IS NOT NULL;
CREATE INDEX passages_by_digest ON passages (digest) WHERE event_id IS NOT NULL;
CREATE VIRTUAL TABLE words USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'ascii', prefix = ${INDEXED_PREFIX});
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, 'instance');
CREATE TRIGGER forget_words AFTER DELETE ON passages BEGIN DELETE FROM words WHERE rowid = old.id; END`;

/** A passage's id is its time in these units, so the index lists the newest first without sorting. */
export const IDS_PER_MS = 1024;
const LATEST_MS = 4e12;
const DELETED_AT_ONCE = 50;
const LOOKED_AT_ONCE = 2000;

/** One message, reply or command. Its text has been redacted. */
export type Passage = { kind: PassageKind; at: number; text: string; event?: { id: number; position: number } };

export const TranscriptSource = z.object({
  file: z.string(),
  conversationId: z.string(),
  folder: z.string(),
  title: z.string(),
  titleRank: z.number(),
  /** How far it has been read, and how long it was then. */
  offset: z.number(),
  size: z.number(),
  inode: z.string(),
  updatedAt: z.number(),
});
export type TranscriptSource = z.infer<typeof TranscriptSource>;

export const TRANSCRIPT_COLUMNS = `key AS file, conversation_id AS conversationId, folder, title, title_rank AS titleRank,
  offset, size, inode, updated_at AS updatedAt`;

const Text = z.object({ text: z.string() }).transform(({ text }) => text);

const Place = z.object({ id: z.number(), event: z.number().nullable() });

export type IndexStore = ReturnType<typeof openIndexStore>;

export function deleteIndex(file: string): void {
  // A large file's space is freed when its last handle is closed, which can then happen off this thread.
  const handle = orNull(() => fs.openSync(file, 'r'));
  removeDatabase(file);
  if (handle !== null) fs.close(handle, () => {});
}

/** An index of another format or with another `stamp`, or one that is damaged, is deleted. */
function openMatching(file: string, stamp: string): Database {
  const existing = orNull(() => openDatabase(file, [SCHEMA]));
  if (existing && orNull(() => existing.get(Text, 'SELECT stamp AS text FROM progress')) === stamp) return existing;
  existing?.close();
  deleteIndex(file);
  const db = openDatabase(file, [SCHEMA]);
  db.run('INSERT INTO progress VALUES (?, 0)', stamp);
  return db;
}

/** Writes the search index, a database of its own. `stamp` names the settings that its text was redacted with. */
export function openIndexStore(file: string, stamp: string) {
  const db = openMatching(file, `${FORMAT} ${stamp}`);
  const sourceOf = (key: string): number | undefined =>
    db.get(CountRow, 'SELECT id AS count FROM sources WHERE key = ?', key);
  let last = { first: 0, id: 0 };

  function freeId(at: number): number {
    const first = Math.min(Math.max(Math.round(at), 1), LATEST_MS) * IDS_PER_MS;
    let id = first === last.first ? last.id + 1 : first;
    while (db.get(CountRow, 'SELECT 1 AS count FROM passages WHERE id = ?', id)) id++;
    last = { first, id };
    return id;
  }

  function add(source: number, { kind, at, text, event }: Passage): void {
    const words = indexedWords(text).join(' ');
    const digest = createHash('sha1').update(words).digest().readIntBE(0, 6);
    const id = freeId(at);
    const values = [id, source, event?.id ?? null, event?.position ?? null, kind, Math.round(at), digest, text];
    db.run('INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)', ...values);
    db.run('INSERT INTO words (rowid, text) VALUES (CAST(? AS INTEGER), ?)', id, words);
  }

  return {
    db,
    /** The revision of the last event that it has read. */
    rev: (): number => db.get(CountRow, 'SELECT rev AS count FROM progress') ?? 0,
    setRev: (rev: number): void => void db.run('UPDATE progress SET rev = ?', rev),
    /** Makes this the event's passage, or with null leaves it none. */
    setEvent(session: { id: string; project: string }, eventId: number, passage: Passage | null): void {
      const known = db.get(Text, 'SELECT text FROM passages WHERE event_id = ?', eventId);
      if (passage && known === passage.text)
        return void db.run(
          'UPDATE passages SET position = ? WHERE event_id = ?',
          passage.event?.position ?? null,
          eventId,
        );
      if (known !== undefined) db.run('DELETE FROM passages WHERE event_id = ?', eventId);
      if (!passage) return;
      const insert = 'INSERT INTO sources (key, folder) VALUES (?, ?) RETURNING id AS count';
      add(sourceOf(session.id) ?? db.get(CountRow, insert, session.id, session.project) ?? 0, passage);
    },
    sessions: (): string[] => db.all(Text, 'SELECT key AS text FROM sources WHERE conversation_id IS NULL'),
    transcriptFiles: (): string[] => db.all(Text, 'SELECT key AS text FROM sources WHERE conversation_id IS NOT NULL'),
    transcript: (key: string): TranscriptSource | undefined =>
      db.get(TranscriptSource, `SELECT ${TRANSCRIPT_COLUMNS} FROM sources WHERE key = ?`, key),
    /** Adds what was read of a transcript, together with how far that is. */
    extendTranscript(source: TranscriptSource, label: string, passages: Passage[]): void {
      const { file: key, conversationId, folder, title, titleRank, offset, size, inode, updatedAt } = source;
      const sql = `REPLACE INTO sources (id, key, conversation_id, folder, title, title_rank, label, offset, size, inode, updated_at)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id AS count`;
      db.transaction(() => {
        const values = [
          sourceOf(key) ?? null,
          key,
          conversationId,
          folder,
          title,
          titleRank,
          label,
          offset,
          size,
          inode,
          updatedAt,
        ];
        const id = db.get(CountRow, sql, ...values) ?? 0;
        for (const passage of passages) add(id, passage);
      });
    },
    /** Deletes a part of a source. Returns whether there is more to delete. */
    shrinkSource(key: string): boolean {
      const some = 'SELECT id FROM passages WHERE source = ? LIMIT ?';
      if (db.run(`DELETE FROM passages WHERE id IN (${some})`, sourceOf(key) ?? 0, DELETED_AT_ONCE).changes > 0)
        return true;
      db.run('DELETE FROM sources WHERE key = ?', key);
      return false;
    },
    /** The ids of the timelines' passages from before a time. It stops looking once it has more than `most`. */
    *passagesBefore(at: number, most: number): Steps<number[]> {
      const sql = 'SELECT id, event_id AS event FROM passages WHERE id > ? AND id < ? ORDER BY id LIMIT ?';
      const ids: number[] = [];
      for (let after: number | undefined = 0; after !== undefined && ids.length <= most; yield) {
        const rows: z.infer<typeof Place>[] = db.all(Place, sql, after, at * IDS_PER_MS, LOOKED_AT_ONCE);
        ids.push(...rows.flatMap(({ id, event }) => (event === null ? [] : id)));
        after = rows.at(-1)?.id;
      }
      return ids;
    },
    *deletePassages(ids: number[]): Steps {
      const sql = 'DELETE FROM passages WHERE id IN (SELECT value FROM json_each(?))';
      for (let at = 0; at < ids.length; at += DELETED_AT_ONCE) {
        db.run(sql, JSON.stringify(ids.slice(at, at + DELETED_AT_ONCE)));
        yield;
      }
    },
  };
}
