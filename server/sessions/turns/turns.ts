import type { AgentDriver } from '../../claude/driver.ts';
import type { Acting, Handler } from '../../claude/events.ts';
import { beginsWith } from '../../claude/terminal/typing.ts';
import { orNull } from '../../contract/errors.ts';
import type { EntryOf } from '../../contract/timeline.ts';
import type { Redactor } from '../../guards/redactor.ts';
import type { Database } from '../../store/database.ts';
import { transactionalMap } from '../../store/transactional-map.ts';
import type { TurnNotices } from '../chat-notices.ts';
import type { Messages } from '../messages/messages.ts';
import type { Records } from '../records.ts';
import type { Calls } from '../timeline/calls.ts';
import { firstLineOf } from '../timeline/first-line.ts';
import { clip, oneLine } from '../timeline/preview.ts';
import type { Replies } from '../timeline/replies.ts';
import type { Timeline, TimelineEventOf } from '../timeline/timeline.ts';
import { LOGIN_NEEDED } from '../trouble.ts';
import { type Authors, turnKey } from './authors.ts';
import type { Snapshots } from './snapshots.ts';
import type { WritePeriods } from './write-periods.ts';

/** Begins and ends each session's turns. */
export type Turns = {
  start: Handler<'turn.started'>;
  /** Notes which message began the turn or joined it. */
  notePrompt(id: string, turnId: string, messageId: string): void;
  /** A prompt that was typed during a turn may start the next one with no event of its own, and so may a `!` line. */
  ensureStarted(id: string, event: Acting): void;
  /** As `ensureStarted`, for what can come after the end of their turn. */
  noteWords: Handler<'reply.streamed' | 'tools.settled'>;
  /** The turn stays open until it is known that no hook sends Claude back. */
  noteAnswer: Handler<'turn.finished'>;
  noteSentBack(id: string, turnId: string, at: number): void;
  /** Claude has read a prompt in that turn. If it is a message that waited, it is moved there, and this is its position. */
  noteRead(id: string, turnId: string, prompt: { text: string; joins: boolean }, after: number): number | undefined;
  noteEnded(id: string, turnId: string): void;
  /** Ends the turn once the agent has come to rest. */
  settle: Handler<'state.changed' | 'agent.connected'>;
  fail: Handler<'turn.failed'>;
  interrupt: Handler<'turn.interrupted' | 'agent.exited'>;
};

type TurnsDeps = {
  db: Database;
  redactor: Redactor;
  agent: AgentDriver;
  records: Records;
  timeline: Timeline;
  calls: Calls;
  messages: Messages;
  replies: Replies;
  snapshots: Snapshots;
  periods: Pick<WritePeriods, 'endHooks'>;
  authors: Authors;
  notices: Pick<TurnNotices, 'sendAnswer'>;
  onNeverRead(id: string, messageId: string): void;
};

type Ending = Pick<EntryOf<'turn'>, 'outcome' | 'error' | 'advice'> & {
  text?: string;
  isLate?: boolean;
  wasCut?: boolean;
};

/** Claude Code can look idle between a turn and the prompt that waited for it, and the transcript is read late. */
const UNREAD_MS = 7000;

export function createTurns(deps: TurnsDeps): Turns {
  const { db, redactor, agent, records, timeline, calls, messages, replies, snapshots, authors, notices } = deps;
  /** The running turn, while it is only a task's notification. A prompt that follows at once does not interrupt it. */
  const notificationOnly = transactionalMap<{ turn: string; prompt: string }>(db);
  const isRunning = (id: string, turnId: string): boolean => records.get(id).turn === turnKey(turnId);

  const waitingMessages = (id: string): TimelineEventOf<'message'>[] =>
    records.get(id).joining.flatMap((messageId) => messages.entry(id, messageId) ?? []);

  /** A message that came too late for the last turn may be read in this one, which therefore has its authors too. */
  function begin(id: string, turnId: string, title?: string): void {
    close(id);
    for (const message of waitingMessages(id))
      authors.join(id, turnKey(turnId), authors.of(id, turnKey(message.turnId ?? '')));
    records.update(id, { turn: turnKey(turnId), promptId: undefined, activity: null, updatedAt: Date.now() });
    snapshots.turnStarted(id, turnId, title);
  }

  /** The messages that were typed in one prompt with this one. They go where it goes. */
  const companionsOf = (id: string, { sentWith = [] }: EntryOf<'message'>): string[] =>
    sentWith.filter((other) => messages.entry(id, other)?.state === 'delivered');

  function beginUnprompted(id: string, turnId: string): void {
    const waiting = waitingMessages(id);
    begin(id, turnId, waiting[0]?.text);
    for (const messageId of waiting.flatMap((one) => [one.messageId, ...companionsOf(id, one)]))
      messages.change(id, messageId, { steer: undefined }, 'end');
    records.update(id, { promptId: waiting[0]?.messageId });
  }

  /** If no turn has begun since, Claude Code no longer holds them: someone at the desk has taken them back. */
  function forgetWaiting(id: string, lastTurnId: string | undefined): void {
    const record = records.find(id);
    if (!record || record.turn || record.lastTurn?.id !== lastTurnId || agent.state(id)?.phase !== 'idle') return;
    db.transaction(() => {
      // Without a transcript nothing is known of them.
      if (record.transcriptRead?.offset) for (const messageId of record.joining) deps.onNeverRead(id, messageId);
      records.update(id, { joining: [] });
    });
  }

  function beginIfNew(id: string, turnId: string): void {
    if (turnId && !isRunning(id, turnId) && !timeline.find(id, turnKey(turnId), 'turn')) beginUnprompted(id, turnId);
  }

  /** What an agent reports before it is connected may be of any age. */
  function end(id: string, { text = '', isLate = !agent.state(id), wasCut = false, ...ending }: Ending): void {
    const { turn, promptId } = records.get(id);
    if (!turn) return;
    const turnId = turn.slice(turnKey('').length);
    replies.close(id);
    calls.interrupt(id, turn);
    timeline.put(id, turn, { type: 'turn', turnId, promptId, ...ending }, 'end');
    const firstLine = firstLineOf(clip(text, redactor.redact, 2000));
    const activity = firstLine ? oneLine(firstLine, redactor.redact) : null;
    const lastTurn = { id: turnId, outcome: ending.outcome, wasCut };
    records.update(id, { turn: null, pendingAnswer: null, lastTurn, activity, updatedAt: Date.now() });
    deps.periods.endHooks(id);
    snapshots.turnEnded(id, turnId, isLate);
    if (ending.outcome === 'done') notices.sendAnswer(id, turnId, text);
  }

  /** Ends the running turn as done if its answer stands, and otherwise as interrupted. */
  function close(id: string, how: Pick<Ending, 'isLate' | 'wasCut'> = {}): void {
    const { pendingAnswer: answer } = records.get(id);
    end(
      id,
      answer ? { outcome: 'done', text: answer.text, isLate: answer.isLate } : { outcome: 'interrupted', ...how },
    );
  }

  return {
    start(id, { turnId, prompt, origin }) {
      const { turn: running, pendingAnswer } = records.get(id);
      const isNew = !isRunning(id, turnId);
      const before = notificationOnly.get(id);
      // The same notification comes again when Esc has cancelled its hooks.
      if (isNew && !pendingAnswer && before?.turn === running && before.prompt !== prompt) end(id, { outcome: 'done' });
      notificationOnly.set(id, isNew && origin.kind === 'task' ? { turn: turnKey(turnId), prompt } : undefined);
      const sent = origin.kind === 'message' ? messages.entry(id, origin.messageId)?.text : undefined;
      if (isNew) begin(id, turnId, sent ?? (origin.kind === 'task' ? origin.summary : prompt));
    },
    notePrompt(id, turnId, messageId) {
      const { promptId, joining } = records.get(id);
      const before = timeline
        .latest(id, 'message')
        .findLast((one) => one.state === 'delivered' && one.messageId !== messageId);
      // A `!` line's turn is first heard of when a prompt is typed into it.
      const isInShellLine =
        before?.command &&
        before.text.startsWith('!') &&
        before.position > (timeline.latest(id, 'turn').at(-1)?.position ?? 0);
      const joins = promptId !== undefined || isInShellLine || timeline.latest(id, 'notice', turnId).length > 0;
      records.update(id, joins ? { joining: [...joining, messageId] } : { promptId: messageId });
      messages.change(id, messageId, { turnId, steer: joins || undefined });
    },
    ensureStarted(id, { agentId, turnId }) {
      if (agentId) return;
      notificationOnly.set(id, undefined);
      if (!isRunning(id, turnId)) beginUnprompted(id, turnId);
      else if (records.get(id).pendingAnswer) records.update(id, { pendingAnswer: null });
    },
    noteWords(id, { agentId, turnId }) {
      if (agentId) return;
      notificationOnly.set(id, undefined);
      beginIfNew(id, turnId);
    },
    noteAnswer: (id, { answer: text }) =>
      void records.update(id, { pendingAnswer: { text, at: Date.now(), isLate: !agent.state(id) } }),
    noteSentBack(id, turnId, at) {
      const { pendingAnswer } = records.get(id);
      // The transcript is read late, so Claude may have answered again since.
      if (isRunning(id, turnId) && pendingAnswer && pendingAnswer.at <= at) records.update(id, { pendingAnswer: null });
    },
    noteRead(id, turnId, { text, joins }, after) {
      const typedAs = ({ messageId, text: written }: EntryOf<'message'>): string =>
        messages.find(id, messageId)?.typed ?? written;
      const message = waitingMessages(id).find((one) => beginsWith(text, typedAs(one)));
      if (!message) return undefined;
      const { messageId, turnId: typedIn = '' } = message;
      authors.join(id, turnKey(turnId), authors.of(id, turnKey(typedIn)));
      records.update(id, { joining: records.get(id).joining.filter((one) => one !== messageId) });
      const position = joins && message.position > after ? undefined : timeline.positionFor(id, after, 0);
      messages.change(id, messageId, { turnId, steer: joins || undefined }, position);
      let last = messages.entry(id, messageId)?.position ?? after;
      for (const other of position === undefined ? [] : companionsOf(id, message)) {
        messages.change(id, other, { steer: joins || undefined }, timeline.positionFor(id, last, 0));
        last = messages.entry(id, other)?.position ?? last;
      }
      return last;
    },
    noteEnded: (id, turnId) => isRunning(id, turnId) && records.get(id).pendingAnswer && close(id),
    settle(id) {
      if (agent.state(id)?.phase !== 'idle') return;
      close(id);
      const { joining, lastTurn } = records.get(id);
      if (joining.length > 0) setTimeout(() => orNull(() => forgetWaiting(id, lastTurn?.id)), UNREAD_MS).unref();
    },
    fail: (id, { error, cause }) =>
      end(id, { outcome: 'failed', error, advice: cause === 'login' ? LOGIN_NEEDED : undefined, text: error }),
    interrupt: (id, event) => close(id, event.type === 'agent.exited' ? { isLate: event.isLate, wasCut: true } : {}),
  };
}
