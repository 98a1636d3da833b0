import { posix } from 'node:path';
import type { ToolCall } from '../contract/decision.ts';
import type { Finding } from '../contract/policy.ts';
import type { Policy } from './context.ts';
import { gatherFacts } from './facts.ts';
import { TooLarge } from './limits.ts';
import { type FileSystem, locate, ROOT } from './paths.ts';
import { patternOf } from './rules/command-pattern.ts';
import { anchor } from './rules/path-pattern.ts';
import { findRestriction, matchTool } from './rules/restrict.ts';
import { trustsAnyCode } from './rules/runners.ts';
import { LISTS, type ListName, parseRule, type Rule, type RuleSource, takesPath } from './rules/syntax.ts';

type Entry = { rule: Rule; list: ListName; root: string; policy: Policy; fs: FileSystem; anyDeny: boolean };

/** Stands for whatever a wildcard may hold. No rule spells it, so only another wildcard matches it. */
const ANYTHING = '\ue000';
const TOP_FOLDER = /^\/(Users|home|root|etc|var|tmp|usr|opt|mnt|srv|private|Volumes)(?:\/|$)/;

/** Calls that stand for all that a rule covers. */
function samplesOf({ rule: { tool, content }, root, policy }: Entry): ToolCall[] {
  if (content === null) return [];
  if (tool === 'Bash') {
    const { pieces, bare } = patternOf(content);
    return [pieces.join(ANYTHING), ...(bare ? [bare] : [])].map((command) => ({ tool, input: { command } }));
  }
  if (tool === 'WebFetch')
    return [{ tool, input: { url: `https://${content.replace(/^domain:/, '').replaceAll('*', 'xq9z')}/` } }];
  if (tool === 'Agent') return [{ tool, input: { subagent_type: content } }];
  if ((tool !== 'Read' && tool !== 'Edit') || content.startsWith('!')) return [];
  const start = anchor(content, root, policy);
  const name = start.pattern.replace(/\*+|\?/g, ANYTHING).replace(/\/$/, `/${ANYTHING}`);
  return [{ tool, input: { file_path: posix.join(start.root, name) } }];
}

function shadowOf(entry: Entry): Rule | null {
  const { policy, fs, rule } = entry;
  const around = { policy, fs, cwd: locate(policy.workspace, ROOT, fs), sandbox: 'off' } as const;
  try {
    const hits = samplesOf(entry).map((call) => findRestriction(policy.rules.deny, 'deny', gatherFacts(call, around)));
    return matchTool(policy.rules.deny, rule.tool) ?? (hits.every(Boolean) ? (hits[0]?.rule ?? null) : null);
  } catch (error) {
    if (error instanceof TooLarge) return null;
    throw error;
  }
}

/** Each gives what is wrong with one well-formed rule, or nothing. */
const CHECKS: [Finding['kind'], (entry: Entry, content: string) => string | false | null][] = [
  [
    'shadowed',
    (entry) => {
      const deny = entry.list !== 'deny' && shadowOf(entry);
      return deny && `It never applies: the deny rule ${deny.text} in ${deny.source} covers it.`;
    },
  ],
  [
    'ignored',
    ({ rule: { tool } }, content) => {
      if (!takesPath(tool) || tool === 'Read' || tool === 'Edit' || /^$|^\w+:/.test(content)) return null;
      return `A path on ${tool} is never consulted. Write ${/^G/.test(tool) ? 'Read' : 'Edit'}(${content}).`;
    },
  ],
  [
    'ignored',
    ({ rule: { tool } }, content) =>
      takesPath(tool) &&
      /^(?:\.\.\/|\$\{?HOME)/.test(content) &&
      'A path with ../ or $HOME matches nothing. Start it with ~/ or //.',
  ],
  [
    'ignored',
    ({ rule: { tool } }, content) =>
      tool === 'WebFetch' &&
      /^domain:.*(?:\/|:\d)/.test(content) &&
      'With a scheme, port or path it matches nothing. Give the host alone.',
  ],
  [
    'ignored',
    (_, content) => {
      const code = /(?![ \n\t])[\p{Z}\p{Cf}\p{Cc}]/u.exec(content)?.[0].codePointAt(0);
      const name = `U+${code?.toString(16).toUpperCase().padStart(4, '0')}`;
      return (
        code !== undefined &&
        `It holds the invisible character ${name}, so it misses what it seems to name. Type it again.`
      );
    },
  ],
  [
    'leading_slash',
    ({ rule: { tool }, root, fs }, content) => {
      const [, first] = /^\/([^/*?[]+)/.exec(content) ?? [];
      if (!takesPath(tool) || !first || fs.entry(`${root}/${first}`)) return null;
      const meant = TOP_FOLDER.test(content) || content.startsWith(`${root}/`);
      return meant && `One leading slash starts at ${root}. For an absolute path write ${tool}(/${content}).`;
    },
  ],
  [
    'word_boundary',
    ({ rule: { tool } }, content) => {
      const [, start] = /^((?:[\w.-]+ )*[\w.-]*\w)\*$/.exec(content) ?? [];
      return (
        tool === 'Bash' &&
        start !== undefined &&
        `It also matches longer words that start with "${start.split(' ').at(-1)}". Write Bash(${start} *).`
      );
    },
  ],
  [
    'runner',
    ({ rule: { tool }, list }, content) =>
      tool === 'Bash' &&
      list === 'allow' &&
      trustsAnyCode(content.replace(/(\w)\*$/, '$1 *')) &&
      'It allows any code. Make the inner command part of the rule.',
  ],
  [
    'url_filter',
    ({ rule: { tool } }, content) =>
      tool === 'Bash' &&
      /^(?:curl|wget) .*(?::\/\/|\w\.[a-z]{2,}|localhost)/i.test(content) &&
      'Flags, redirects and variables get past a filter on the address. Use WebFetch(domain:…) or security.sandbox.allowed_domains.',
  ],
  [
    'bare_bash',
    ({ rule: { tool, content }, list, anyDeny }) =>
      tool === 'Bash' &&
      content === null &&
      list === 'allow' &&
      !anyDeny &&
      'It allows every command, and nothing is denied. Add a deny list: `aipager policy init` writes one.',
  ],
];

/** Rules that do not do what they seem to. */
export function lintRules(sources: RuleSource[], policy: Policy, fs: FileSystem): Finding[] {
  const anyDeny = sources.some(({ deny }) => deny.some((text) => !('fault' in parseRule(text, 'deny', ''))));
  return sources.flatMap(({ name: source, root, ...lists }) =>
    LISTS.flatMap((list) =>
      lists[list].flatMap((text): Finding[] => {
        const rule = parseRule(text, list, source);
        if ('fault' in rule)
          return [{ kind: 'malformed', source, rule: spelled(text), message: `It is skipped. ${rule.fault}` }];
        return CHECKS.flatMap(([kind, check]) => {
          const message = check({ rule, list, root, policy, fs, anyDeny }, rule.content ?? '');
          return message ? [{ kind, source, rule: rule.text, message }] : [];
        });
      }),
    ),
  );
}

/** An entry of a list as text, even when it is no string. */
export const spelled = (entry: unknown): string => (typeof entry === 'string' ? entry : JSON.stringify(entry));
