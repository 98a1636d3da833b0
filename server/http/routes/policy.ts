import type { Rights } from '../../access/rights.ts';
import type { TryCall } from '../../approvals/judge/trial.ts';
import type { policyRoutes } from '../../contract/policy.ts';
import type { Estop } from '../../guards/estop.ts';
import type { PolicyEditor } from '../../policy-files/editor.ts';
import { done, type Handlers } from '../handlers.ts';

type PolicyRoutesDeps = { rights: Rights; estop: Estop; editor: PolicyEditor; tryCall: TryCall };

export function policyHandlers(deps: PolicyRoutesDeps): Handlers<typeof policyRoutes> {
  const { rights, estop, editor, tryCall } = deps;
  return {
    'GET /api/policy': ({ actor, query }) => editor.view(actor, query.workspace),
    'POST /api/policy/check': ({ actor, body: { workspace, ...call } }) => {
      const turn = { role: rights.roleOf(actor), typedAtDesk: false, estop: estop.state().engaged };
      return tryCall(call, editor.knownProject(actor, workspace), turn);
    },
    'POST /api/policy/rules': ({ actor, body }) => editor.changeRules(actor, body),
    'POST /api/policy/sandbox': ({ actor, body }) => editor.changeSandbox(actor, body),
    'POST /api/policy/preset': async ({ actor, body }) => done(await editor.changePreset(actor, body)),
  };
}
