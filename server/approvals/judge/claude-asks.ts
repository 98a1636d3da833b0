import { readLayers } from '../../claude/settings/layers.ts';
import { beginsInPlanMode } from '../../claude/settings/overrides.ts';
import type { ToolCall } from '../../contract/decision.ts';
import { gatherFacts } from '../../policy/facts.ts';
import { displayPath } from '../../policy/layers/display-path.ts';
import { locate, ROOT } from '../../policy/paths.ts';
import { isSensitive } from '../../policy/rules/allow-limits.ts';
import { disk } from '../../policy-files/disk.ts';
import type { ResolvedPolicy } from '../../policy-files/policies.ts';

/** Why Claude Code may raise a request of its own for a call that the gate allows; undefined if no cause is known. */
export function whyClaudeMayAsk(
  call: ToolCall,
  { policy, files }: ResolvedPolicy,
  isSandboxed: boolean,
): string | undefined {
  const { workspace } = policy;
  const context = {
    policy,
    fs: disk,
    cwd: locate(workspace, ROOT, disk),
    sandbox: isSandboxed ? 'on' : 'off',
  } as const;
  const { action, script, pathUses, rating } = gatherFacts(call, context);
  const asks = action.kind === 'edit' ? 'asks' : 'may ask';
  const obeyed = pathUses.find((use) => use.access === 'write' && isSensitive(use, workspace));
  if (obeyed)
    return `Claude Code ${asks} by itself before it changes ${displayPath(obeyed.path, context)}, which other programs obey.`;
  if (script?.hasBackgroundJob) return 'Claude Code may ask by itself about a command that & sends to the background.';
  const claudeHome = files.find(({ scope }) => scope === 'user')?.root;
  if (rating.risk !== 'low' && claudeHome && beginsInPlanMode(readLayers({ cwd: workspace, claudeHome })))
    return 'A new session starts in plan mode (permissions.defaultMode), where Claude Code may ask by itself about a change.';
  return undefined;
}
