import { openKnownHub } from '../access/hub-people.ts';
import { createRights } from '../access/rights.ts';
import { createPolicyJudge } from '../approvals/judge/policy.ts';
import { createTryCall } from '../approvals/judge/trial.ts';
import { createChanges } from '../changes/changes.ts';
import { createGuards } from '../guards/guards.ts';
import type { Redactor } from '../guards/redactor.ts';
import { createPathChecks } from '../policy-files/path-checks.ts';
import { createPolicies } from '../policy-files/policies.ts';
import { createSandbox } from '../sandbox/sandbox.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { applyDailyCap } from '../usage/caps.ts';

export type Services = ReturnType<typeof wireServices>;

/** Builds what knows nothing of sessions: rights, the policy, the sandbox, the guards and change tracking. */
export function wireServices({ paths, settings, db, bus, log }: Infrastructure, redactor: Redactor) {
  const hub = openKnownHub(paths);
  const rights = createRights(settings, paths.home, hub);
  const policies = createPolicies({ paths, settings });
  const pathChecks = createPathChecks(policies);
  const sandbox = createSandbox({ paths, policies });
  const policyJudge = createPolicyJudge({ policies, sandbox });
  const guards = createGuards({ paths, settings, db, bus, log, rights, redactor });
  const changes = createChanges({ paths, db, bus, log, rights, pathChecks, redactor, audit: guards.audit });
  const tryCall = createTryCall({
    ...{ settings, policies, policyJudge },
    auditProblem: guards.audit.problemOnceChecked,
    applyDailyCap: (decision) => applyDailyCap({ db, settings }, decision),
  });
  return { redactor, hub, rights, policies, pathChecks, sandbox, policyJudge, tryCall, changes, ...guards };
}
