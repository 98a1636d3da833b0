import { approvalRoutes } from './approvals.ts';
import { branchRoutes } from './branches.ts';
import { changeRoutes } from './changes.ts';
import { draftRoutes } from './drafts.ts';
import { fileRoutes } from './files.ts';
import { grantRoutes } from './grants.ts';
import { guardRoutes } from './guards.ts';
import { machineRoutes, meRoutes } from './live.ts';
import { outsideRoutes } from './outside.ts';
import { peopleRoutes } from './people.ts';
import { policyRoutes } from './policy.ts';
import { previewRoutes } from './previews.ts';
import { searchRoutes } from './search.ts';
import { sessionRoutes } from './sessions.ts';
import { systemRoutes } from './system.ts';
import { taskRoutes } from './tasks.ts';
import { terminalRoutes } from './terminal.ts';
import { usageRoutes } from './usage.ts';

/** Every route of the HTTP API. The control socket serves them too, to the owner at the machine. */
export const routes = {
  ...meRoutes,
  ...machineRoutes,
  ...sessionRoutes,
  ...outsideRoutes,
  ...taskRoutes,
  ...terminalRoutes,
  ...approvalRoutes,
  ...changeRoutes,
  ...branchRoutes,
  ...draftRoutes,
  ...fileRoutes,
  ...previewRoutes,
  ...searchRoutes,
  ...policyRoutes,
  ...grantRoutes,
  ...peopleRoutes,
  ...guardRoutes,
  ...systemRoutes,
  ...usageRoutes,
};
export type Routes = typeof routes;
