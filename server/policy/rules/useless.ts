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
  const isPadded = content !== content.trim() && !content.includes('*');
  if (tool === 'Bash') return isPadded ? 'The spaces inside the parentheses count, so it matches nothing.' : null;
  if (!takesPath(tool)) return null;
  if (/^(?:\.\.\/|\$\{?HOME)/.test(content)) return 'A path with ../ or $HOME matches nothing. Start it with ~/ or //.';
  if (/^\s/.test(content) || QUOTED.test(content))
    return 'The spaces or quotes around the path count as part of its name.';
  return BRACE_LIST.test(content) ? 'A list in braces is not expanded. Give each path a rule of its own.' : null;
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
