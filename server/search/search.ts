import { setTimeout as sleep } from 'node:timers/promises';
import type { Rights } from '../access/rights.ts';
import { Refusal } from '../contract/errors.ts';
import type { Actor } from '../contract/rights.ts';
import type { ConversationPage, Hit, Hits } from '../contract/search.ts';
import type { Conversation } from '../contract/sessions.ts';
import type { PathChecks } from '../policy-files/path-checks.ts';
import type { Starting } from '../sessions/lifecycle/starting.ts';
import type { Records } from '../sessions/records.ts';
import type { Indexer } from './indexer.ts';
import {
  type Found,
  findPassages,
  findTranscripts,
  indexedFolders,
  passagesAround,
  type Scope,
  transcriptWithId,
} from './queries.ts';
import { excerptFor } from './words.ts';

/** Finds words in the timelines and the earlier conversations that someone may see. */
export type Search = {
  find(actor: Actor, query: string, before?: number): Promise<Hits>;
  read(actor: Actor, conversationId: string, around?: number): ConversationPage;
  /** Those that can be resumed. */
  conversations(actor: Actor, query?: string): Promise<{ conversations: Conversation[]; isIndexing?: boolean }>;
};

type SearchDeps = {
  rights: Rights;
  pathChecks: Pick<PathChecks, 'isRestrictedFolder'>;
  records: Pick<Records, 'find'>;
  indexer: Indexer;
  resumable: Starting['conversations'];
};

export const HITS_PER_PAGE = 30;
const PASSAGES_PER_SIDE = 20;
/** A query waits this long for the latest events, and the list of conversations that long for the latest transcripts. */
const EVENTS_WAIT_MS = 300;
const TRANSCRIPTS_WAIT_MS = 5000;
/** A query starts a look for new transcripts, which it does not wait for, unless there was one within this time. */
const LOOK_AGAIN_MS = 5000;

const within = (ms: number, work: Promise<void>): Promise<void> =>
  Promise.race([work, sleep(ms, undefined, { ref: false })]);

export function createSearch({ rights, pathChecks, records, indexer, resumable }: SearchDeps): Search {
  /** Conversations from outside aipager have no known author, so they are for those who may work anywhere. */
  const mayReadTranscriptsOf = (actor: Actor, folder: string): boolean =>
    rights.can(actor, 'start_anywhere') &&
    rights.can(actor, 'view', folder) &&
    (rights.can(actor, 'any_workspace') || !pathChecks.isRestrictedFolder(folder));

  function scopeOf(actor: Actor): Scope {
    const isUnbound = rights.roleOf(actor).folders === null;
    const readsAll = isUnbound && rights.can(actor, 'start_anywhere') && rights.can(actor, 'any_workspace');
    const folders = readsAll ? [] : indexer.use(({ db }) => indexedFolders(db)).filter(Boolean);
    return {
      timelines: isUnbound ? null : folders.filter((folder) => rights.can(actor, 'view', folder)),
      transcripts: readsAll ? null : folders.filter((folder) => mayReadTranscriptsOf(actor, folder)),
    };
  }

  function hitsOf(actor: Actor, found: Found[], query: string): Hit[] {
    const ids = new Set(found.flatMap(({ key, eventId }) => (eventId === null ? [] : key)));
    const sessions = new Map([...ids].map((id) => [id, records.find(id)]));
    return found.flatMap(({ id, key, folder, title, kind, at, text, conversationId, eventId, position }): Hit[] => {
      const hit = { id, kind, at, excerpt: excerptFor(text, query) };
      if (conversationId) return [{ ...hit, sessionId: null, conversationId, title, folder }];
      const session = sessions.get(key);
      if (!session || eventId === null || position === null || !rights.can(actor, 'view', session.project)) return [];
      return [
        { ...hit, sessionId: key, event: { id: eventId, position }, title: session.name, folder: session.project },
      ];
    });
  }

  return {
    async find(actor, query, before) {
      rights.require(actor, 'view');
      await within(EVENTS_WAIT_MS, indexer.catchUpEvents());
      const scope = scopeOf(actor);
      const found = indexer.use(({ db }) => findPassages(db, query, scope, { before, count: HITS_PER_PAGE + 1 }));
      if (rights.can(actor, 'start_anywhere')) void indexer.catchUpTranscripts(LOOK_AGAIN_MS);
      const hits = hitsOf(actor, found.slice(0, HITS_PER_PAGE), query);
      return { hits, more: found.length > HITS_PER_PAGE, isIndexing: indexer.isIndexing() };
    },
    read(actor, conversationId, around = Number.MAX_SAFE_INTEGER) {
      rights.require(actor, 'start_anywhere');
      const source = indexer.use(({ db }) => transcriptWithId(db, conversationId));
      if (!source || !mayReadTranscriptsOf(actor, source.folder))
        throw new Refusal('not_found', 'There is no such conversation. Claude Code deletes old ones.');
      const [earlier, later] = indexer.use(({ db }) => passagesAround(db, source.file, around, PASSAGES_PER_SIDE + 1));
      return {
        title: source.title,
        cwd: source.folder,
        passages: [...earlier.slice(-PASSAGES_PER_SIDE), ...later.slice(0, PASSAGES_PER_SIDE)],
        hasEarlier: earlier.length > PASSAGES_PER_SIDE,
        hasLater: later.length > PASSAGES_PER_SIDE,
      };
    },
    async conversations(actor, query = '') {
      if (!query.trim()) return { conversations: await resumable(actor) };
      rights.require(actor, 'start_anywhere');
      let isIndexing = true;
      await within(
        TRANSCRIPTS_WAIT_MS,
        indexer.catchUpTranscripts(0).then(() => {
          isIndexing = false;
        }),
      );
      const found = indexer
        .use(({ db }) => findTranscripts(db, query))
        .filter(({ folder }) => mayReadTranscriptsOf(actor, folder));
      const among = found.map(({ conversationId: id, folder: cwd, title, updatedAt, file }) => ({
        id,
        cwd,
        title,
        updatedAt,
        file,
      }));
      return { conversations: await resumable(actor, among), ...(isIndexing && { isIndexing }) };
    },
  };
}
