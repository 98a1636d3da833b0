import type { ListName } from '../syntax.ts';
import { nearestTool } from '../tool-names.ts';
import { COMMAND_MISTAKES, FALSE_WILDCARD, isCapitalised, PROMPT_SIGN } from './commands.ts';
import { hostsIn } from './hosts.ts';
import { mended, unquoted } from './mistake.ts';
import { PATH_RULE_MISTAKES } from './paths.ts';
import { BETWEEN_RULES, INVISIBLE, whyUseless } from './useless.ts';

const MOST = 10;
/** Endings that are more often a host's than a file's. */
const HOST = /^(?:\*\.)?(?:[a-z\d-]+\.)+(?:com|org|net|io|dev|ai|app|co|gov|edu|info|uk|de|es|fr|eu)$/i;
const ANY_HOST = /^\*\.(?:com|net|io)$/i;
/** Folders' names that no common program has. */
const FOLDER = /^(?:secrets?|credentials?|keys|certs|private)$/;
/** The verdict in words before a rule, as in `deny: Read(.env)` or `no git push`. */
const VERDICT = /^\s*(?:(allow|ask)|deny|block|forbid|no|never|don['’]?t|do not)(?::\s*|\s+)(?=\S)/i;

const pathRules = (tool: string, typed: string): string[] =>
  mended(typed.trim().replace(/:\*$/, '*'), PATH_RULE_MISTAKES).map((path) => `${tool}(${path})`);

const commandRules = (typed: string): string[] =>
  mended(unquoted(typed), COMMAND_MISTAKES).map((command) => `Bash(${command})`);

function withPattern(tool: string, pattern: string): string[] {
  if (pattern.trim() === '') return [tool];
  if (tool === 'Bash' || tool === 'Monitor') return commandRules(pattern);
  if (tool === 'WebFetch') return hostsIn(pattern).map((host) => `WebFetch(domain:${host})`);
  if (/^(?:Read|Glob|Grep|LS|NotebookRead)$/.test(tool)) return pathRules('Read', pattern);
  return /Edit$|^Write$/.test(tool) ? pathRules('Edit', pattern) : [`${tool}(${pattern})`];
}

/** Text with no tool's name: an address, a path or a command. */
function withoutTool(text: string): string[] {
  if (PROMPT_SIGN.test(text) || isCapitalised(text))
    return commandRules(/\*$/.test(text) || FALSE_WILDCARD.test(text) ? text : `${text} *`);
  if (text.startsWith('file://')) return pathRules('Read', text);
  if (/^\w+:\/\//.test(text) || HOST.test(text) || ANY_HOST.test(text)) return withPattern('WebFetch', text);
  const isPath = /^[~/.*$]/.test(text) && !/^\.\/\S+ /.test(text);
  if (isPath || FOLDER.test(text) || (!text.includes(' ') && /[./_]|^[A-Z]/.test(text)))
    return pathRules('Read', text.replace(/^\/(?!\/)/, '//'));
  return commandRules(text.endsWith('*') ? text : `${text} *`);
}

function guess(typed: string): string[] {
  const text = unquoted(typed.replace(/^\s*- |,\s*$/g, ''));
  if (/^mcp[_:.]/i.test(text))
    return [
      text
        .replace(/\(.*/s, '')
        .replace(/^mcp[_:.]+([^_:.]+)([_:.]+)?/i, (_, server, more) => `mcp__${server}${more ? '__' : ''}`)
        .replace(/__$/, '__*'),
    ];
  const [, name, inner] = /^(\w+)\s*[([:](?!\/\/)(.*?)[)\]]?$/s.exec(text) ?? [];
  if (name !== undefined && inner !== undefined) {
    const tool = nearestTool(name);
    return tool ? withPattern(tool, inner) : /^[A-Z]/.test(name) ? [] : withoutTool(`${name} ${inner}`);
  }
  const [, first = '', rest = ''] = /^(\w+)(?: (.*))?$/s.exec(text) ?? [];
  // `ls` and `grep x` are commands, though there are tools of those names.
  const tool = /^(?:[A-Z]|(?:bash|read|edit|write|webfetch|websearch)$)/.test(first) && nearestTool(first);
  return tool ? withPattern(tool, rest) : withoutTool(text);
}

/** The working rules that a useless one was probably meant as. None if there is no telling. */
export function meantRules(typed: string, list: ListName): string[] {
  const visible = typed
    .replace(new RegExp(INVISIBLE, 'gu'), (found) => (/\p{Z}/u.test(found) ? ' ' : ''))
    .replace(/(?<=^\w+)（(.*)）$/s, '($1)');
  const [words = '', named = 'deny'] = VERDICT.exec(visible) ?? [];
  // `no git push` among the allow rules must not be offered as one.
  if (words && named.toLowerCase() !== list) return [];
  const rules = visible
    .slice(words.length)
    .split(BETWEEN_RULES)
    .flatMap((part) => (whyUseless(part, list) ? guess(part) : part));
  const isSound = visible.trim() !== '' && rules.length <= MOST && rules.every((rule) => !whyUseless(rule, list));
  return isSound ? [...new Set(rules)] : [];
}

export const didYouMean = (rules: string[]): string =>
  rules.length > 0 ? ` Did you mean ${rules.join(' and ')}?` : '';
