import { realPath } from '../config/paths.ts';
import type { Role } from '../contract/rights.ts';
import { isHidden } from '../policy/path-violations.ts';
import { areaOf, type DeniedPlace, deniedPlacesIn, isDenied } from '../policy/path-zones.ts';
import { locate, ROOT, within } from '../policy/paths.ts';
import { matchTool } from '../policy/rules/match-deny-ask.ts';
import type { ProjectCheckout } from '../workspace/checkout.ts';
import { disk } from './disk.ts';
import type { Policies, ResolvedPolicy } from './policies.ts';

/** What the policy says about a path, outside any tool call. */
export type PathChecks = {
  /** Whether a Read deny or a forbidden path covers a file, which is given by its full path. A role adds its own denies. */
  hidesContent(where: ProjectCheckout, file: string, role?: Role): boolean;
  /** The forbidden paths, and aipager's own, that lie in a folder. */
  forbiddenIn(where: ProjectCheckout, folder: string): DeniedPlace[];
  /** Home, a folder above it, or one under a forbidden path: working there needs the `any_workspace` capability. */
  isRestrictedFolder(folder: string): boolean;
};

export function createPathChecks(policies: Policies): PathChecks {
  /** Kept for one turn of the event loop, in which a diff may ask about thousands of files. */
  const recent = new Map<string, ResolvedPolicy>();
  return {
    hidesContent({ project, checkout }, file, role) {
      if (recent.size === 0) queueMicrotask(() => recent.clear());
      const key = [checkout, ...(role?.deny ?? [])].join('\0');
      const resolved = recent.get(key) ?? policies.resolve({ project, checkout, role });
      recent.set(key, resolved);
      const mayReadNothing = role !== undefined && matchTool(resolved.policy.rules.deny, 'Read') !== null;
      return mayReadNothing || isHidden(locate(file, ROOT, disk), resolved.policy);
    },
    forbiddenIn: ({ project, checkout }, folder) =>
      deniedPlacesIn(folder, policies.resolve({ project, checkout }).policy.zones),
    isRestrictedFolder(folder) {
      const real = realPath(folder);
      const { home, zones } = policies.ofProject(null).policy;
      return within(realPath(home), real) || isDenied(areaOf({ path: real, real }, true, zones));
    },
  };
}
