import type { Range } from '../../server/contract/changes.ts';
import { createStore, useStore } from '../kit/store.ts';

/** Where the reader is in a session's changes. With no `path`, at the index. */
export type Place = Range & { path?: string };

const START: Place = { scope: 'session' };
const places = createStore<Record<string, Place>>({});

/** It outlasts the tab, so a look at the timeline does not lose it. */
export function usePlace(sessionId: string): [Place, (next: Place) => void] {
  return [useStore(places)[sessionId] ?? START, (next) => places.set({ ...places.get(), [sessionId]: next })];
}
