import type { Finding } from '../contract/policy.ts';
import { lintRules } from '../policy/lint.ts';
import type { SettingsFile } from './claude-settings.ts';
import { disk } from './disk.ts';
import type { Standing } from './policies.ts';
import { isLoopback } from './registries.ts';

export function unreadableFiles(files: SettingsFile[]): Finding[] {
  return files.flatMap(({ file, value, problem }) => {
    const meanwhile = value ? 'Its last good rules stay in force.' : 'Until it is fixed, all above low risk asks.';
    return problem
      ? [{ kind: 'unreadable', source: file, message: `It cannot be read: ${problem}. ${meanwhile}` }]
      : [];
  });
}

/** All that `aipager policy lint` reports, the rules of every role included. */
export function findingsOf({ policy, config, files, sources }: Standing): Finding[] {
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
  return [...unreadableFiles(files), ...lintRules([...sources, ...muted, ...roles], policy, disk)];
}

/** How the user's own settings loosen the sandbox. A project's settings cannot. */
export function loosenings({ files, config }: Standing): string[] {
  const own = files.flatMap(({ scope, file, value }) => {
    if (!value?.sandbox || scope === 'project' || scope === 'local') return [];
    const { excludedCommands, enableWeakerNestedSandbox, filesystem, network } = value.sandbox;
    const listed = (what: string, entries: string[] = []): string | false =>
      entries.length > 0 && `${what} ${entries.join(', ')}`;
    return [
      listed('keeps these commands out of the sandbox:', excludedCommands),
      listed('lets sandboxed commands write', filesystem?.allowWrite),
      listed('lets sandboxed commands read', filesystem?.allowRead),
      listed('lets sandboxed commands reach', [
        ...(network?.allowedDomains ?? []),
        ...(network?.allowUnixSockets ?? []),
      ]),
      network?.allowAllUnixSockets && 'opens every unix socket to sandboxed commands',
      enableWeakerNestedSandbox && 'asks for the weaker nested sandbox',
    ].flatMap((way) => (way ? [`${file} ${way}.`] : []));
  });
  const local = config.security.sandbox.allowed_domains.filter((host) => isLoopback(host) && !/:\d+$/.test(host));
  return [...own, ...local.map((host) => `${host} in allowed_domains opens every local service. Name its port.`)];
}
