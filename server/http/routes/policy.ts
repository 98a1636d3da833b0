import type { policyRoutes } from '../../contract/policy.ts';
import { DONE } from '../../contract/route.ts';
import type { Rulebook } from '../../walls/rulebook.ts';
import type { Handlers } from '../handlers.ts';

export function policyHandlers({ rulebook }: { rulebook: Rulebook }): Handlers<typeof policyRoutes> {
  return {
    'GET /api/policy': ({ actor, query }) => rulebook.view(actor, query.workspace),
    'POST /api/policy/check': ({ actor, body }) => rulebook.check(actor, body),
    'POST /api/policy/rules': ({ actor, body }) => {
      rulebook.changeRules(actor, body);
      return DONE;
    },
    'POST /api/policy/sandbox': ({ actor, body }) => {
      rulebook.changeSandbox(actor, body);
      return DONE;
    },
  };
}
