import { realPath } from '../config/paths.ts';
import type { Role } from '../contract/rights.ts';
import { isHidden } from '../policy/path-violations.ts';
import { areaOf, type DeniedPlace, deniedPlacesIn, isDenied } from '../policy/path-zones.ts';
import { locate, ROOT, within } from '../policy/paths.ts';
import { matchTool } from '../policy/rules/match-deny-ask.ts';
import { mainCheckout, type ProjectCheckout } from '../workspace/checkout.ts';
import { disk, repositoryRoot } from './disk.ts';
import type { Policies, ResolvedPolicy } from './policies.ts';
import { inMainCheckout } from './worktrees.ts';

/** What the policy says about a path, outside any tool call. */
export type PathChecks = {
  /** Whether a Read deny or a forbidden path covers a file, which is given by its full path. A role adds its own denies. */
  hidesContent(where: ProjectCheckout, file: string, role?: Role): boolean;
  /** The forbidden paths, and aipager's own, that lie in a folder. */
  forbiddenIn(where: ProjectCheckout, folder: string): DeniedPlace[];
  /** The same for a folder in which no session works. In a worktree, also one that is gone, its project's count too. */
  forbiddenInStored(folder: string): DeniedPlace[];
  /** Home, a folder above it, or one under a forbidden path: working there needs the `any_workspace` capability. */
  isRestrictedFolder(folder: string): boolean;
};

export function createPathChecks(policies: Policies): PathChecks {
  /** Kept for one turn of the event loop, in which a diff may ask about thousands of files. */
  const recent = new Map<string, ResolvedPolicy>();
  const forbiddenIn: PathChecks['forbiddenIn'] = ({ project, checkout }, folder) =>
    deniedPlacesIn(folder, policies.resolve({ project, checkout }).policy.zones);
  return {
    hidesContent({ project, checkout }, file, role) {
      if (recent.size === 0) queueMicrotask(() => recent.clear());
      const key = [checkout, ...(role?.deny ?? [])].join('\0');
      const resolved = recent.get(key) ?? policies.resolve({ project, checkout, role });
      recent.set(key, resolved);
      const mayReadNothing = role !== undefined && matchTool(resolved.policy.rules.deny, 'Read') !== null;
      return mayReadNothing || isHidden(locate(file, ROOT, disk), resolved.policy);
    },
    forbiddenIn,
    forbiddenInStored(folder) {
      const project = inMainCheckout(folder);
      const own = forbiddenIn(mainCheckout(folder), folder);
      if (project === folder) return own;
      const moved = (file: string): string => folder + file.slice(project.length);
      const ofProject = forbiddenIn(mainCheckout(project), project)
        .filter(({ path }) => path !== repositoryRoot(project))
        .map(({ path, except }) => ({ path: moved(path), except: except.map(moved) }));
      return [...own, ...ofProject];
    },
    isRestrictedFolder(folder) {
      const real = realPath(folder);
      const { home, zones } = policies.ofProject(null).policy;
      return within(realPath(home), real) || isDenied(areaOf({ path: real, real }, true, zones));
    },
  };
}
