import { sessions } from './001-sessions.ts';
import { changes } from './002-changes.ts';
import { people } from './003-people.ts';
import { outbox } from './004-outbox.ts';
import { audit } from './005-audit.ts';
import { projects } from './006-projects.ts';
import { tasks } from './007-tasks.ts';
import { usage } from './008-usage.ts';
import { edits } from './009-edits.ts';
import { drafts } from './010-drafts.ts';
import { machines } from './011-machines.ts';
import { checks } from './012-checks.ts';
import { restores } from './013-restores.ts';
import { expiry } from './014-expiry.ts';
import { lastWrite } from './015-last-write.ts';

/** Applied in order; SQLite's `user_version` counts those done. Add to the end, and never edit a released one. */
export const MIGRATIONS: string[] = [
  sessions,
  changes,
  people,
  outbox,
  audit,
  projects,
  tasks,
  usage,
  edits,
  drafts,
  machines,
  checks,
  restores,
  expiry,
  lastWrite,
];
