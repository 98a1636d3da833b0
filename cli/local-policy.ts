import { createRights, type Rights } from '../server/access/rights.ts';
import { createPolicyJudge } from '../server/approvals/judge/policy.ts';
import { createTryCall, type TryCall } from '../server/approvals/judge/trial.ts';
import { findPaths, type Paths } from '../server/config/paths.ts';
import { openSettings } from '../server/config/settings.ts';
import { createPolicies, type Policies } from '../server/policy-files/policies.ts';
import { createSandbox, type Sandbox } from '../server/sandbox/sandbox.ts';
import type { Offline } from './offline.ts';

/** `reload` reads config.yaml again, and throws if it is broken. */
export type LocalPolicy = {
  paths: Paths;
  rights: Rights;
  policies: Policies;
  sandbox: Sandbox;
  tryCall: TryCall;
  reload(): void;
};

/** The policy in the command's own process, with no daemon. Only the audit log and a daily cap open the database. Import it lazily. */
export function openLocalPolicy(): LocalPolicy {
  const paths = findPaths();
  let opened = openSettings(paths);
  const settings = { get: () => opened.get() };
  const policies = createPolicies({ paths, settings });
  const sandbox = createSandbox({ paths, policies });
  let offline: Offline | undefined;
  const stored = async (): Promise<Offline> => {
    offline ??= (await import('./offline.ts')).openOffline({ ...opened, get: settings.get });
    return offline;
  };
  const reload = (): void => {
    opened = openSettings(paths);
  };
  return {
    paths,
    rights: createRights(settings, paths.home),
    policies,
    sandbox,
    tryCall: createTryCall({
      settings,
      policies,
      policyJudge: createPolicyJudge({ policies, sandbox }),
      auditProblem: async () =>
        opened.get().security.audit.enabled ? (await stored()).audit.problemOnceChecked() : null,
      applyDailyCap: async (decision) =>
        opened.get().usage.daily_cap_usd > 0 ? (await stored()).applyDailyCap(decision) : decision,
    }),
    reload,
  };
}
