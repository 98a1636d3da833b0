import { expandList, type Mistake, NAMED_TWICE, QUOTED, replacing, SPARE_PARENTHESIS, unquoted } from './mistake.ts';

/** Programs whose second word is one of their own, in small letters. */
const WITH_SUBCOMMANDS = 'git|gh|npm|cargo|docker|kubectl|terraform';
const COMMON = `${WITH_SUBCOMMANDS}|npx|pnpm|yarn|go|pip|python3?|node|make|aws|rm|mv|cp|cat|chmod|sudo|ssh|scp|curl|wget`;
const COMMON_START = new RegExp(`^(?:${COMMON})(?=[ :*]|$)`);
const IN_ANY_CASE = new RegExp(`^(?:(?:${WITH_SUBCOMMANDS}) [a-z]+|${COMMON})(?=[ :,*]|$)`, 'i');

export const PROMPT_SIGN = /^\$ +/;
/** The end of `git push ...`, `git push <args>`, `git push*:*` and `git push :*`. Go and Bazel do take `...`. */
export const FALSE_WILDCARD = /(?<!^(?:go|bazel) .*) \.{3}$| (?:…|<[\w -]+>)$|(?<=^\S+(?: \S+)?) :\*$|(?<=\w)\*:\*$/;
/** `^git push`, `curl|wget` and `git push.*`. A `.*` after other words is a real wildcard, as in `mkfs.*`. */
const REGEXP_LIKE =
  /^\^|^\(?[\w-]+(?:\|[\w-]+)+\)?(?: ?\*)?$|^(?:git|gh|npm|pnpm|yarn|cargo|docker|kubectl) [a-z-]+\.\*$/;
/** A list in the place of the program or its subcommand. Among the arguments, braces are the shell's own. */
const LIST_OF_NAMES = new RegExp(`(?<=^|^(?:${WITH_SUBCOMMANDS}) )[{(]([\\w -]+(?:[,|][\\w -]+)+)[})](?=[ :]|$)`);
/** A phone's keyboard turns `--` into a long dash, and a word processor `-` into a shorter one. */
const LONG_DASH = /(?<= )[—–−]-?([a-z][\w-]*)/gi;
/** Whatever follows these may be prose. */
const TAKES_TEXT = /^(?:echo|printf) |["'“‘]| -[a-z]*m /;

/** A phone's keyboard begins with a capital. Some programs really do, such as `Rscript`, so only common ones count. */
export function isCapitalised(command: string): boolean {
  const [start = ''] = IN_ANY_CASE.exec(command) ?? [];
  // `AWS*` may be meant for a variable, as in `AWS_PROFILE=x`.
  return start !== start.toLowerCase() && !/^[A-Z]+\*/.test(command);
}

function inSmallLetters(command: string): string {
  if (command !== command.toUpperCase()) return command.replace(IN_ANY_CASE, (start) => start.toLowerCase());
  return command.replace(/\S+/g, (word) => (/^-[A-Z]$|^HEAD/.test(word) ? word : word.toLowerCase()));
}

/** The commands of `curl, wget` or `git push *, git commit *`. A comma in an argument, as in `cut -d, -f1`, parts nothing. */
function listedCommands(pattern: string): string[] {
  const items = pattern.split(/^[\w-]+,/.test(pattern) ? /, */ : /, +|(?<=\*),/);
  const [first = '', ...others] = items;
  const isShort = items.every((item) => /^[a-z][\w.-]*(?: [\w./:=-]+){0,2}(?:[ :]?\*)?$/.test(item));
  const isProgram = (item: string): boolean => COMMON_START.test(item) || item.split(' ')[0] === first.split(' ')[0];
  const isList =
    !first.includes(' ') || others.every(isProgram) || items.every((item) => /^(?!.* -).*[ :]\*$/.test(item));
  return isShort && isList && !TAKES_TEXT.test(pattern) ? items : [pattern];
}

function regExpBeginnings(pattern: string): string[] {
  const beginnings = pattern.replace(/^\^?\(?|\)? ?(?:\.?\*)?\$?$/g, '').split('|');
  return beginnings.every((one) => /^[\w -]+$/.test(one)) ? beginnings.map((one) => `${one} *`) : [];
}

/** What keeps the pattern of a Bash rule from matching the command that it seems to name. */
export const COMMAND_MISTAKES: Mistake[] = [
  NAMED_TWICE,
  replacing(/^\(([\w -]+[ :]\*)\)$|^(?!case )(\w[^(]*)\)$/, '$1$2', SPARE_PARENTHESIS),
  // `command:*` is the shell's builtin, as in `command -v node`.
  replacing(/^command:(?!\*$)\s*/, '', 'The command is written without "command:".'),
  {
    isIn: (pattern) => pattern !== pattern.trim() && !pattern.includes('*'),
    why: 'The spaces inside the parentheses count, so it matches nothing.',
    mend: (pattern) => [pattern.trim()],
  },
  {
    // A program's path may need its quotes.
    isIn: (pattern) => QUOTED.test(pattern) && !pattern.includes('/'),
    why: 'The quotes count as part of the command.',
    mend: (pattern) => [unquoted(pattern)],
  },
  replacing(PROMPT_SIGN, '', 'The $ of the prompt counts as part of the command.'),
  { isIn: isCapitalised, why: 'The command is written in small letters.', mend: (one) => [inSmallLetters(one)] },
  {
    isIn: (pattern) => pattern.search(LONG_DASH) >= 0 && !TAKES_TEXT.test(pattern),
    why: 'A flag starts with plain hyphens, and this has a long dash.',
    mend: (pattern) => [
      pattern.replace(LONG_DASH, (whole, flag: string) => {
        const isShort = flag.length === 1 || (flag.length <= 3 && !/^(?:—|.-)/.test(whole));
        return `${isShort ? '-' : '--'}${flag}`;
      }),
    ],
  },
  replacing(FALSE_WILDCARD, ' *', 'Its end is taken letter for letter. For any arguments, end it in a space and *.'),
  {
    isIn: (one) => REGEXP_LIKE.test(one),
    why: 'It is not a regular expression: only * is a wildcard.',
    mend: regExpBeginnings,
  },
  replacing(/^([\w-]+(?: [a-z-]+)?): \*$/, '$1 *', 'With a space after it, the colon counts as part of the command.'),
  replacing(new RegExp(`^(${WITH_SUBCOMMANDS}):(?=[a-z])`), '$1 ', 'A space comes after the program, not a colon.'),
  replacing(
    new RegExp(`^((?:${WITH_SUBCOMMANDS}) [a-z-]+)(?::|;\\*|:\\*(?: +|:?\\*))$`),
    '$1 *',
    'Its end is taken letter for letter. For any arguments, end it in a space and *.',
  ),
  replacing(/^\/([\w-]+(?: [\w-]+)+)\/$/, '$1 *', 'It is not a regular expression: only * is a wildcard.'),
  {
    isIn: (pattern) => LIST_OF_NAMES.test(pattern),
    why: 'A list is not expanded. Give each command a rule of its own.',
    mend: (pattern) => expandList(pattern, LIST_OF_NAMES),
  },
  {
    isIn: (pattern) => listedCommands(pattern).length > 1,
    why: 'It is read as one command. Give each by itself.',
    mend: (pattern) => listedCommands(pattern).map((one) => (one.endsWith('*') ? one : `${one} *`)),
  },
];
