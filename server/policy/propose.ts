import { posix } from 'node:path';
import { whyRuleIsBroad } from '../contract/broad-hosts.ts';
import type { Policy } from './context.ts';
import type { CallFacts } from './facts.ts';
import { type FileSystem, isHarmlessDevice, type PathUse, within } from './paths.ts';
import { needsNoRule, takesWildcards, unwrapped } from './rules/allow-limits.ts';
import { compileList } from './rules/compile.ts';
import { commandText, findAllowRule, hasSafeAssignments } from './rules/match-allow.ts';
import { allowsAnyCode, innerStart } from './rules/runners.ts';
import { parseRule, takesPath } from './rules/syntax.ts';
import { escapeGlob } from './shell/glob.ts';
import { list } from './shell/options.ts';
import type { Command } from './shell/script.ts';

/** What these do depends on all their arguments, so only the very same command is proposed. */
const EXACT_ONLY = new Set(
  list('rm rmdir mv cp ln dd chmod chown kill pkill killall curl wget scp rsync tee truncate tar'),
);
/** With one more flag these discard work, so a harmless call must not open them all. */
const EXACT_GIT = new Set(list('clean reset branch tag reflog gc prune update-ref filter-branch'));
/** Subcommands that only group others, so the next word says what runs. */
const SUBCOMMAND_GROUPS = new Set(
  list('run run-script compose workspace pip mod tool stash remote submodule worktree'),
);
const TWO_LEVELS = new Set(list('gh glab aws az gcloud'));
const HAS_SUBCOMMANDS = /^(?:git|npm|pnpm|yarn|bun|uv|docker|kubectl|cargo|go|make|gh|aws|terraform|composer|mise)$/;
const WORD = /^[a-z][\w:-]*$/i;

/** The narrowest rules worth keeping that would allow a call; none if no such rule exists. */
export function proposeRules(facts: CallFacts, policy: Policy, fs: FileSystem): string[] {
  const allow = candidates(facts, policy);
  const source = { name: '', root: policy.workspace, deny: [], ask: [], allow };
  const rules = compileList([source], 'allow', { ...policy, fs });
  return findAllowRule(rules, facts, policy.roots) && !allow.some(whyTooBroad) ? allow : [];
}

function candidates({ call, action, script, pathUses, host }: CallFacts, policy: Policy): string[] {
  const [first] = pathUses;
  if (call.tool === 'Read' && first) return [`Read(${pathPattern(first.real, policy)})`];
  if (action.kind === 'edit' && first)
    return [...new Set([first.path, first.real].map((path) => editRule(path, policy)))];
  if (host) return [`WebFetch(domain:${host})`];
  if (/^mcp__.+__./.test(call.tool)) return [call.tool];
  if (!script) return [];
  const redirected = (use: PathUse): boolean => use.redirect && use.access === 'write' && !isHarmlessDevice(use.real);
  const files = pathUses.filter(redirected).map(({ real }) => `Edit(${pathPattern(real, policy)})`);
  const parts = script.commands.filter((command) => command.direct && !needsNoRule(command));
  const contents = script.plain ? parts.map(commandPattern) : [exactPattern(script.source.trim())];
  if (contents.includes(null)) return [];
  return [...new Set([...contents.map((content) => `Bash(${content})`), ...files])];
}

function pathPattern(path: string, { workspace, home }: Policy): string {
  const anchored = within(path, workspace)
    ? path.slice(workspace.length)
    : within(path, home)
      ? `~${path.slice(home.length)}`
      : `/${path}`;
  return escapeGlob(anchored);
}

/** The file's folder, unless that is the whole workspace or lies outside it. */
function editRule(path: string, policy: Policy): string {
  const folder = posix.dirname(path);
  const narrow = folder !== policy.workspace && within(folder, policy.workspace);
  return `Edit(${narrow ? `${pathPattern(folder, policy)}/**` : pathPattern(path, policy)})`;
}

/** An exact rule cannot contain a literal `*`. */
const exactPattern = (text: string): string | null => (text.includes('*') || text.length > 500 ? null : text);

function commandPattern(command: Command): string | null {
  const inner = hasSafeAssignments(command) && unwrapped(command);
  if (inner) return commandPattern(inner);
  const before = hasSafeAssignments(command) ? '' : `${command.assignments.join(' ')} `;
  const words = command.words.filter(({ text }) => text !== '').map(({ value, text }, at) => (at === 0 ? value : text));
  const kept = words.slice(0, prefixLength(words)).join(' ');
  const open = `${before}${kept} *`;
  return kept === '' || !takesWildcards(command) || `${before}${kept}`.includes('*') || allowsAnyCode(open)
    ? exactPattern(before + commandText(command))
    : open;
}

/** How many leading words identify what a command does; 0 if all of them are needed. */
function prefixLength(words: string[]): number {
  const at = innerStart(words);
  if (at > 0) {
    const rest = at < words.length ? prefixLength(words.slice(at)) : 0;
    return rest && at + rest;
  }
  const [name = '', first = '', second = ''] = words;
  if (EXACT_ONLY.has(posix.basename(name))) return 0;
  if (name === 'git' && EXACT_GIT.has(first === '-C' ? (words[3] ?? '') : first)) return 0;
  if (name === 'git' && first === '-C') return WORD.test(words[3] ?? '') ? 4 : 0;
  // Before a subcommand, a flag would leave every subcommand open.
  if (!WORD.test(first)) return HAS_SUBCOMMANDS.test(name) ? 0 : 1;
  if (!(SUBCOMMAND_GROUPS.has(first) && HAS_SUBCOMMANDS.test(name)) && !TWO_LEVELS.has(name)) return 2;
  return WORD.test(second) ? 3 : 0;
}

/** Why a rule is too wide, or too broken, to be added with one tap; null if it is fine. */
export function whyTooBroad(text: string): string | null {
  const rule = parseRule(text, 'allow', '');
  if ('fault' in rule) return `${text} is not a rule. ${rule.fault}`;
  const { tool, content } = rule;
  const everything = content === null ? !/^mcp__[^*]+__[^*]+$/.test(tool) : /^(?:domain:|~\/)?[*/.]*$/.test(content);
  if (everything) return `${text} would allow a whole tool. Name a command, a folder or a domain.`;
  const broad = whyRuleIsBroad(text);
  if (broad) return `${broad} Name the domain.`;
  if (takesPath(tool) && tool !== 'Read' && tool !== 'Edit')
    return `A path on ${tool} is never consulted. Use Edit or Read.`;
  if (tool === 'Bash' && allowsAnyCode(content ?? ''))
    return `${text} would allow any code. Make the inner command part of the rule.`;
  return null;
}
