import { useCallback, useEffect, useRef, useState } from 'react';
import { messageOf } from '../../server/contract/errors.ts';
import type { Topic } from '../../server/contract/live.ts';
import { call, type ReplyOf, type RouteKey, type SentTo } from './client.ts';
import { onFrame } from './live.ts';

export type Resource<Data> = {
  /** Undefined until the first reply. It stays while a reload is under way. */
  data: Data | undefined;
  error: string | null;
  reload: () => Promise<void>;
};

type Refresh = {
  /** Reload when the daemon says that this changed; with `sessionId`, only for that session. */
  topic?: Topic;
  sessionId?: string;
  /** Keep showing the last reply while one for other parameters loads, as for a search. */
  keep?: boolean;
};

/** The reply of a GET route, fetched again when its parameters change, after a reconnect and on its topic. */
export function useResource<Key extends RouteKey & `GET ${string}`>(
  key: Key,
  sent?: SentTo<Key>,
  { topic, sessionId, keep }: Refresh = {},
): Resource<ReplyOf<Key>> {
  const parts = JSON.stringify(sent ?? {});
  const wanted = key + parts;
  const [got, setGot] = useState<{ of: string; data?: ReplyOf<Key>; error?: string }>({ of: wanted });
  const latest = useRef(0);

  const reload = useCallback(async (): Promise<void> => {
    const turn = ++latest.current;
    const of = key + parts;
    try {
      const data = await call(key, JSON.parse(parts));
      if (turn === latest.current) setGot({ of, data });
    } catch (failure) {
      const error = messageOf(failure);
      if (turn === latest.current) setGot((last) => ({ of, data: last.of === of ? last.data : undefined, error }));
    }
  }, [key, parts]);

  useEffect(() => {
    reload();
    return onFrame((frame) => {
      const changed =
        frame.type === 'changed' &&
        frame.topic === topic &&
        (!sessionId || !frame.sessionId || frame.sessionId === sessionId);
      if (changed || frame.type === 'hello') reload();
    });
  }, [reload, topic, sessionId]);

  const current = got.of === wanted;
  return { data: current || keep ? got.data : undefined, error: (current && got.error) || null, reload };
}
