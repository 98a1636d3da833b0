import { useCallback, useMemo, useSyncExternalStore } from 'react';
import { browserStorage } from '../telegram/storage.ts';

const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export type SetDraft<Value> = (next: Value | ((last: Value) => Value)) => void;

/** Like `useState`, but the value (any JSON) survives a reload. Setting it back to `empty` frees its storage. */
export function useDraft<Value>(name: string, empty: Value): [Value, SetDraft<Value>] {
  const key = `aipager.draft.${name}`;
  const blank = JSON.stringify(empty);
  const stored = useSyncExternalStore(subscribe, () => browserStorage.getItem(key) ?? blank);
  const set = useCallback<SetDraft<Value>>(
    (next) => {
      const last = JSON.parse(browserStorage.getItem(key) ?? blank);
      const text = JSON.stringify(next instanceof Function ? next(last) : next);
      if (text === blank) browserStorage.removeItem(key);
      else browserStorage.setItem(key, text);
      for (const listener of listeners) listener();
    },
    [key, blank],
  );
  return [useMemo(() => JSON.parse(stored), [stored]), set];
}
