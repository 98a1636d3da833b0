import path from 'node:path';
import { transcriptFiles } from '../claude/records/history.ts';
import { messageOf, Refusal } from '../contract/errors.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { ownTurn, type Steps, slice } from '../store/slices.ts';
import { deleteIndex, type IndexStore, openIndexStore } from './index-store.ts';
import { forgetDeleted, type ReadingDeps, readEvents, readTranscripts } from './reading.ts';

/** Keeps the index up to date in the background. The two functions that catch up never reject. */
export type Indexer = {
  /** Runs a query. A damaged index is deleted, to be made again. */
  use<Result>(query: (store: IndexStore) => Result): Result;
  catchUpEvents(): Promise<void>;
  /** Looks for new and grown transcripts, unless a look began within that time. */
  catchUpTranscripts(maxAgeMs: number): Promise<void>;
  isIndexing(): boolean;
  stop(): void;
};

export type IndexerDeps = Pick<Infrastructure, 'paths' | 'settings' | 'bus' | 'log'> &
  ReadingDeps & { claudeHomes(): string[] };

/** A streaming reply changes many times a second. */
const EVENT_DELAY_MS = 3000;
const LOOK_EVERY_MS = 15 * 60_000;
const DAY_MS = 24 * 60 * 60_000;

/** Runs one round of work at a time. A request during a round gets one more, which sees all that came before it. */
function inRounds(work: () => Promise<void>): { request(): Promise<void>; current(): Promise<void> | undefined } {
  let latest: Promise<void> | undefined;
  let isQueued = false;
  return {
    current: () => latest,
    request() {
      if (latest && isQueued) return latest;
      isQueued = true;
      const round = (latest ?? Promise.resolve()).then(async () => {
        isQueued = false;
        await work();
        if (latest === round) latest = undefined;
      });
      latest = round;
      return round;
    },
  };
}

export function startIndexer(deps: IndexerDeps): Indexer {
  const { paths, settings, bus, log, redact, records } = deps;
  const file = path.join(paths.stateDir, 'search.db');
  let opened: { store: IndexStore; stamp: string } | undefined;
  let isStopped = false;
  let lookedAt = Number.NEGATIVE_INFINITY;
  let eventTimer: NodeJS.Timeout | undefined;

  function close(): void {
    opened?.store.db.close();
    opened = undefined;
    lookedAt = Number.NEGATIVE_INFINITY;
  }

  /** What was redacted under other settings is not kept. */
  function currentStore(): IndexStore {
    const stamp = JSON.stringify(settings.get().security.leak_detection);
    if (opened && opened.stamp !== stamp) close();
    opened ??= { store: openIndexStore(file, stamp), stamp };
    return opened.store;
  }

  function use<Result>(work: (store: IndexStore) => Result): Result {
    try {
      return work(currentStore());
    } catch (error) {
      if (!/malformed|corrupt|not a database/.test(messageOf(error))) throw error;
      log.warn({ err: error }, 'the search index is damaged');
      close();
      deleteIndex(file);
      throw new Refusal('unavailable', 'The search index was damaged, and is made again. Try again in a moment.');
    }
  }

  /** Begins again if the index is replaced meanwhile. */
  async function run(work: (store: IndexStore) => Steps): Promise<void> {
    let running: { store: IndexStore; steps: Steps } | undefined;
    const goesOn = (store: IndexStore): boolean => {
      if (running?.store !== store) running = { store, steps: work(store) };
      return !slice(running.steps).done;
    };
    try {
      do await ownTurn();
      while (!isStopped && use(goesOn));
    } catch (error) {
      log.warn({ err: error }, 'the search index could not be brought up to date');
    }
  }

  const events = inRounds(() => run((store) => readEvents(store, deps)));
  function startAgain(): void {
    close();
    deleteIndex(file);
    void events.request();
  }

  const transcripts = inRounds(async () => {
    lookedAt = performance.now();
    const files = await transcriptFiles(deps.claudeHomes());
    const days = settings.get().history.retention_days;
    await run((store) => forgetDeleted(store, records, days > 0 ? Date.now() - days * DAY_MS : 0, startAgain));
    await run((store) => readTranscripts(store, redact, files));
  });

  function catchUp(): void {
    if (isStopped) return;
    void events.request();
    void transcripts.request();
  }

  const unsubscribe = bus.subscribe((event) => {
    if (event.type === 'changed' && event.topic === 'sessions') catchUp();
    if (event.type !== 'event') return;
    eventTimer ??= setTimeout(() => {
      eventTimer = undefined;
      void events.request();
    }, EVENT_DELAY_MS).unref();
  });
  settings.onChange((now, before) => {
    const decisive = ({ security }: typeof now): string => JSON.stringify(security.leak_detection);
    if (decisive(now) !== decisive(before)) catchUp();
  });
  const timers = [setTimeout(catchUp, EVENT_DELAY_MS).unref(), setInterval(catchUp, LOOK_EVERY_MS).unref()];

  return {
    use,
    catchUpEvents: events.request,
    catchUpTranscripts: async (maxAgeMs) =>
      performance.now() - lookedAt < maxAgeMs ? transcripts.current() : transcripts.request(),
    isIndexing: () => events.current() !== undefined || transcripts.current() !== undefined,
    stop() {
      isStopped = true;
      unsubscribe();
      for (const timer of [...timers, eventTimer]) clearTimeout(timer);
      close();
    },
  };
}
