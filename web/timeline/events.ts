import type { Checklist, Entry, TimelineEvent } from '../../server/contract/timeline.ts';

export type EventOf<Type extends Entry['type']> = Extract<TimelineEvent, { type: Type }>;

export type ToolEvent = EventOf<'tool'>;

/** A tool call, with those of the subagent that it started. */
export type Call = { event: ToolEvent; calls: Call[] };

/** Consecutive calls are shown as one block. */
export type Block =
  | { type: 'calls'; id: number; calls: Call[] }
  | { type: 'checklist'; id: number; items: Checklist }
  | Exclude<TimelineEvent, { type: 'tool' }>;

/** Pages and live frames arrive in any order, so of two copies of an event the later revision wins. */
export function merge(known: TimelineEvent[], incoming: TimelineEvent[]): TimelineEvent[] {
  // A message that waited on the hub gets another id on its machine.
  const keyOf = (event: TimelineEvent): string | number => (event.type === 'message' ? event.messageId : event.id);
  const byId = new Map(known.map((event) => [keyOf(event), event]));
  for (const event of incoming) {
    if (event.rev > (byId.get(keyOf(event))?.rev ?? -1)) byId.set(keyOf(event), event);
  }
  return [...byId.values()].sort((a, b) => a.position - b.position);
}

/** A prompt from the terminal that failed. It may have gone back to the input box, and then cannot be sent from here. */
export function failedAtDesk(event: TimelineEvent): boolean {
  return event.type === 'message' && event.state === 'failed' && (event.author?.via ?? 'desk') === 'desk';
}

export function isUnsent(event: TimelineEvent): event is EventOf<'message'> {
  return event.type === 'message' && event.state !== 'delivered' && event.state !== 'removed';
}

/** Those that are shown above the composer instead of in the timeline. `stored` has the ids in the daemon's queue. */
export function unsentOf(events: TimelineEvent[], stored: number[]): EventOf<'message'>[] {
  return events.filter(isUnsent).filter((event) => !failedAtDesk(event) || stored.includes(event.id));
}

const CHECKLIST_TOOLS = new Set(['TodoWrite', 'TaskCreate', 'TaskUpdate', 'TaskList']);

export function isChecklistCall({ tool }: ToolEvent): boolean {
  return CHECKLIST_TOOLS.has(tool);
}

/** Each call to a task list carries the whole list, so a turn keeps only the last one of each agent. */
function withoutOldChecklists(events: TimelineEvent[]): TimelineEvent[] {
  const listed = new Set<string | undefined>();
  return [...events]
    .reverse()
    .filter((event) => {
      if (event.type === 'turn') listed.delete(undefined);
      if (event.type !== 'tool') return true;
      if (!event.checklist) return !(isChecklistCall(event) && event.state === 'running');
      const isLast = !listed.has(event.parent);
      listed.add(event.parent);
      return isLast && event.checklist.length > 0;
    })
    .reverse();
}

export function blocksOf(events: TimelineEvent[], unsent: TimelineEvent[]): Block[] {
  const blocks: Block[] = [];
  const byToolUse = new Map<string, Call>();
  for (const event of withoutOldChecklists(events)) {
    if (event.type !== 'tool') {
      if (event.type !== 'message' || (event.state !== 'removed' && !unsent.includes(event))) blocks.push(event);
      continue;
    }
    if (event.checklist && !event.parent) {
      blocks.push({ type: 'checklist', id: event.id, items: event.checklist });
      continue;
    }
    const call: Call = { event, calls: [] };
    const last = blocks.at(-1);
    const parent = byToolUse.get(event.parent ?? '') ?? (last?.type === 'calls' ? last : null);
    if (parent) parent.calls.push(call);
    else blocks.push({ type: 'calls', id: event.id, calls: [call] });
    byToolUse.set(event.toolUseId, call);
  }
  return blocks;
}

/**
 * A run of calls is named after its first, which changes when earlier ones are loaded or let go. Keeping the name that it
 * had keeps its rows, with what is unfolded in them.
 */
export function withEarlierIds(blocks: Block[], earlier: Block[]): Block[] {
  const ids = new Map<number, number>();
  for (const block of earlier)
    if (block.type === 'calls') for (const { event } of block.calls) ids.set(event.id, block.id);
  const taken = new Set(blocks.flatMap(({ type, id }) => (type === 'calls' ? [] : id)));
  return blocks.map((block) => {
    if (block.type !== 'calls') return block;
    const kept = block.calls.map(({ event }) => ids.get(event.id)).find((id) => id !== undefined);
    let id = kept ?? block.id;
    // A run may have been split, and only one part can keep the name.
    while (taken.has(id)) id = -Math.abs(id) - 1;
    taken.add(id);
    return { ...block, id };
  });
}

export function isSameCall(a: Call, b: Call): boolean {
  const [these, those] = [a.calls, b.calls];
  return (
    a.event === b.event &&
    these.length === those.length &&
    these.every((call, at) => those[at] && isSameCall(call, those[at]))
  );
}
