import type { AgentDriver } from '../claude/driver.ts';
import { hookedHomes } from '../host/outside/installation.ts';
import { createRunning } from '../host/outside/running.ts';
import type { NotifyChat } from '../sessions/chat-notices.ts';
import { createCheckoutTracker } from '../sessions/checkouts.ts';
import { createConversationTracker } from '../sessions/conversation.ts';
import { createDispatch, handlerTable } from '../sessions/dispatch.ts';
import { createGrants } from '../sessions/grants/grants.ts';
import { createGrantStore } from '../sessions/grants/stored.ts';
import { claudeHomesOf } from '../sessions/lifecycle/choices.ts';
import { createRestartReasons } from '../sessions/lifecycle/restart-reasons.ts';
import { deleteOldHistory } from '../sessions/lifecycle/retention.ts';
import { createSoleWriter } from '../sessions/lifecycle/sole-writer.ts';
import { createSessionViews } from '../sessions/session-views.ts';
import { createSessions } from '../sessions/sessions.ts';
import { createTaskList } from '../sessions/tasks/list.ts';
import { createTerminalTab } from '../sessions/terminal-tab.ts';
import { createHistory } from '../sessions/timeline/history.ts';
import { createReconcile, watchTranscripts } from '../sessions/timeline/reconcile.ts';
import { createFactApplier } from '../sessions/timeline/transcript-facts.ts';
import { interruptOnLostRights } from '../sessions/turns/lost-rights.ts';
import { announceUnknownDialogs } from '../sessions/unknown-dialogs.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { createProjects } from '../workspace/projects.ts';
import { wireApprovals } from './approvals.ts';
import { wireBranches } from './branches.ts';
import { wireLifecycle } from './lifecycle.ts';
import { wireOutside } from './outside.ts';
import type { Services } from './services.ts';
import { wireSessionState } from './session-state.ts';
import { wireTurns } from './turns.ts';

/** Builds sessions and approvals. The agent's driver is to call the `dispatch` that this returns. */
export function wireCore(base: Infrastructure, services: Services, agent: AgentDriver, notifyChat: NotifyChat) {
  const { paths, settings, db, bus, log } = base;
  const { rights, redactor, policies, pathChecks, sandbox, changes, audit, codes, estop } = services;

  const state = wireSessionState(base, services, agent, notifyChat);
  const { records, timeline, authors, calls, commands, messages, requests, snapshots, periods, notes } = state;
  const { pictures, taskStore, reportFailure } = state;
  const turnParts = wireTurns(base, services, state, (id) => views.refresh(id));
  const { replies, tasks, stopping, usage, troubles, steering, turns, queue, sending } = turnParts;

  const onChange = (): void => views.refreshLive();
  const openRequestIds = requests.openIds;
  const restartReasons = createRestartReasons({ paths, settings, bus, sandbox, records, onChange });
  const views = createSessionViews({
    ...{ bus, log, agent, records, messages, openRequestIds },
    ...{ steering, tasks, queue, restartReasons, usage },
  });
  const projects = createProjects({ paths, settings, rights, pathChecks, recent: records.projects });
  const running = createRunning(() => [...claudeHomesOf(records.all()), ...hookedHomes(paths)]);
  const soleWriter = createSoleWriter({ rights, audit, agent, records, running });
  const outside = wireOutside(base, services, { requests, notifyChat, running, soleWriter });
  const { lifecycle, starting } = wireLifecycle(base, services, {
    ...{ agent, notifyChat, records, timeline, authors, messages },
    ...{ projects, snapshots, restartReasons, sending, soleWriter },
    addWorktree: (project, request) => git.worktrees.add(project, request),
  });
  const grants = createGrants({
    ...{ paths, settings, rights, audit, codes, records, timeline, authors, lifecycle, sending },
    policies,
    store: createGrantStore({ paths, settings, bus, records }),
  });
  const { gate, dialogs, outcomes, expiry, approvals, suggestions } = wireApprovals(
    base,
    services,
    state,
    usage,
    outside,
  );

  const git = wireBranches(base, services, state, { projects, commands, lifecycle, queue, sending, troubles });
  const applyFact = createFactApplier({
    ...{ db, redactor, timeline, calls, replies, pictures, turns, queue, tasks },
    ...{ localCommands: turnParts.localCommands, notices: turnParts.notices, troubles },
    closeAsAnsweredByHook: outcomes.closeAsAnsweredByHook,
  });
  const reconcile = createReconcile({ agent, records, timeline, messages, applyFact });
  const conversation = createConversationTracker({ records, timeline });
  const handlers = handlerTable({
    ...turnParts,
    ...{ conversation, gate, dialogs, outcomes, reconcile, commands, lifecycle, views, periods, notes },
    checkouts: createCheckoutTracker({ records, timeline, snapshots }),
  });
  const dispatch = createDispatch({ db, records, agent, handlers, reportFailure });

  const terminal = createTerminalTab({ rights, audit, redactor, estop, agent, records, openRequestIds });
  const unknownDialogs = announceUnknownDialogs({
    ...{ db, bus, log, redactor, agent, records, authors, views, notifyChat },
    tabUsedAt: terminal.usedAt,
  });
  const stopWatching = watchTranscripts({ log, reconcile, dispatch });
  interruptOnLostRights({ bus, agent, records, authors });
  const retention = deleteOldHistory({ ...base, changes, records, deleteRequests: requests.deleteClosed });
  const listTasks = createTaskList({ rights, redactor, agent, records, store: taskStore });

  return {
    ...{ dispatch, records, projects, grants, usage, stopping, troubles, listTasks, terminal, approvals, suggestions },
    stop() {
      stopWatching();
      for (const part of [expiry, git, commands, usage, unknownDialogs, outside, retention, changes]) part.stop();
    },
    ...{
      timeline,
      pictures,
      sending,
      notes,
      branches: git.branches,
      worktrees: git.worktrees,
      pullRequests: git.pullRequests,
    },
    outside,
    conversations: starting.conversations,
    sessions: createSessions({ rights, records, views, starting, lifecycle }),
    history: createHistory({ db, rights, records, timeline, messages }),
  };
}
