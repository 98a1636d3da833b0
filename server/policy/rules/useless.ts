import { type ListName, matchesPieces, parseRule, type Rule, takesPath } from './syntax.ts';
import { TOOL_NAMES } from './tool-names.ts';

export type Uselessness = { kind: 'malformed' | 'unknown_tool' | 'ignored'; message: string };

/** Only these tools have a pattern of their own. Any other can be narrowed only by `parameter:value`. */
const TAKES_PATTERN = ['Bash', 'Read', 'Edit', 'WebFetch', 'Agent', 'Skill'];
export const INVISIBLE = /(?![ \n\t])[\p{Z}\p{Cf}\p{Cc}]/u;
/** The seam in `Read(a), Read(b)`. */
export const BETWEEN_RULES = new RegExp(`(?<=\\))[\\s,;]+(?=(?:${TOOL_NAMES.join('|')})\\()`);
export const QUOTED = /^["'“”‘’`]([^"'“”‘’`]+)["'“”‘’`]$/;
export const BRACE_LIST = /\{([^{}]*,[^{}]*)\}/;

/** The seam in `.env, .npmrc`. A comma before a word may be part of a name. */
export const BETWEEN_PATHS = /,\s+(?=[.*~/])/;
export const PATH_LABEL = /^(?:(?:path|file|glob):|(?:path|file|file_path|glob)=)\s*/;
/** `.\.env` and `src\app`. Elsewhere a backslash is an escape. */
export const WINDOWS_PATH = /^[.~]\\|\\[a-z]/i;
/** `^git push`, `curl|wget` and `git push.*`. A `.*` after other words is a real wildcard, as in `mkfs.*`. */
export const REGEXP_LIKE =
  /^\^|^\(?[\w-]+(?:\|[\w-]+)+\)?(?: ?\*)?$|^(?:git|gh|npm|pnpm|yarn|cargo|docker|kubectl) [a-z-]+\.\*$/;
export const SPACED_COLON = /^([\w-]+(?: [a-z-]+)?): \*$/;
/** The end of `git push ...`, `git push <args>` and `git push*:*`. */
export const FALSE_WILDCARD = / (?:\.{3}|…|<[\w -]+>)$|(?<=\w)\*:\*$/;
export const PROMPT_SIGN = /^\$ +/;
/** A phone's keyboard begins with a capital. Some programs really do, such as `Rscript`, so only common ones count. */
export const CAPITALISED =
  /^(?:Git|Gh|Npm|Npx|Pnpm|Yarn|Cargo|Go|Pip|Python3?|Node|Make|Docker|Kubectl|Terraform|Aws|Rm|Mv|Cp|Cat|Chmod|Sudo|Ssh|Scp|Curl|Wget)(?=[ :*]|$)/;

function whyCommandIgnored(content: string): string | null {
  if (content !== content.trim() && !content.includes('*'))
    return 'The spaces inside the parentheses count, so it matches nothing.';
  // A program's path may need its quotes.
  if (QUOTED.test(content) && !content.includes('/')) return 'The quotes count as part of the command.';
  if (PROMPT_SIGN.test(content)) return 'The $ of the prompt counts as part of the command.';
  if (CAPITALISED.test(content)) return "The program's name is written in small letters.";
  if (FALSE_WILDCARD.test(content))
    return 'Its end is taken letter for letter. For any arguments, end it in a space and *.';
  if (REGEXP_LIKE.test(content)) return 'It is not a regular expression: only * is a wildcard.';
  return SPACED_COLON.test(content) ? 'With a space after it, the colon counts as part of the command.' : null;
}

function namesTool(name: string): boolean {
  const pieces = name.split('*');
  // MCP servers come and go, so any name that one could give counts.
  const mayBeMcp = /^mcp__./.test(name) || (name.startsWith('*') && !name.includes('.'));
  return mayBeMcp || TOOL_NAMES.some((tool) => matchesPieces(pieces, tool));
}

function whyIgnored({ text, tool, content }: Rule, list: ListName): string | null {
  if (content === null) return null;
  const invisible = INVISIBLE.exec(content)?.[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
  if (invisible) return `It holds the invisible character U+${invisible}, so it misses what it seems to name.`;
  if (BETWEEN_RULES.test(text)) return 'It is read as one rule, which matches nothing. Give each by itself.';
  if (tool.includes('*')) return 'A name with * takes no parentheses, so it matches nothing.';
  if (tool === 'Bash' && content.startsWith('command:')) return 'The command is written without "command:".';
  const isParameter = /^\w+:/.test(content) && list !== 'allow';
  if (takesPath(tool) && !TAKES_PATTERN.includes(tool) && !isParameter) return `A path on ${tool} is never consulted.`;
  if (!TAKES_PATTERN.includes(tool) && !isParameter)
    return `${tool} takes no pattern${list === 'allow' ? '' : ', only parameter:value'}, so it matches nothing.`;
  if (tool === 'Agent' && list === 'ask' && !isParameter) return "Only a deny rule can name a subagent's type.";
  if (tool === 'WebFetch' && /^domain:(?:.*(?:\/|:\d|\s)|$)/.test(content))
    return 'With a scheme, port, path or space it matches nothing. Give the host alone.';
  if (tool === 'Bash') return whyCommandIgnored(content);
  if (!takesPath(tool)) return null;
  if (TAKES_PATTERN.includes(tool) && PATH_LABEL.test(content)) return 'The path is written with nothing before it.';
  if (/^(?:\.\.\/|\$\{?HOME)/.test(content)) return 'A path with ../ or $HOME matches nothing. Start it with ~/ or //.';
  if (WINDOWS_PATH.test(content)) return 'A backslash does not separate folders. Write / instead.';
  if (/^\s/.test(content) || QUOTED.test(content))
    return 'The spaces or quotes around the path count as part of its name.';
  if (BRACE_LIST.test(content)) return 'A list in braces is not expanded. Give each path a rule of its own.';
  return BETWEEN_PATHS.test(content) ? 'It is read as one path. Give each a rule of its own.' : null;
}

/** Why a rule can never match what it seems to name; null if it can. It needs no files, and changes no verdict. */
export function whyUseless(text: unknown, list: ListName): Uselessness | null {
  const rule = parseRule(text, list, '');
  if ('fault' in rule) return { kind: 'malformed', message: rule.fault };
  if (!namesTool(rule.tool))
    return {
      kind: 'unknown_tool',
      message: `A rule starts with a tool's name, and no known tool is named ${rule.tool}.`,
    };
  const message = whyIgnored(rule, list);
  return message ? { kind: 'ignored', message } : null;
}
