import type { ResolvedPolicy } from '../policy-files/policies.ts';
import { isLoopback } from './registries.ts';

/** How the user's own settings loosen the sandbox. A project's settings cannot. */
export function sandboxWarnings({ files, config }: ResolvedPolicy): string[] {
  const own = files.flatMap(({ scope, file, value }) => {
    if (!value?.sandbox || scope === 'project' || scope === 'local' || scope === 'inherited') return [];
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
