import { createTurnNotices } from '../sessions/chat-notices.ts';
import { createLocalCommands } from '../sessions/messages/local-commands.ts';
import { createQueue } from '../sessions/messages/queue.ts';
import { createSending } from '../sessions/messages/sending.ts';
import { createSteering } from '../sessions/messages/steering.ts';
import { createHalting } from '../sessions/tasks/halting.ts';
import { createStopping } from '../sessions/tasks/stopping.ts';
import { createTasks } from '../sessions/tasks/tasks.ts';
import { createReplies } from '../sessions/timeline/replies.ts';
import { createResults } from '../sessions/timeline/results.ts';
import { createTroubles } from '../sessions/trouble.ts';
import { createInjectionScan } from '../sessions/turns/injection.ts';
import { createPrompts } from '../sessions/turns/prompts.ts';
import { createSubagents } from '../sessions/turns/subagents.ts';
import { createTurns } from '../sessions/turns/turns.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import type { Services } from './services.ts';
import type { SessionState } from './session-state.ts';
import { wireUsage } from './usage.ts';

/** Builds what takes messages to the agent, and follows its turns, tasks and usage. */
export function wireTurns(
  base: Infrastructure,
  services: Services,
  state: SessionState,
  refreshView: (id: string) => void,
) {
  const { paths, settings, db, bus, log } = base;
  const { rights, redactor, policies, audit, estop, receipts, injection } = services;
  const {
    agent,
    notifyChat,
    records,
    timeline,
    authors,
    calls,
    messages,
    pictures,
    snapshots,
    taskStore: store,
  } = state;

  const scanForInjection = createInjectionScan({ injection, authors, timeline });
  const replies = createReplies({ db, receipts, timeline, calls, pictures, scanForInjection });
  const tasks = createTasks({ redactor, store, calls, authors, snapshots, onChange: refreshView });
  const usage = wireUsage(base, services, {
    ...{ agent, notifyChat, records, timeline, authors, messages, refreshView },
    stopWork: (id, name) => stopping.stopWork(id, name),
    advanceQueue: (id) => queue.tryAdvance(id),
  });
  const troubles = createTroubles({ rights, records, usage });
  const localCommands = createLocalCommands({ redactor, timeline, troubles, notifyChat });
  const stopping = createStopping({
    ...{ db, audit, agent, records, authors, calls, store, tasks, localCommands },
    dropWaitingWork(actor, id) {
      const hasWork = usage.of(records.get(id)).pause?.continuesWork ?? false;
      if (hasWork) usage.dropWork(actor, id);
      return hasWork;
    },
  });
  const steering = createSteering({ settings, rights, agent, records, authors, calls });
  const notices = createTurnNotices({ receipts, estop, records, messages, timeline, authors, usage, notifyChat });
  const turns = createTurns({
    ...{ db, redactor, agent, records, timeline, calls },
    ...{ messages, replies, snapshots, authors, notices, periods: state.periods },
    onNeverRead: (id, messageId) => queue.failNeverRead(id, messageId),
  });
  const queue = createQueue({
    ...{ db, bus, log, rights, estop, agent, records, authors },
    ...{ messages, notifyChat, usage, steering, troubles },
  });
  const sending = createSending({
    ...{ paths, rights, agent, records, authors, messages },
    ...{ queue, timeline, steering, troubles, usage, pictures },
  });
  const prompts = createPrompts({
    ...{ redactor, records, timeline, calls, messages, authors },
    ...{ scanForInjection, usage, turns, tasks },
  });
  const results = createResults({
    ...{ redactor, receipts, agent, policies, records },
    ...{ timeline, calls, pictures, snapshots, scanForInjection },
  });

  return {
    ...{ replies, tasks, stopping, usage, troubles, steering, notices, turns, queue, sending, prompts, results },
    localCommands,
    halting: createHalting({ db, bus, estop, agent, records, timeline, store, tasks, notes: state.notes }),
    subagents: createSubagents({ authors, calls }),
  };
}
