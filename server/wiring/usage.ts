import type { AgentDriver } from '../claude/driver.ts';
import type { NotifyChat } from '../sessions/chat-notices.ts';
import type { Messages } from '../sessions/messages/messages.ts';
import type { Queue } from '../sessions/messages/queue.ts';
import type { Records } from '../sessions/records.ts';
import type { Stopping } from '../sessions/tasks/stopping.ts';
import type { Timeline } from '../sessions/timeline/timeline.ts';
import type { Authors } from '../sessions/turns/authors.ts';
import type { Usage } from '../sessions/usage.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { createUsageActions } from '../usage/actions.ts';
import { createCostCaps } from '../usage/caps.ts';
import { createContinuation } from '../usage/continuation.ts';
import { createLedger } from '../usage/ledger.ts';
import { createLimitMenuCloser, watchForLimitMenus } from '../usage/limit-menu.ts';
import { createWaitTeller, holdText } from '../usage/limit-notices.ts';
import { createLimits } from '../usage/limits.ts';
import { createQuotas } from '../usage/quotas.ts';
import { createReportRecorder } from '../usage/reports.ts';
import type { Services } from './services.ts';

type UsageWiringDeps = {
  agent: AgentDriver;
  notifyChat: NotifyChat;
  records: Records;
  timeline: Timeline;
  authors: Authors;
  messages: Messages;
  /** These are built later, since they ask `Usage`. */
  advanceQueue: Queue['tryAdvance'];
  stopWork: Stopping['stopWork'];
  refreshView(id: string): void;
};

/** Builds the ledger, the waits for usage limits and the cost caps. */
export function wireUsage(base: Infrastructure, { rights, audit }: Services, deps: UsageWiringDeps) {
  const { db, bus, log, settings } = base;
  const { agent, notifyChat, records, timeline, authors, messages, advanceQueue, refreshView, stopWork } = deps;
  const ledger = createLedger({ db, records });
  const quotas = createQuotas({ db });
  const caps = createCostCaps({ db, bus, settings, records, timeline, ledger, stopWork });
  const closeMenu = createLimitMenuCloser(agent);
  watchForLimitMenus({ bus, log, closeMenu });
  const limits = createLimits({
    ...{ db, log, agent, records, authors, quotas, advanceQueue, refreshView },
    continuation: createContinuation({ authors, messages, timeline }),
    tell: createWaitTeller({ timeline, messages, notifyChat }),
    closeMenu,
  });

  const usage: Usage = {
    handlers: {
      'conversation.started': [ledger.startCounting, limits.noteConversation],
      'usage.reported': [createReportRecorder({ db, ledger, quotas, refreshView }), limits.noteQuota],
      'turn.started': [limits.noteStart, caps.forgetNo],
      'turn.finished': [limits.noteEnd],
      'turn.failed': [limits.noteFailure],
      'turn.interrupted': [limits.noteEnd],
      'wait.ended': [],
      'agent.exited': [ledger.stopCounting, limits.noteExit],
    },
    holdReason(id) {
      const wait = limits.holding(id);
      return wait ? holdText(wait.until, wait.isResetKnown) : null;
    },
    continuedAuthorship: limits.continuedAuthorship,
    applyCaps: caps.apply,
    of(record) {
      const wait = limits.holding(record.id);
      const pause = wait && { isResetKnown: wait.isResetKnown, continuesWork: wait.work !== null };
      return { costUsd: ledger.costOf(record), pausedUntil: wait?.until ?? null, pause };
    },
  };
  const actions = createUsageActions({
    ...{ db, settings, rights, audit, agent, records, timeline, authors },
    ...{ ledger, quotas, limits },
  });
  return { ...usage, ...actions, stop: limits.stop };
}
