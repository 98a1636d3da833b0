import { posix } from 'node:path';
import { whyRuleIsBroad } from '../contract/broad-hosts.ts';
import type { ToolCall } from '../contract/decision.ts';
import type { Finding } from '../contract/policy.ts';
import type { Policy } from './context.ts';
import { gatherFacts } from './facts.ts';
import { LimitExceeded } from './limits.ts';
import { type FileSystem, locate, ROOT } from './paths.ts';
import { patternOf } from './rules/command-pattern.ts';
import { findRestriction, matchTool } from './rules/match-deny-ask.ts';
import { didYouMean, meantRules } from './rules/mistakes/meant.ts';
import { isLooseMcpName, whyUseless } from './rules/mistakes/useless.ts';
import { anchor } from './rules/path-pattern.ts';
import { allowsAnyCode } from './rules/runners.ts';
import { LISTS, type ListName, parseRule, type Rule, type RuleSource, takesPath } from './rules/syntax.ts';

type LintedRule = { rule: Rule; list: ListName; root: string; policy: Policy; fs: FileSystem; anyDeny: boolean };

/** A placeholder for the text that a wildcard matches. No rule contains it, so only another wildcard matches it. */
const ANYTHING = '\ue000';
const TOP_FOLDER = /^\/(Users|home|root|etc|var|tmp|usr|opt|mnt|srv|private|Volumes)(?:\/|$)/;

/** Sample calls that represent everything a rule matches. */
function samplesOf({ rule: { tool, content }, root, policy }: LintedRule): ToolCall[] {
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

function shadowingRule(entry: LintedRule): Rule | null {
  const { policy, fs, rule } = entry;
  const context = { policy, fs, cwd: locate(policy.workspace, ROOT, fs), sandbox: 'off' } as const;
  try {
    const matches = samplesOf(entry).map((call) =>
      findRestriction(policy.rules.deny, 'deny', gatherFacts(call, context)),
    );
    return matchTool(policy.rules.deny, rule.tool) ?? (matches.every(Boolean) ? (matches[0]?.rule ?? null) : null);
  } catch (error) {
    if (error instanceof LimitExceeded) return null;
    throw error;
  }
}

/** What is wrong with one well-formed rule. */
function* problemsOf(entry: LintedRule): Generator<[Finding['kind'], string]> {
  const { rule, list, root, fs, anyDeny } = entry;
  const { tool } = rule;
  const content = rule.content ?? '';
  const deny = list !== 'deny' && shadowingRule(entry);
  if (deny) yield ['shadowed', `It never applies: the deny rule ${deny.text} in ${deny.source} covers it.`];

  const broad = list === 'allow' && whyRuleIsBroad(rule.text);
  if (broad) yield ['broad_host', broad];

  if (isLooseMcpName(tool))
    yield [
      'unknown_tool',
      `It matches only the names of MCP tools. Write mcp__${tool} for those, or Read(${tool}) for files.`,
    ];

  const [, topFolder] = /^\/([^/*?[]+)/.exec(content) ?? [];
  const looksAbsolute = TOP_FOLDER.test(content) || content.startsWith(`${root}/`);
  if (takesPath(tool) && topFolder && looksAbsolute && !fs.entry(`${root}/${topFolder}`))
    yield ['leading_slash', `One leading slash starts at ${root}. For an absolute path write ${tool}(/${content}).`];

  if (tool !== 'Bash') return;
  const [, prefix] = /^((?:[\w.-]+ )*[\w.-]*\w)\*$/.exec(content) ?? [];
  if (prefix !== undefined) {
    const lastWord = prefix.split(' ').at(-1);
    yield ['word_boundary', `It also matches longer words that start with "${lastWord}". Write Bash(${prefix} *).`];
  }
  if (list === 'allow' && allowsAnyCode(content.replace(/(\w)\*$/, '$1 *')))
    yield ['runner', 'It allows any code. Make the inner command part of the rule.'];
  if (/^(?:curl|wget) .*(?::\/\/|\w\.[a-z]{2,}|localhost)/i.test(content)) {
    const fix = 'Use WebFetch(domain:…) or security.sandbox.allowed_domains.';
    yield ['url_filter', `Flags, redirects and variables get past a filter on the address. ${fix}`];
  }
  if (rule.content === null && list === 'allow' && !anyDeny) {
    const fix = 'Add a deny list: `aipager policy init` writes one.';
    yield ['bare_bash', `It allows every command, and nothing is denied. ${fix}`];
  }
}

/** The finding for a rule that matches nothing, with what it was meant as. */
export function lintUseless(text: unknown, list: ListName, source: string): Finding[] {
  const { kind, message } = whyUseless(text, list) ?? {};
  if (!kind) return [];
  const meant = typeof text === 'string' ? meantRules(text, list) : [];
  const skipped = kind === 'malformed' ? 'It is skipped. ' : '';
  return [{ kind, source, rule: ruleText(text), message: `${skipped}${message}${didYouMean(meant)}`, meant }];
}

/** Rules that do not do what they seem to. */
export function lintRules(sources: RuleSource[], policy: Policy, fs: FileSystem): Finding[] {
  const anyDeny = sources.some(({ deny }) => deny.some((text) => !whyUseless(text, 'deny')));
  return sources.flatMap(({ name: source, root, ...lists }) =>
    LISTS.flatMap((list) =>
      lists[list].flatMap((text): Finding[] => {
        const rule = parseRule(text, list, source);
        const useless = lintUseless(text, list, source);
        if ('fault' in rule || useless.length > 0) return useless;
        const problems = [...problemsOf({ rule, list, root, policy, fs, anyDeny })];
        return problems.map(([kind, message]) => ({ kind, source, rule: rule.text, message }));
      }),
    ),
  );
}

/** An entry of a list as text, even when it is not a string. */
export const ruleText = (entry: unknown): string => (typeof entry === 'string' ? entry : JSON.stringify(entry));
