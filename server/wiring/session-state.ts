import { createRecordAnswer } from '../approvals/answer-record.ts';
import { createRequests } from '../approvals/requests.ts';
import type { AgentDriver } from '../claude/driver.ts';
import { createPlaceholders } from '../sandbox/placeholders/placeholders.ts';
import type { NotifyChat } from '../sessions/chat-notices.ts';
import { createFailureReporter } from '../sessions/failures.ts';
import { keepRecordFiles } from '../sessions/lifecycle/record-files.ts';
import { createMessages } from '../sessions/messages/messages.ts';
import { createNotes } from '../sessions/messages/notes.ts';
import { createRecords } from '../sessions/records.ts';
import { createSandboxedCommands } from '../sessions/sandboxed-commands.ts';
import { createTaskStore } from '../sessions/tasks/store.ts';
import { createCalls } from '../sessions/timeline/calls.ts';
import { createPictures } from '../sessions/timeline/pictures.ts';
import { createTimeline } from '../sessions/timeline/timeline.ts';
import { createAuthors } from '../sessions/turns/authors.ts';
import { createSnapshots } from '../sessions/turns/snapshots.ts';
import { createWritePeriods } from '../sessions/turns/write-periods.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import type { Services } from './services.ts';

export type SessionState = ReturnType<typeof wireSessionState>;

/** Builds what is stored about sessions, on which the rest of the core works. */
export function wireSessionState(base: Infrastructure, services: Services, agent: AgentDriver, notifyChat: NotifyChat) {
  const { paths, settings, db, bus, log } = base;
  const { rights, redactor, policies, pathChecks, sandbox, changes, audit } = services;
  const records = createRecords({ db, settings });
  const timeline = createTimeline({ db, bus });
  const authors = createAuthors({ db, rights, pathChecks, records });
  const recordAnswer = createRecordAnswer({ audit, redactor });
  const calls = createCalls({ db, redactor, records, timeline, authors });
  keepRecordFiles({ paths, db, log, records, authors });
  const taskStore = createTaskStore(db);
  const snapshots = createSnapshots({ bus, log, changes, records });
  const { checkpoint } = snapshots;
  const placeholders = createPlaceholders({ paths, log, policies });
  return {
    ...{ agent, notifyChat, records, timeline, authors, calls, taskStore, snapshots },
    periods: createWritePeriods({ bus, agent, records, calls, tasks: taskStore, writing: changes.writing, checkpoint }),
    commands: createSandboxedCommands({ agent, records, calls, placeholders, sandbox }),
    pictures: createPictures({
      paths,
      log,
      rights,
      redactor,
      policies,
      pathChecks: services.pathChecks,
      records,
      authors,
    }),
    notes: createNotes({ bus, agent, records }),
    messages: createMessages({ db, timeline }),
    requests: createRequests({ db, bus, records, calls, notifyChat, recordAnswer }),
    reportFailure: createFailureReporter({ log, agent, timeline }),
  };
}
