import { hashKey, type Query, QueryClient, useQuery } from '@tanstack/react-query';
import { useCallback, useContext, useMemo } from 'react';
import { messageOf, Refusal } from '../../server/contract/errors.ts';
import type { Topic } from '../../server/contract/live.ts';
import { takesMachine } from '../../server/contract/places.ts';
import { call, type ReplyOf, type RouteInput, type RouteKey, type SentTo } from './client.ts';
import { liveState, OnMachine, onFrame } from './live.ts';

export type Resource<Data> = {
  /** Undefined until there is a reply. It stays while a reload is under way, and if the machine cannot be reached. */
  data: Data | undefined;
  error: string | null;
  reload: () => Promise<void>;
};

/** `serial` counts all replies, which tells one from an earlier visit to a screen from a new one. */
type CacheEntry<Data> = { data?: Data; error?: string; isRefused?: boolean; serial: number };

/** The `changed` frame that outdates each route. One that names a session outdates no other session's replies. */
const TOPICS: Partial<Record<RouteKey, Topic>> = {
  'GET /api/sessions/:id/changes': 'changes',
  'GET /api/sessions/:id/branch': 'changes',
  'GET /api/sessions/:id/branch/work': 'changes',
  'GET /api/sessions/:id/reverts': 'changes',
  'GET /api/sessions/:id/changes/diff': 'policy',
  'GET /api/sessions/:id/files': 'changes',
  'GET /api/sessions/:id/file': 'changes',
  'GET /api/sessions/:id/files/find': 'changes',
  'GET /api/sessions/:id/files/search': 'changes',
  'GET /api/outside': 'outside',
  'GET /api/outside/:conversationId/events': 'outside',
  'GET /api/policy': 'policy',
  'GET /api/grants': 'policy',
  'GET /api/people': 'people',
  'GET /api/devices': 'people',
  'GET /api/system': 'system',
  'GET /api/updates': 'system',
};

/** A picture may be megabytes, so one whose parameters name its content is fetched once. */
const isSettled = (queryKey: readonly unknown[], entry: unknown): boolean =>
  /\/picture.*"(pictureId|version)":/.test(hashKey(queryKey)) && entry instanceof Object && 'data' in entry;

// By default the library holds requests back while the browser is offline, where the daemon may still be reachable.
const cache = new QueryClient({ defaultOptions: { queries: { networkMode: 'always' } } });
let lastSerial = 0;

/** A failure is stored as a result and never thrown, so it is not retried and a refusal replaces the data. */
async function fetchEntry<Key extends RouteKey>(key: Key, input?: RouteInput): Promise<CacheEntry<ReplyOf<Key>>> {
  try {
    return { data: await call(key, input), serial: ++lastSerial };
  } catch (error) {
    const isRefused = error instanceof Refusal && [401, 403, 404].includes(error.status);
    const last = isRefused ? undefined : cache.getQueryData<CacheEntry<ReplyOf<Key>>>([key, input]);
    return { serial: 0, ...last, error: messageOf(error), isRefused };
  }
}

/** Forgets the matching replies that are off screen, and fetches the others again. */
function invalidate(matches: (query: Query) => boolean): Promise<void> {
  // The library does not restart a query's first fetch, whose reply may be from before the change.
  cache.resetQueries({ predicate: (query) => matches(query) && !(query.isActive() && query.state.data) });
  return cache.invalidateQueries({ predicate: matches });
}

export const reloadTopic = (topic: Topic, sessionId?: string): Promise<void> =>
  invalidate(({ meta }) => meta?.topic === topic && (!sessionId || !meta.sessionId || meta.sessionId === sessionId));

onFrame((frame) => {
  if (frame.type === 'hello') invalidate(({ queryKey, state }) => !isSettled(queryKey, state.data));
  if (frame.type === 'changed') reloadTopic(frame.topic, frame.sessionId);
});

// No reply outlives the role that it was fetched with, not even on screen.
let cachedRole = hashKey([liveState.get().me?.role]);
liveState.subscribe(() => {
  const role = liveState.get().me?.role;
  if (!role) cache.clear();
  else if (hashKey([role]) !== cachedRole) cache.resetQueries();
  cachedRole = hashKey([role]);
});

export const onMachine = (machine: string | undefined, key: RouteKey, input?: RouteInput): RouteInput | undefined =>
  machine && takesMachine(key) ? { ...input, query: { ...input?.query, machine } } : input;

type Options<Data> = {
  /** Keep showing the last reply while one for other parameters loads, as for a search. */
  keepPrevious?: boolean;
  /** Never show a reply from an earlier visit: for a verdict, or for what a tap acts on. */
  freshOnly?: boolean;
  pollMs?: number | false | ((data: Data | undefined) => number | false);
  /** False fetches nothing. */
  isWanted?: boolean;
};

/**
 * The reply of a GET route. A cached reply is shown at once and fetched again, and callers share a request that is
 * under way. `isStale` holds until a reply for these parameters has arrived on this visit.
 */
export function useResource<Key extends RouteKey & `GET ${string}`>(
  key: Key,
  given?: SentTo<Key> & RouteInput,
  { keepPrevious, freshOnly, pollMs, isWanted }: Options<ReplyOf<Key>> = {},
): Resource<ReplyOf<Key>> & { isStale: boolean; isRefused: boolean } {
  const input = onMachine(useContext(OnMachine), key, given);
  const queryKey = [key, input];
  const hash = hashKey(queryKey);
  const serialAtMount = useMemo(() => lastSerial, [hash]);
  const { data: entry, isPlaceholderData } = useQuery<CacheEntry<ReplyOf<Key>>>(
    {
      queryKey,
      queryFn: () => fetchEntry(key, input),
      meta: { topic: TOPICS[key], sessionId: input?.params?.id },
      placeholderData: (previous) => (keepPrevious ? previous : undefined),
      refetchInterval: ({ state }) => (pollMs instanceof Function ? pollMs(state.data?.data) : pollMs),
      staleTime: ({ state }) => (isSettled(queryKey, state.data) ? Number.POSITIVE_INFINITY : 0),
      enabled: isWanted,
    },
    cache,
  );
  const isStale = !entry || isPlaceholderData || entry.serial <= serialAtMount;
  return {
    data: freshOnly && isStale ? undefined : entry?.data,
    error: (!isPlaceholderData && entry?.error) || null,
    isStale,
    isRefused: !isPlaceholderData && entry?.isRefused === true,
    reload: useCallback(() => invalidate(({ queryHash }) => queryHash === hash), [hash]),
  };
}
