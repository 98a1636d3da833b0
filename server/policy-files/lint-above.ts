import path from 'node:path';
import type { Finding } from '../contract/policy.ts';
import { whyUseless } from '../policy/rules/mistakes/useless.ts';
import { parseRule, takesPath } from '../policy/rules/syntax.ts';
import { ClaudeSettings, localFile, projectFile } from './claude-settings.ts';
import { repositoryRoot } from './disk.ts';
import { createJsonReader } from './json-files.ts';
import type { ResolvedPolicy } from './policies.ts';
import { inMainCheckout } from './worktrees.ts';

/** A rule as the subfolder at `below` has to write it. None for one whose path lies elsewhere. */
function forSubfolder(text: unknown, list: 'deny' | 'ask', below: string): string[] {
  const rule = parseRule(text, list, '');
  if ('fault' in rule || whyUseless(text, list)) return [];
  if (!takesPath(rule.tool) || rule.content === null || /^(?:\/\/|~\/|!)/.test(rule.content)) return [rule.text];
  const pattern = rule.content.replace(/^\.\//, '');
  if (/^\/?\*\*\/|^[^/]+(?:\/(?:\*\*)?)?$/.test(pattern) && !pattern.startsWith(`${below}/`)) return [rule.text];
  const [names, steps] = [below.split('/'), pattern.replace(/^\//, '').split('/')];
  if (!names.every((name, at) => [name, '*', undefined].includes(steps[at]) || steps.slice(0, at + 1).includes('**')))
    return [];
  const anyDepth = steps.slice(0, names.length).indexOf('**');
  return [`${rule.tool}(/${steps.slice(anyDepth < 0 ? names.length : anyDepth).join('/') || '**'})`];
}

/** The deny and ask rules of the folders above a project, up to the top of its repository, that do not hold in it. */
export function lintAbove({ policy, sources }: ResolvedPolicy): Finding[] {
  const place = inMainCheckout(policy.workspace);
  const top = repositoryRoot(place);
  const read = createJsonReader(ClaudeSettings);
  const findings: Finding[] = [];
  for (let folder = place; folder !== top; ) {
    folder = path.dirname(folder);
    const below = path.relative(folder, place);
    for (const source of [projectFile(folder), localFile(folder)]) {
      for (const list of ['deny', 'ask'] as const) {
        const lacking = (read(source).value?.permissions[list] ?? [])
          .flatMap((text) => forSubfolder(text, list, below))
          .filter((text) => !sources.some((held) => held[list].includes(text) || held.deny.includes(text)));
        if (lacking.length === 0) continue;
        const fix = `Start in ${folder}, or add these to the subfolder's own: ${lacking.join(', ')}.`;
        const message = `Not all of its ${list} rules hold in ${below}, which is a project of its own. ${fix}`;
        findings.push({ kind: 'ignored', source, message });
      }
    }
  }
  return findings;
}
