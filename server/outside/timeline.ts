import { isNotification, readNotification } from '../claude/notifications.ts';
import { type Fact, readTranscript, type TranscriptLine } from '../claude/records/transcript.ts';
import { withoutPasteTags } from '../claude/terminal/typing.ts';
import { isLaunch, isRefusal } from '../claude/tools.ts';
import { sizeOf } from '../config/read-bytes.ts';
import type { Decision } from '../contract/decision.ts';
import { LIMITS } from '../contract/limits.ts';
import type { OutsideSession } from '../contract/outside.ts';
import { outsideId } from '../contract/outside-id.ts';
import type { Entry, EntryOf, TimelineEvent } from '../contract/timeline.ts';
import { clip, clipMiddle, oneLine, previewInput, type Redact, summarise } from '../sessions/timeline/preview.ts';
import { AT_DESK } from '../sessions/turns/authors.ts';

type Source = Pick<OutsideSession, 'conversationId' | 'cwd' | 'status' | 'hasBackgroundCommand'> & {
  transcript: string;
};

/** A page is read from the transcript's end, in a window that grows until it holds enough. */
const WINDOWS = [2 ** 19, 2 ** 21, 2 ** 23, 2 ** 24];
const ENOUGH = 30;
/** How far past a page its calls' results are looked for. */
const RESULTS_BYTES = 2 ** 21;

/** A transcript does not say who or what let a call run. */
const NOT_GATED: Decision = {
  verdict: 'ask',
  layer: 'outside',
  reason: 'It was made outside aipager, under Claude Code’s own permissions.',
  risk: 'low',
  rules: 'none',
};

function entriesOf(
  lines: TranscriptLine[],
  { cwd, status, hasBackgroundCommand }: Source,
  redact: Redact,
  isWhole: boolean,
) {
  const placed: { entry: Entry; position: number; at: number }[] = [];
  const open = new Map<string, EntryOf<'tool'>>();
  const launched = new Map<string | undefined, EntryOf<'tool'>>();
  let turnId = '';

  function message(text: string, id: string, command: boolean): Entry {
    const shown = clip(text, redact, LIMITS.messageChars);
    return {
      type: 'message',
      messageId: id,
      text: shown,
      author: AT_DESK,
      state: 'delivered',
      command,
      attachments: [],
    };
  }

  function entryOf(fact: Fact, lineId: string): Entry | undefined {
    switch (fact.kind) {
      case 'prompt': {
        const news = isNotification(fact.text) && readNotification(fact.text);
        if (news) return { type: 'notice', level: 'info', text: oneLine(news.summary, redact) };
        if (!fact.joins) open.clear();
        return fact.text.trim() ? message(withoutPasteTags(fact.text), lineId, false) : undefined;
      }
      case 'command':
        return message(fact.text, lineId, true);
      case 'command_output': {
        const last = placed.at(-1)?.entry;
        if (last?.type === 'message' && last.command) last.output = clipMiddle(fact.text, redact);
        return undefined;
      }
      case 'reply':
        return { type: 'reply', text: clip(fact.text, redact, LIMITS.messageChars), final: true, turnId };
      case 'call': {
        const { callId: toolUseId, call } = fact;
        const shown = { summary: summarise(call, cwd, redact), input: previewInput(call.input, redact) };
        open.set(toolUseId, {
          type: 'tool',
          toolUseId,
          tool: call.tool,
          ...shown,
          state: 'unknown',
          decision: NOT_GATED,
        });
        return open.get(toolUseId);
      }
      case 'result': {
        const call = open.get(fact.callId);
        open.delete(fact.callId);
        if (!call) return undefined;
        call.output = clipMiddle(fact.output, redact);
        call.state = fact.outcome === 'failed' && isRefusal(fact.output) ? 'denied' : fact.outcome;
        if (isLaunch(fact.output)) launched.set(fact.callId, Object.assign(call, { state: 'unknown' }));
        if (call.state === 'denied') call.decision = { ...NOT_GATED, reason: oneLine(fact.output, redact) };
        return undefined;
      }
      case 'task': {
        const call = launched.get(fact.callId);
        if (!call || !fact.outcome) return undefined;
        launched.delete(fact.callId);
        call.state = fact.outcome === 'stopped' ? 'interrupted' : fact.outcome;
        return undefined;
      }
      case 'sent_back':
      case 'stopped_by_hook':
        return { type: 'notice', level: 'warning', text: `A hook stepped in: ${oneLine(fact.reason, redact)}` };
      default:
        return undefined;
    }
  }

  for (const { id, at, end, facts, turnId: named } of lines) {
    turnId = named ?? turnId;
    for (const [index, fact] of facts.entries()) {
      const entry = entryOf(fact, id);
      // A line has more bytes than facts, so each gets a place of its own within it.
      if (entry) placed.push({ entry, at, position: end - facts.length + index });
    }
  }
  const underWay = isWhole && (status === 'waiting' ? 'asked' : status === 'working' && 'running');
  if (underWay) for (const call of open.values()) call.state = underWay;
  // Where several tasks have no end, the status does not say which of them runs.
  const [task, another] = launched.values();
  if (task && !another && isWhole && (hasBackgroundCommand || status !== 'idle')) task.state = 'running';
  return placed;
}

/** A page of a session's timeline, made from its transcript alone. Positions are offsets in that file. */
export function readTimeline(
  source: Source,
  redact: Redact,
  before?: number,
): { events: TimelineEvent[]; more: boolean } {
  const size = sizeOf(source.transcript);
  const end = Math.min(size, Math.floor(before ?? size));
  const sessionId = outsideId(source.conversationId);
  let [events, from]: [TimelineEvent[], number] = [[], end];
  for (const bytes of WINDOWS) {
    from = Math.max(0, end - bytes);
    const lines = readTranscript(source.transcript, from, end - from + RESULTS_BYTES);
    events = entriesOf(lines, source, redact, end + RESULTS_BYTES >= size)
      .filter(({ position }) => before === undefined || position < before)
      .map(({ entry, position, at }) => ({ ...entry, id: position, position, rev: size, at, sessionId }));
    if (from === 0 || events.length >= ENOUGH) break;
  }
  const more = events.length > LIMITS.eventsPerPage || (from > 0 && events.length > 0);
  return { events: events.slice(-LIMITS.eventsPerPage), more };
}
