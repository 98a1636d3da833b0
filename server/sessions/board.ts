import type { Session } from '../contract/sessions.ts';
import { PROTOCOL } from '../host/protocol.ts';
import { CountRow } from '../store/json.ts';
import type { Launcher } from './launcher.ts';
import type { Messages } from './messages.ts';
import type { Parts } from './parts.ts';
import type { Queue } from './queue.ts';
import type { SessionRecord } from './records.ts';

/** Each session as people see it. A change is published as a `session` event. */
export type Board = {
  /** Live ones first, then the most recent. It is the same array until something changes. */
  all(): Session[];
  find(id: string): Session | undefined;
};

/** An answered request's dialog stays on screen for a moment. */
const CLOSING_MS = 2000;

export function createBoard(parts: Parts & { messages: Messages; queue: Queue; launcher: Launcher }): Board {
  const { db, bus, log, settings, walls, records, hosts, messages, queue, launcher } = parts;
  const described = new Map<string, Session>();
  const outdated = new Set(records.all().map(({ id }) => id));
  const closing = new Map<string, NodeJS.Timeout>();
  /** Kept until the settings or the session's launch change, since working it out reads files. */
  const staleness = new Map<string, { launch: SessionRecord['launch']; why: string | null }>();
  const mismatched = new Set<string>();
  let ordered: Session[] | null = null;
  let scheduled = false;

  function stateOf({ id, ended }: SessionRecord, queued: number): Pick<Session, 'status' | 'hold' | 'unknownDialog'> {
    if (ended) return { status: 'ended', hold: null, unknownDialog: false };
    const asks = Boolean(db.get(CountRow, 'SELECT count(*) AS count FROM approvals WHERE session_id = ? AND open', id));
    const phase = hosts.view(id)?.phase ?? 'starting';
    const unknownDialog = phase === 'dialog' && !asks && !closing.has(id);
    const hold = queued > 0 ? queue.hold(id) : null;
    const isIdle = phase === 'idle' && (queued === 0 || hold !== null);
    const status = asks || unknownDialog ? 'waiting' : phase === 'starting' ? phase : isIdle ? 'idle' : 'working';
    return { status, hold, unknownDialog };
  }

  function staleOf(record: SessionRecord): string | null {
    if (mismatched.has(record.id)) return 'This session was started by another version of aipager.';
    const known = staleness.get(record.id);
    if (known?.launch === record.launch) return known.why;
    const installed = launcher.installedVersion() ?? record.launch.version;
    const updated = `Claude Code ${installed} is installed, and this session still runs ${record.launch.version}.`;
    const why = walls.stale(records.seat(record)) ?? (installed === record.launch.version ? null : updated);
    staleness.set(record.id, { launch: record.launch, why });
    return why;
  }

  function describe(record: SessionRecord): Session {
    const { id, name, cwd, activity, changes, usage, createdBy, createdAt, updatedAt, ended } = record;
    const { level, autoAllow } = records.seat(record);
    const queued = ended ? 0 : messages.waiting(id);
    const neighbours =
      ended || !changes.checkout ? [] : records.live().filter((other) => other.changes.checkout === changes.checkout);
    return {
      ...{ id, name, cwd, ...stateOf(record, queued), activity, queued, level, autoAllow },
      ...{ branch: changes.branch, added: changes.added, removed: changes.removed },
      ...{ model: usage.model, contextPercent: usage.contextPercent, costUsd: usage.costUsd },
      sandbox: record.launch.sandbox,
      stale: ended ? null : staleOf(record),
      sharedWith: neighbours.filter((other) => other.id !== id).map((other) => other.name),
      ...{ createdBy, createdAt, updatedAt, ended },
    };
  }

  function refresh(): void {
    for (const id of outdated) {
      outdated.delete(id);
      const record = records.find(id);
      const before = described.get(id);
      const session = record && describe(record);
      if (JSON.stringify(session) === JSON.stringify(before)) continue;
      ordered = null;
      if (session) described.set(id, session);
      else described.delete(id);
      const presence = (one?: Session): string => `${one?.name} ${one?.ended === null} ${one?.sharedWith}`;
      if (presence(session) !== presence(before)) touchAll();
      if (session) bus.publish({ type: 'session', session });
    }
  }

  /** Several changes to a session usually come together, and are told as one. */
  function touch(id: string): void {
    outdated.add(id);
    if (scheduled) return;
    scheduled = true;
    setImmediate(() => {
      scheduled = false;
      try {
        refresh();
      } catch (error) {
        log.error({ err: error }, 'could not describe a session');
      }
    });
  }

  function touchAll(): void {
    for (const { id } of records.live()) touch(id);
  }

  function reconsider(): void {
    staleness.clear();
    touchAll();
  }

  function answered(id: string): void {
    clearTimeout(closing.get(id));
    closing.set(id, setTimeout(() => closing.delete(id) && touch(id), CLOSING_MS).unref());
    touch(id);
  }

  records.onChange(touch);
  settings.onChange(reconsider);
  launcher.onInstalled(reconsider);
  hosts.listen((id, heard) => {
    if (heard.type === 'connected') mismatched[heard.protocol === PROTOCOL ? 'delete' : 'add'](id);
    if (heard.type === 'view' || heard.type === 'connected') touch(id);
  });
  bus.subscribe((event) => {
    if (event.type === 'event' && event.event.type === 'message') touch(event.event.sessionId);
    else if (event.type === 'approval') touch(event.approval.sessionId);
    else if (event.type === 'approval_closed') answered(event.approval.sessionId);
    else if (event.type === 'estop' || (event.type === 'changed' && event.topic === 'policy')) reconsider();
  });

  return {
    all() {
      refresh();
      ordered ??= [...described.values()].sort(
        (a, b) => Number(!b.ended) - Number(!a.ended) || b.updatedAt - a.updatedAt,
      );
      return ordered;
    },
    find(id) {
      refresh();
      return described.get(id);
    },
  };
}
