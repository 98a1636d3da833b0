import { matchesPieces, type Rule } from './syntax.ts';

/** The content of a Bash rule, ready to match. */
export type Pattern = {
  /** The literal pieces between its wildcards. */
  pieces: string[];
  /** For `x *` and `x:*`: the bare command, which matches too. */
  bare: string | null;
};

export type CommandRule = Pattern & {
  rule: Rule;
  /** Its short flags, and the pattern without them, so that their order and grouping do not matter. */
  flagged: { flags: string; rest: Pattern } | null;
};

/** Their flags are words behind one dash, and no clusters of letters. */
const WORD_FLAGS = new Set(['find', 'go', 'java', 'terraform', 'openssl', 'ffmpeg', 'xcodebuild', 'gcc']);
const RM_SPELLINGS = new Map([
  ['--recursive', '-r'],
  ['--force', '-f'],
]);

export function patternOf(content: string): Pattern {
  if (content.endsWith(':*')) {
    const bare = content.slice(0, -2).replace(/[ \t]+/g, ' ');
    return { pieces: [`${bare} `, ''], bare };
  }
  if (!/(?<!\\)\*/.test(content)) return { pieces: [content], bare: null };
  const pieces = content
    .trim()
    .replace(/[ \t]+/g, ' ')
    .split(/(?<!\\)\*/)
    .map((piece) => piece.replaceAll('\\*', '*'));
  const [first = '', last] = pieces;
  return { pieces, bare: pieces.length === 2 && last === '' && first.endsWith(' ') ? first.slice(0, -1) : null };
}

export function commandRuleOf(rule: Rule, content: string): CommandRule {
  const words = content.replace(/:\*$/, ' *').split(' ');
  const { flags, rest } = splitFlags(words);
  const clustered = flags !== '' && !WORD_FLAGS.has(words[0] ?? '') && !words.some((word) => /^-[a-z]{5}/i.test(word));
  return { ...patternOf(content), rule, flagged: clustered ? { flags, rest: patternOf(rest) } : null };
}

export function matchesPattern({ pieces, bare }: Pattern, text: string): boolean {
  return text === bare || matchesPieces(pieces, text);
}

/** A command's short flags as one string of letters, and its other words. */
export function splitFlags(words: string[]): { flags: string; rest: string } {
  const removes = words[0] === 'rm';
  let flags = '';
  const rest: string[] = [];
  for (const typed of words) {
    const word = removes ? (RM_SPELLINGS.get(typed) ?? typed) : typed;
    if (word[0] !== '-' || !/^-[a-z]+$/i.test(word)) rest.push(word);
    else flags += removes ? word.slice(1).replaceAll('R', 'r') : word.slice(1);
  }
  return { flags, rest: rest.join(' ') };
}

/** An exact rule needs the same flags; one with a wildcard also matches when there are more. */
export function matchesFlags({ flagged }: CommandRule, { flags, rest }: { flags: string; rest: string }): boolean {
  if (!flagged || ![...flagged.flags].every((flag) => flags.includes(flag))) return false;
  const exact = flagged.rest.pieces.length === 1;
  return matchesPattern(flagged.rest, rest) && (!exact || [...flags].every((flag) => flagged.flags.includes(flag)));
}

/** Rules by the program they name, so that a command meets only those that could match it. */
export type CommandIndex = { byProgram: Map<string, CommandRule[]>; anyProgram: CommandRule[] };

export function indexCommands(rules: CommandRule[]): CommandIndex {
  const index: CommandIndex = { byProgram: new Map(), anyProgram: [] };
  for (const rule of rules) {
    const [first = ''] = rule.pieces;
    const program = first.includes(' ') || rule.pieces.length === 1 ? firstWord(first) : null;
    if (program === null) index.anyProgram.push(rule);
    else index.byProgram.get(program)?.push(rule) ?? index.byProgram.set(program, [rule]);
  }
  return index;
}

export function firstWord(text: string): string {
  const space = text.indexOf(' ');
  return space < 0 ? text : text.slice(0, space);
}

/** The first rule for this program, or for any, that passes the test. */
export function findRule(index: CommandIndex, program: string, test: (rule: CommandRule) => boolean): Rule | null {
  return (index.byProgram.get(program)?.find(test) ?? index.anyProgram.find(test))?.rule ?? null;
}
