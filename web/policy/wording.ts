import type { Verdict } from '../../server/contract/decision.ts';
import type { PolicyView, RuleFile, RuleScope } from '../../server/contract/policy.ts';
import { shortPath, type Tone } from '../kit/index.ts';

export const VERDICTS: Record<Verdict, { list: string; outcome: string; tone: Tone }> = {
  deny: { list: 'Deny', outcome: 'Blocked', tone: 'danger' },
  ask: { list: 'Ask', outcome: 'Asks first', tone: 'warning' },
  allow: { list: 'Allow', outcome: 'Runs unasked', tone: 'success' },
};

export const SCOPES: Record<RuleFile['scope'], string> = {
  managed: 'Set by your organisation',
  local: 'This project, on this machine',
  project: 'This project, shared',
  inherited: 'From elsewhere in this repository',
  user: 'Every project, in Claude Code',
  config: 'Every project, in aipager',
  role: 'Your role',
};

export const isEditable = (scope: RuleFile['scope']): scope is RuleScope =>
  scope !== 'managed' && scope !== 'inherited' && scope !== 'role';

export function fileName(source: string, { workspace }: Pick<PolicyView, 'workspace'>, home: string): string {
  return workspace && source.startsWith(`${workspace}/`) ? source.slice(workspace.length + 1) : shortPath(source, home);
}
