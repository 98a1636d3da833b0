import type { ListName } from './syntax.ts';
import { nearestTool } from './tool-names.ts';
import {
  BETWEEN_PATHS,
  BETWEEN_RULES,
  BRACE_LIST,
  CAPITALISED,
  FALSE_WILDCARD,
  INVISIBLE,
  PATH_LABEL,
  PROMPT_SIGN,
  QUOTED,
  REGEXP_LIKE,
  SPACED_COLON,
  WINDOWS_PATH,
  whyUseless,
} from './useless.ts';

const MOST = 10;
/** Endings that are more often a host's than a file's. */
const HOST = /^(?:\*\.)?(?:[a-z\d-]+\.)+(?:com|org|net|io|dev|ai|app|co|gov|edu|info|uk|de|es|fr|eu)$/i;

const unquoted = (text: string): string => (QUOTED.exec(text.trim())?.[1] ?? text).trim();

const hostOf = (address: string): string =>
  address
    .replace(/^(?:domain|url):\s*/, '')
    .replace(/^\w+:\/\//, '')
    .replace(/[/:?#].*/s, '');

function pathRules(tool: string, typed: string): string[] {
  const bare = unquoted(typed.replace(PATH_LABEL, ''));
  const path = (WINDOWS_PATH.test(bare) ? bare.replaceAll('\\', '/') : bare)
    .replace(/^\$\{?HOME\}?/, '~')
    .replace(/:\*$/, '*');
  const [braces, items] = BRACE_LIST.exec(path) ?? [];
  const paths =
    braces && items
      ? items.split(',').map((item) => path.replace(braces, () => item.trim()))
      : path.split(BETWEEN_PATHS);
  return paths.map((one) => `${tool}(${one})`);
}

function commandRules(typed: string): string[] {
  const command = unquoted(typed.replace(/^command:/, ''))
    .replace(PROMPT_SIGN, '')
    .replace(CAPITALISED, (name) => name.toLowerCase())
    .replace(FALSE_WILDCARD, ' *')
    .replace(SPACED_COLON, '$1 *');
  if (!REGEXP_LIKE.test(command)) return [`Bash(${command})`];
  const beginnings = command.replace(/^\^?\(?|\)? ?(?:\.?\*)?\$?$/g, '').split('|');
  return beginnings.every((one) => /^[\w -]+$/.test(one)) ? beginnings.map((one) => `Bash(${one} *)`) : [];
}

function withPattern(tool: string, pattern: string): string[] {
  if (pattern.trim() === '') return [tool];
  if (tool === 'Bash' || tool === 'Monitor') return commandRules(pattern);
  if (tool === 'WebFetch') return [`WebFetch(domain:${hostOf(unquoted(pattern))})`];
  if (/^(?:Read|Glob|Grep|LS|NotebookRead)$/.test(tool)) return pathRules('Read', pattern);
  return /Edit$|^Write$/.test(tool) ? pathRules('Edit', pattern) : [`${tool}(${pattern})`];
}

/** Text with no tool's name: an address, a path or a command. */
function withoutTool(text: string): string[] {
  if (PROMPT_SIGN.test(text) || CAPITALISED.test(text))
    return commandRules(/\*$/.test(text) || FALSE_WILDCARD.test(text) ? text : `${text} *`);
  if (/^\w+:\/\//.test(text) || HOST.test(text)) return withPattern('WebFetch', text);
  const isPath = /^[~/.*$]/.test(text) && !/^\.\/\S+ /.test(text);
  if (isPath || (!text.includes(' ') && /[./_]|^[A-Z]/.test(text)))
    return pathRules('Read', text.replace(/^\/(?!\/)/, '//'));
  return [`Bash(${text.endsWith('*') ? text : `${text} *`})`];
}

function guess(typed: string): string[] {
  const text = unquoted(typed.replace(/^\s*- |,\s*$/g, ''));
  if (/^mcp[_:.]/i.test(text))
    return [
      text
        .replace(/\(.*/s, '')
        .replace(/^mcp[_:.]+([^_:.]+)([_:.]+)?/i, (_, server, more) => `mcp__${server}${more ? '__' : ''}`),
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
  const rules = visible.split(BETWEEN_RULES).flatMap((part) => (whyUseless(part, list) ? guess(part) : part));
  const isSound = visible.trim() !== '' && rules.length <= MOST && rules.every((rule) => !whyUseless(rule, list));
  return isSound ? [...new Set(rules)] : [];
}

export const didYouMean = (rules: string[]): string =>
  rules.length > 0 ? ` Did you mean ${rules.join(' and ')}?` : '';
