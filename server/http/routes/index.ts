import type { Routes } from '../../contract/routes.ts';
import type { Core } from '../core.ts';
import type { Handlers } from '../handlers.ts';
import { approvalHandlers } from './approvals.ts';
import { changeHandlers } from './changes.ts';
import { guardHandlers } from './guards.ts';
import { meHandlers } from './me.ts';
import { peopleHandlers } from './people.ts';
import { policyHandlers } from './policy.ts';
import { sessionHandlers } from './sessions.ts';
import { systemHandlers } from './system.ts';

export function apiHandlers(core: Core): Handlers<Routes> {
  return {
    ...meHandlers(core),
    ...sessionHandlers(core),
    ...approvalHandlers(core),
    ...changeHandlers(core),
    ...policyHandlers(core),
    ...peopleHandlers(core),
    ...guardHandlers(core),
    ...systemHandlers(core),
  };
}
