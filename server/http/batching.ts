import type { Socket } from 'node:net';

/** Joins small writes. With many sessions at work, a system call for each frame and app would delay the gate. */
export type Batching = {
  /** What is written to the connection next goes out with the next flush. */
  hold(connection: Socket): void;
  flush(): void;
};

const HOLD_MS = 50;

export function createBatching(): Batching {
  const held = new Set<Socket>();
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    for (const connection of held) connection.uncork();
    held.clear();
  }

  return {
    hold(connection) {
      if (held.has(connection)) return;
      if (held.size === 0) timer = setTimeout(flush, HOLD_MS);
      held.add(connection);
      connection.cork();
    },
    flush,
  };
}
