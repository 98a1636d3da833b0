import type { AgentDriver } from '../claude/driver.ts';
import { PullRequestSummary, type Session } from '../contract/sessions.ts';
import type { TaskCounts } from '../contract/tasks.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { isWorktreeGone } from './checkouts.ts';
import { choicesInForce } from './lifecycle/choices.ts';
import type { RestartReasons } from './lifecycle/restart-reasons.ts';
import type { Messages } from './messages/messages.ts';
import type { Queue } from './messages/queue.ts';
import type { Steering } from './messages/steering.ts';
import type { Records, SessionRecord } from './records.ts';
import type { Tasks } from './tasks/tasks.ts';
import type { Usage } from './usage.ts';

/** Each session as people see it. A change is published as a `session` event. */
export type SessionViews = {
  /** Live ones first, then the most recent. */
  all(): Session[];
  find(id: string): Session | undefined;
  /** Several changes to a session usually come together, so they are published a moment later, as one. */
  refresh(id: string): void;
  refreshLive(): void;
};

type SessionViewsDeps = Pick<Infrastructure, 'bus' | 'log'> & {
  agent: AgentDriver;
  records: Records;
  messages: Messages;
  queue: Pick<Queue, 'waitReason'>;
  steering: Pick<Steering, 'steerers'>;
  tasks: Pick<Tasks, 'counts'>;
  restartReasons: RestartReasons;
  usage: Pick<Usage, 'of'>;
  openRequestIds(sessionId: string): string[];
};

/** An answered request's dialog stays on screen for a moment. */
const CLOSING_MS = 2000;
const INCOMPATIBLE = 'This session was started by another version of aipager.';

export function createSessionViews(deps: SessionViewsDeps): SessionViews {
  const { bus, log, agent, records, messages, queue, restartReasons, openRequestIds } = deps;
  const published = new Map<string, Session>();
  const outdated = new Set<string>();
  const closing = new Map<string, NodeJS.Timeout>();

  function stateOf(
    { id, ended }: SessionRecord,
    queued: number,
    tasks: TaskCounts,
  ): Pick<Session, 'status' | 'hold' | 'unknownDialog'> {
    if (ended) return { status: 'ended', hold: null, unknownDialog: false };
    const asks = openRequestIds(id).length > 0;
    const phase = agent.state(id)?.phase ?? 'starting';
    const unknownDialog = phase === 'dialog' && !asks && !closing.has(id);
    const hold = queued > 0 ? queue.waitReason(id) : null;
    const isIdle = phase === 'idle' && tasks.subagents === 0 && (queued === 0 || hold !== null);
    const status = asks || unknownDialog ? 'waiting' : phase === 'starting' ? phase : isIdle ? 'idle' : 'working';
    return { status, hold, unknownDialog };
  }

  function describe(record: SessionRecord): Session {
    const { id, name, project, checkout, activity, changes, usage, createdBy, createdAt, updatedAt, ended } = record;
    const { level, autoAllow } = records.policyContext(record);
    const queued = ended ? 0 : messages.waiting(id);
    const tasks = deps.tasks.counts(id);
    const { draft = false, retry = null } = (!ended && agent.state(id)) || {};
    const neighbours =
      ended || !changes.checkout ? [] : records.live().filter((other) => other.changes.checkout === changes.checkout);
    return {
      ...{ id, name, project, cwd: checkout, ...stateOf(record, queued, tasks), activity, queued, level, autoAllow },
      ...{
        launchedIn: record.launchedIn,
        base: record.base ?? null,
        pullRequest: PullRequestSummary.nullable().parse(record.pullRequest ?? null),
      },
      worktree: checkout === project ? null : isWorktreeGone(record) ? 'removed' : (record.worktreeState ?? 'ready'),
      ...{ branch: changes.branch, added: changes.added, removed: changes.removed },
      ...{ ...choicesInForce(record), ...deps.usage.of(record), contextPercent: usage.contextPercent },
      turn: record.turn ? { steerableBy: deps.steering.steerers(id) } : null,
      ...{ lastTurn: record.lastTurn?.outcome ?? null, tasks, retry, trouble: record.trouble, deskDraft: draft },
      sandbox: record.launch.sandbox,
      stale: ended ? null : agent.state(id)?.isIncompatible ? INCOMPATIBLE : restartReasons.of(record),
      sharedWith: neighbours.filter((other) => other.id !== id).map((other) => other.name),
      ...{ createdBy, createdAt, updatedAt, ended },
    };
  }

  const viewOf = (record: SessionRecord): Session =>
    (!outdated.has(record.id) && published.get(record.id)) || describe(record);

  function publish(id: string): void {
    const record = records.find(id);
    if (!record) return void published.delete(id);
    const [before, session] = [published.get(id), describe(record)];
    if (JSON.stringify(session) === JSON.stringify(before)) return;
    published.set(id, session);
    const seenByOthers = (one?: Session): string => `${one?.name} ${one?.ended === null} ${one?.sharedWith}`;
    if ((before || !session.ended) && seenByOthers(session) !== seenByOthers(before)) refreshLive();
    bus.publish({ type: 'session', session });
  }

  function publishOutdated(): void {
    for (const id of outdated) {
      try {
        publish(id);
      } catch (error) {
        log.error({ err: error, session: id }, 'could not describe a session');
      }
      outdated.delete(id);
    }
  }

  function refresh(id: string): void {
    if (outdated.size === 0) setImmediate(publishOutdated);
    outdated.add(id);
  }

  function refreshLive(): void {
    for (const { id } of records.live()) refresh(id);
  }

  for (const { id } of records.all()) refresh(id);
  records.onChange(refresh);
  bus.subscribe((event) => {
    if (event.type === 'event' && event.event.type === 'message') refresh(event.event.sessionId);
    else if (event.type === 'estop') refreshLive();
    else if (event.type === 'approval') refresh(event.approval.sessionId);
    else if (event.type === 'approval_closed') {
      const id = event.approval.sessionId;
      clearTimeout(closing.get(id));
      closing.set(id, setTimeout(() => closing.delete(id) && refresh(id), CLOSING_MS).unref());
      refresh(id);
    }
  });

  return {
    all: () =>
      records
        .all()
        .map(viewOf)
        .sort((a, b) => Number(!b.ended) - Number(!a.ended) || b.updatedAt - a.updatedAt),
    find(id) {
      const record = records.find(id);
      return record && viewOf(record);
    },
    refresh,
    refreshLive,
  };
}
