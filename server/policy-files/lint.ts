import { GATED_ACTIONS } from '../config/schema.ts';
import { whyHostIsBroad } from '../contract/broad-hosts.ts';
import type { Finding } from '../contract/policy.ts';
import { lintRules, lintUseless } from '../policy/lint.ts';
import type { SettingsFile } from './claude-settings.ts';
import { disk } from './disk.ts';
import { lintAbove } from './lint-above.ts';
import { lintAutonomy } from './lint-autonomy.ts';
import { lintKeys } from './lint-keys.ts';
import type { Policies, ResolvedPolicy } from './policies.ts';

function unreadableFiles(files: SettingsFile[]): Finding[] {
  return files.flatMap(({ file, value, problem }) => {
    const meanwhile = value ? 'Its last good rules stay in force.' : 'Until it is fixed, all above low risk asks.';
    return problem
      ? [{ kind: 'unreadable', source: file, message: `It cannot be read: ${problem}. ${meanwhile}` }]
      : [];
  });
}

/** The hosts and gated actions of config.yaml. */
function lintSecurity({ config: { security }, configFile: source }: ResolvedPolicy): Finding[] {
  const hosts = security.sandbox.allowed_domains.flatMap((rule): Finding[] => {
    const message = whyHostIsBroad(rule);
    return message ? [{ kind: 'broad_host', source, rule, message }] : [];
  });
  const gated = security.otp.gated_actions
    .filter((action) => !GATED_ACTIONS.some((named) => named === action))
    .flatMap((rule) => lintUseless(rule, 'deny', source))
    .map(({ kind, rule }) => {
      const fix = `Write ${GATED_ACTIONS.join(', ')} or a rule, such as Bash(git push *).`;
      return { kind, source, rule, message: `In gated_actions it matches nothing, so no code is asked for it. ${fix}` };
    });
  return [...hosts, ...gated];
}

/** All that `aipager policy lint` reports, the rules of every role included. */
export function lintPolicy(resolved: ResolvedPolicy): Finding[] {
  const { policy, config, files, sources } = resolved;
  const roles = Object.entries(config.roles).map(([name, { deny, ask }]) => ({
    name: `the ${name} role`,
    root: policy.workspace,
    deny,
    ask,
    allow: [],
  }));
  const muted = files.flatMap(({ file, root, value, muted }) =>
    muted && value ? [{ name: file, root, deny: [], ask: [], allow: value.permissions.allow }] : [],
  );
  return [
    ...unreadableFiles(files),
    ...files.flatMap(lintKeys),
    ...lintRules([...sources, ...muted, ...roles], policy, disk),
    ...lintAbove(resolved),
    ...lintAutonomy(policy, resolved.configFile),
    ...lintSecurity(resolved),
  ];
}

/** The settings files of these projects that cannot be read, a sentence each. */
export function policyProblems(policies: Policies, projects: string[]): string[] {
  const findings = unreadableFiles([null, ...projects].flatMap((project) => policies.ofProject(project).files));
  return [...new Set(findings.map(({ source, message }) => `${source}: ${message}`))];
}
