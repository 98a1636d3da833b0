import type { DecisionContext } from '../context.ts';
import { type Located, within } from '../paths.ts';

export function displayPath(path: string, { policy: { home, workspace } }: Pick<DecisionContext, 'policy'>): string {
  const name =
    path !== workspace && within(path, workspace)
      ? path.slice(workspace.length + 1)
      : within(path, home)
        ? `~${path.slice(home.length)}`
        : path;
  return name.length > 200 ? `${name.slice(0, 200)}…` : name;
}

/** The path and, for a symlink, its target. */
export function displayLink({ path, real }: Located, context: DecisionContext): string {
  const name = displayPath(path, context);
  return path === real ? name : `${name} (a link to ${displayPath(real, context)})`;
}
