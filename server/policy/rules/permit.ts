import { isSteering } from '../bounds.ts';
import type { Facts } from '../facts.ts';
import { isHarmlessDevice, type Touch, within } from '../paths.ts';
import type { Command, Script } from '../shell/script.ts';
import { findRule, firstWord, matchesPattern } from './command-pattern.ts';
import type { RuleList } from './compile.ts';
import { matchPath, type PathIndex } from './path-pattern.ts';
import { matchTarget, matchTool } from './restrict.ts';
import type { Rule } from './syntax.ts';

/** The only variables that Claude Code looks past for an allow rule. */
const SAFE_ASSIGNMENT =
  /^(?:NODE_ENV|CI|LANG|TZ|TERM|NO_COLOR|FORCE_COLOR|RUST_LOG|RUST_BACKTRACE|GOOS|GOARCH|PYTHONUNBUFFERED)=[\w./:-]*$/;
const TRANSPARENT = new Set(['timeout', 'time', 'nice', 'nohup', 'stdbuf', 'command']);
/** No wildcard can say what these would run. */
const EXACT_ONLY = new Set(['watch', 'eval', 'setsid', 'ionice', 'flock']);

/** The allow rule under which the whole call passes. `roots` are the workspace, then the other allowed folders. */
export function findPermission(rules: RuleList, facts: Facts, roots: string[]): Rule | null {
  const { call, action, script, touches } = facts;
  const [workspace = '/'] = roots;
  const steers = (touch: Touch): boolean => touch.access === 'write' && isSteering(touch, workspace);
  if (action.kind === 'edit' && touches.some(steers)) return null;
  const whole = matchTool(rules, call.tool);
  if (whole) return whole;
  if (!script) return matchTarget(rules, facts) ?? (touches[0] ? permitPath(rules, touches[0]) : null);
  if (action.kind !== 'command' || !action.ownShell) return null;
  const any = rules.tools.get('Bash');
  if (any) return any;
  const rule = permitLine(rules, script) ?? permitParts(rules, script);
  const inBounds = (touch: Touch): boolean => {
    if (touch.access === 'mention' || isHarmlessDevice(touch.real)) return true;
    const free = !(touch.redirect && touch.access === 'write') && roots.some((root) => within(touch.real, root));
    return !steers(touch) && (free || permitPath(rules, touch) !== null);
  };
  return rule && touches.every(inBounds) ? rule : null;
}

/** A link needs both of its ends allowed. Who may edit a file may read it. */
function permitPath({ read, edit }: RuleList, { path, real, found, access }: Touch): Rule | null {
  const match = (index: PathIndex, name: string): Rule | null => matchPath(index, name, found === 'folder');
  const permit = (name: string): Rule | null => match(edit, name) ?? (access === 'write' ? null : match(read, name));
  return path === real || permit(path) ? permit(real) : null;
}

function permitText({ commands }: RuleList, text: string, exact: boolean, wildcards: boolean): Rule | null {
  return findRule(
    commands,
    firstWord(text),
    (rule) => (rule.pieces.length === 1 ? exact : wildcards) && matchesPattern(rule, text),
  );
}

function permitLine(rules: RuleList, { source }: Script): Rule | null {
  return permitText(rules, source.trim(), true, false);
}

/** Each part needs a rule, unless it only reads. */
function permitParts(rules: RuleList, script: Script): Rule | null {
  if (!script.plain) return null;
  let first: Rule | null = null;
  for (const command of script.commands) {
    if (!command.direct) continue;
    const rule = permitCommand(rules, command, script.source, true);
    if (!rule && !onlyReads(command)) return null;
    first ??= rule;
  }
  return first;
}

export function onlyReads({ risk, inner }: Command): boolean {
  return risk === 'low' && (!inner || onlyReads(inner));
}

/** A command as an allow rule sees it: quotes stay, except on the program. */
export function spelling({ words }: Command): string {
  let text = words[0]?.value ?? '';
  for (let at = 1; at < words.length; at++) if (words[at]?.text) text += ` ${words[at]?.text}`;
  return text;
}

export const hasSafeAssignments = ({ assignments }: Command): boolean =>
  assignments.every((text) => SAFE_ASSIGNMENT.test(text));

/** The command that an allow rule sees in place of a wrapper such as `timeout`. */
export function unwrapped({ name, words, inner }: Command): Command | null {
  return TRANSPARENT.has(name) &&
    words[0]?.value === name &&
    !words.some(({ value }) => name === 'time' && value === '-o')
    ? inner
    : null;
}

function permitCommand(rules: RuleList, command: Command, source: string, exact: boolean): Rule | null {
  const { name, words, assignments, inner, span } = command;
  const text = spelling(command);
  const tidy = exact && !/\s\s|\t/.test(source.slice(span.start, span.end).replace(/"[^"]*"|'[^']*'/g, '_'));
  const wildcards = !EXACT_ONLY.has(name);
  const typed = assignments.length > 0 && permitText(rules, `${assignments.join(' ')} ${text}`, tidy, wildcards);
  if (typed || !hasSafeAssignments(command)) return typed || null;
  const rule = permitText(rules, text, tidy, wildcards);
  if (rule || !inner) return rule;
  if (words[0]?.value === 'xargs' && words[1]?.value[0] !== '-') return permitCommand(rules, inner, source, false);
  return unwrapped(command) && permitCommand(rules, inner, source, exact);
}
