import { BRIEF_MS } from '../../machines/hub/connection.ts';

/** A message that has work on a linked machine. */
export type InLine = {
  chatId: number;
  senderId: number;
  machine: string;
  /** It decides where its sender's next message goes. No longer so once a later one has. */
  turns: boolean;
  /** Where that is. A session that is being started has no id yet. */
  sessionId?: string;
  done: Promise<void>;
};

/** One message's place in the lines. */
export type Place = {
  /** Resolves when the chat's earlier messages for that machine are done. A message joins one line at most. */
  join(machine: string, turnsTo?: { sessionId?: string }): Promise<void>;
  /** The earlier message that is still deciding where this sender's messages go. */
  deciding(): InLine | undefined;
  /** Notes that this message turns its sender to a session. False if a later one has turned them elsewhere meanwhile. */
  turnTo(sessionId: string): boolean;
  leave(): void;
};

/**
 * A chat's messages for one machine stay in order. While that machine is slow they step aside, so that the chat goes on
 * with its messages for the others.
 */
export function createMachineLines(): (chatId: number, senderId: number, stepAside: () => void) => Place {
  const waiting = new Set<InLine>();

  return (chatId, senderId, stepAside) => {
    // A chat begins on its next message only when this one is done or has joined a line.
    const before = [...waiting].filter((one) => one.chatId === chatId);
    const earlier = (): InLine[] => before.filter((one) => waiting.has(one));
    let own: InLine | undefined;
    let finish = (): void => {};
    let timer: NodeJS.Timeout | undefined;

    return {
      async join(machine, turnsTo) {
        if (own) return;
        const ahead = earlier().findLast((one) => one.machine === machine);
        const done = new Promise<void>((resolve) => (finish = resolve));
        own = { chatId, senderId, machine, turns: turnsTo !== undefined, ...turnsTo, done };
        waiting.add(own);
        timer = setTimeout(stepAside, ahead ? 0 : BRIEF_MS).unref();
        await ahead?.done;
      },
      deciding: () => earlier().findLast((one) => one.senderId === senderId && one.turns),
      turnTo(sessionId) {
        for (const one of earlier()) if (one.senderId === senderId) one.turns = false;
        if (own) own.sessionId = sessionId;
        return own?.turns ?? true;
      },
      leave() {
        clearTimeout(timer);
        if (own) waiting.delete(own);
        finish();
      },
    };
  };
}
