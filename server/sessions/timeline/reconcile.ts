import type { Logger } from 'pino';
import type { AgentDriver } from '../../claude/driver.ts';
import type { Dispatch, Handler } from '../../claude/events.ts';
import { readTranscript, type TranscriptLine } from '../../claude/records/transcript.ts';
import { beginsWith } from '../../claude/terminal/typing.ts';
import { sizeOf } from '../../config/read-bytes.ts';
import type { Messages } from '../messages/messages.ts';
import type { Records, SessionRecord } from '../records.ts';
import { turnKey } from '../turns/authors.ts';
import type { Timeline } from './timeline.ts';
import type { ApplyFact } from './transcript-facts.ts';

/** Reads each session's transcript as it grows, for what no hook has told. */
export type Reconcile = {
  /** A resumed conversation's earlier lines are in the timeline already. */
  begin: Handler<'conversation.started'>;
  /** Reads the rest of the conversation that a `/clear` has ended. */
  finishLast: Handler<'conversation.started'>;
  catchUp(id: string): void;
  /** As `catchUp`, when the agent has come to rest and a turn is about to be closed. */
  catchUpWithTurn(id: string): void;
  /** No more hooks will come about this conversation. */
  readToEnd(id: string): void;
  /** The sessions whose transcripts have lines that have not been read. */
  behind(): string[];
};

type ReconcileDeps = {
  agent: Pick<AgentDriver, 'state'>;
  records: Records;
  timeline: Timeline;
  messages: Pick<Messages, 'inState'>;
  applyFact: ApplyFact;
};

/** Hooks are the better witness, so they get this long to tell of a line first, and longer to tell of a new turn. */
const HOOK_MS = 700;
const TURN_MS = 5000;
const WATCH_MS = 500;

export function createReconcile({ agent, records, timeline, messages, applyFact }: ReconcileDeps): Reconcile {
  const from = (offset: number): NonNullable<SessionRecord['transcriptRead']> => ({
    offset,
    turnId: '',
    position: timeline.rev(),
  });

  function read(id: string, isDue: (line: TranscriptLine, turnId: string) => boolean): void {
    const { conversation, transcriptRead: before } = records.get(id);
    const size = conversation ? sizeOf(conversation.transcript) : 0;
    if (!conversation || size === 0 || size === before?.offset) return;
    // A session from before an upgrade has no place yet, and Claude Code may have rewritten the file.
    if (!before || size < before.offset) return void records.update(id, { transcriptRead: from(size) });
    let { offset, turnId, position } = before;
    for (const line of readTranscript(conversation.transcript, offset)) {
      // The result of an interrupted call can carry the id of the turn after it.
      const isResult = line.facts.some(({ kind }) => kind === 'result');
      const lineTurn = ((!isResult || !turnId) && line.turnId) || turnId;
      if (line.facts.length > 0 && !isDue(line, lineTurn)) break;
      if (lineTurn !== turnId) position = Math.max(position, timeline.find(id, turnKey(turnId), 'turn')?.position ?? 0);
      for (const fact of line.facts)
        position = Math.max(position, applyFact(id, fact, { ...line, turnId: lineTurn, after: position }) ?? 0);
      offset = line.end;
      turnId = lineTurn;
    }
    if (offset > before.offset) records.update(id, { transcriptRead: { offset, turnId, position } });
  }

  /** After a stall the transcript can be ahead of a message's hook. Read first, its line would be matched to nothing. */
  const isBeingTyped = (id: string, prompt: string): boolean =>
    messages.inState(id, 'typing').some(({ typed }) => beginsWith(prompt, typed));

  function isOldEnough(id: string, { at, facts }: TranscriptLine, turnId: string): boolean {
    if (facts.some((fact) => fact.kind === 'prompt' && isBeingTyped(id, fact.text))) return false;
    const isKnown = (): boolean =>
      records.get(id).turn === turnKey(turnId) || timeline.find(id, turnKey(turnId), 'turn') !== undefined;
    const opensUnknownTurn = facts.some(({ kind }) => kind === 'prompt') && !isKnown();
    return Math.abs(Date.now() - at) >= (opensUnknownTurn ? TURN_MS : HOOK_MS);
  }

  return {
    begin(id, { transcript, after }) {
      if (after === 'compact') return;
      const cleared = after === 'clear' && { checklist: [] };
      records.update(id, { transcriptRead: from(cleared ? 0 : sizeOf(transcript)), ...cleared });
    },
    // While the agent is not connected its hooks are still being replayed, and the transcript is ahead of them.
    catchUp: (id) => agent.state(id) && read(id, (line, turnId) => isOldEnough(id, line, turnId)),
    catchUpWithTurn(id) {
      const { turn } = records.get(id);
      if (!turn || agent.state(id)?.phase !== 'idle') return;
      read(
        id,
        (line, turnId) =>
          turnKey(turnId) === turn ||
          timeline.find(id, turnKey(turnId), 'turn') !== undefined ||
          isOldEnough(id, line, turnId),
      );
    },
    finishLast: (id, { after }) => after === 'clear' && read(id, () => true),
    readToEnd: (id) => read(id, () => true),
    behind: () =>
      records
        .live()
        .filter(({ id, conversation, transcriptRead }) => {
          const size = conversation && agent.state(id) ? sizeOf(conversation.transcript) : 0;
          return size > 0 && size !== transcriptRead?.offset;
        })
        .map(({ id }) => id),
  };
}

/** Looks at each transcript's size, since a file watch would not follow one that moves. Returns the function that stops. */
export function watchTranscripts({
  log,
  reconcile,
  dispatch,
}: {
  log: Logger;
  reconcile: Reconcile;
  dispatch: Dispatch;
}): () => void {
  const timer = setInterval(() => {
    try {
      for (const id of reconcile.behind()) dispatch(id, { type: 'transcript.grew' });
    } catch (error) {
      log.error({ err: error }, 'could not store what a transcript says');
    }
  }, WATCH_MS).unref();
  return () => clearInterval(timer);
}
