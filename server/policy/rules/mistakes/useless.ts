import { type ListName, matchesPieces, parseRule, type Rule, takesPath } from '../syntax.ts';
import { TOOL_NAMES } from '../tool-names.ts';
import { COMMAND_MISTAKES } from './commands.ts';
import { whyNoHost } from './hosts.ts';
import { PATH_RULE_MISTAKES } from './paths.ts';

export type Uselessness = { kind: 'malformed' | 'unknown_tool' | 'ignored'; message: string };

/** Only these tools have a pattern of their own. Any other can be narrowed only by `parameter:value`. */
const TAKES_PATTERN = ['Bash', 'Read', 'Edit', 'WebFetch', 'Agent', 'Skill'];
export const INVISIBLE = /(?![ \n\t])[\p{Z}\p{Cf}\p{Cc}]/u;
/** The seam in `Read(a), Read(b)`. */
export const BETWEEN_RULES = new RegExp(`(?<=\\))[\\s,;]+(?=(?:${TOOL_NAMES.join('|')})\\()`);
/** Words that people mean files by, in a pattern such as `*secret*`. */
const FILE_WORD = /^\*+[_-]?(?:secret|credential|password|passwd|private|token|key|env|pem|rsa|ed25519|id_rsa)s?\**$/i;

const namesOwnTool = (name: string): boolean => TOOL_NAMES.some((tool) => matchesPieces(name.split('*'), tool));

/** A name such as `*delete*`, which only an MCP tool can have, though it does not say so. */
export const isLooseMcpName = (name: string): boolean => /^\*(?!.*(?:__|\.))/.test(name) && !namesOwnTool(name);

function namesTool(name: string): boolean {
  // MCP servers come and go, so any name that one could give counts.
  const mayBeMcp = /^mcp__.(?!.*__$)/.test(name) || (/^\*[^.]*$/.test(name) && !FILE_WORD.test(name));
  return mayBeMcp || namesOwnTool(name);
}

function whyIgnored({ text, tool, content }: Rule, list: ListName): string | null {
  if (content === null) return null;
  const invisible = INVISIBLE.exec(content)?.[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
  if (invisible) return `It holds the invisible character U+${invisible}, so it misses what it seems to name.`;
  if (BETWEEN_RULES.test(text)) return 'It is read as one rule, which matches nothing. Give each by itself.';
  if (tool.includes('*')) return 'A name with * takes no parentheses, so it matches nothing.';
  const isParameter = /^\w+:/.test(content) && list !== 'allow';
  if (takesPath(tool) && !TAKES_PATTERN.includes(tool) && !isParameter) return `A path on ${tool} is never consulted.`;
  if (!TAKES_PATTERN.includes(tool) && !isParameter)
    return `${tool} takes no pattern${list === 'allow' ? '' : ', only parameter:value'}, so it matches nothing.`;
  if (tool === 'Agent' && list === 'ask' && !isParameter) return "Only a deny rule can name a subagent's type.";
  if (tool === 'WebFetch' && content.startsWith('domain:')) return whyNoHost(content.slice('domain:'.length));
  if (tool === 'Bash') return COMMAND_MISTAKES.find(({ isIn }) => isIn(content))?.why ?? null;
  if (tool !== 'Read' && tool !== 'Edit') return null;
  return PATH_RULE_MISTAKES.find(({ isIn }) => isIn(content))?.why ?? null;
}

/** Why a rule can never match what it seems to name; null if it can. It needs no files, and changes no verdict. */
export function whyUseless(text: unknown, list: ListName): Uselessness | null {
  const rule = parseRule(text, list, '');
  if ('fault' in rule) return { kind: 'malformed', message: rule.fault };
  if (!namesTool(rule.tool)) {
    const forMcp = isLooseMcpName(rule.tool) ? ` For MCP tools, write mcp__${rule.tool}.` : '';
    const message = `A rule starts with a tool's name, and no known tool is named ${rule.tool}.${forMcp}`;
    return { kind: 'unknown_tool', message };
  }
  const message = whyIgnored(rule, list);
  return message ? { kind: 'ignored', message } : null;
}
