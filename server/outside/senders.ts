import type { OutsideSource } from '../host/outside/driver.ts';
import type { Running, RunningClaude } from '../host/outside/running.ts';

type Sender = OutsideSource & { claude?: RunningClaude };

/** The sessions outside whose hooks have been heard lately. */
export type Senders = {
  /** Returns its process as it is now, if Claude Code has a record of it. */
  note(source: OutsideSource): RunningClaude | undefined;
  find(sessionId: string): Sender | undefined;
};

const KEPT = 200;

export function createSenders(running: Running): Senders {
  const senders = new Map<string, Sender>();

  function processOf({ sessionId, conversationId, pid }: OutsideSource): RunningClaude | undefined {
    const known = senders.get(sessionId)?.claude;
    // A script's last hook can come after its exit.
    if (known?.pid === pid) return running.again(known) ?? known;
    const writers = running.all().filter((claude) => claude.conversationId === conversationId);
    // A shell between Claude Code and the hook hides its pid.
    return writers.find((claude) => claude.pid === pid) ?? writers.find(({ hostedAs }) => !hostedAs);
  }

  return {
    note(source) {
      const claude = processOf(source);
      senders.delete(source.sessionId);
      senders.set(source.sessionId, { ...source, claude });
      for (const old of senders.keys()) if (senders.size <= KEPT || !senders.delete(old)) break;
      return claude;
    },
    find: (sessionId) => senders.get(sessionId),
  };
}
