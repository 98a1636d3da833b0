import { posix } from 'node:path';
import { expandList, type Mistake, NAMED_TWICE, QUOTED, replacing, SPARE_PARENTHESIS, unquoted } from './mistake.ts';

/** `*.{pem,key}` and `*.(pem|key)`. */
const LIST_OF_NAMES = /\{([^{}]*,[^{}]*)\}/;
const ALTERNATIVES = /\(([^()]*\|[^()]*)\)/;
/** `.\.env` and `src\app`. Elsewhere a backslash is an escape. */
const WINDOWS_PATH = /^[.~]\\|\\[a-z]/i;
/** `^\.env$`, `\.pem$` and `.*\.pem`. */
const REGEXP_LIKE = /^\^(?:.*\$$|\\?\.)|\\\..*\$$|^\.[*+]\\\./;
/** Only a first folder in capitals counts, since routers name real files `$id.tsx`. */
const VARIABLE = /^\$(?:[A-Z_]{2,}|\{\w+\}|\(\w+\))(?=\/|$)/;
const PARENT_STEP = /(?:^|\/)\.\.(?:\/|$)/;

/** Ends as a whole path does: in a dotfile, a wildcard with an extension, or a folder. */
const PATTERN_END = /(?:(?:^|\/)\.\w[\w.-]*\*?|\*[\w-]*\.\w+|\/\*{0,2})$/;
const PATH_START = /^(?:\.[\w/]|~\/|\/|\*[.*\w])/;
const EXTENSION = /\.[a-z]\w*$/;

/** Names have commas and spaces too, as in `Smith, John/**` and `*.c,v`, so what is on both sides decides. */
function isSeam(before: string, separator: string, after: string): boolean {
  if (before === '' || after === '' || /\[[^\]]*$|\\$/.test(before)) return false;
  if (separator.includes('|')) return /\w/.test(before) && /\w/.test(after);
  if (separator.trim() === '') return PATTERN_END.test(before) && /^(?:\*?\.\w|~\/)/.test(after);
  if (/\s$/.test(separator))
    return PATH_START.test(after) || PATTERN_END.test(before) || (EXTENSION.test(before) && EXTENSION.test(after));
  return PATTERN_END.test(before) ? /[./_]/.test(after) : EXTENSION.test(before) && PATH_START.test(after);
}

function listedPaths(pattern: string): string[] {
  const [first = '', ...rest] = pattern.split(/(\s*[,;|]\s*|\s+)/);
  const paths = [first];
  for (let at = 0; at < rest.length; at += 2) {
    const [before = '', separator = '', after = ''] = [paths.pop(), rest[at], rest[at + 1]];
    paths.push(...(isSeam(before, separator, after) ? [before, after] : [before + separator + after]));
  }
  return paths;
}

function globOf(expression: string): string[] {
  const [start, end] = [expression.startsWith('^') ? '' : '*', /^\^.*[^$]$/.test(expression) ? '*' : ''];
  const middle = expression
    .replace(/^\^|\$$/g, '')
    .replace(/(?<!\\)\.[*+]/g, '*')
    .replaceAll('\\.', '.');
  return /[\\+?^$[{]/.test(middle) ? [] : [`${start}${middle}${end}`.replace(/\*+/g, '*')];
}

const listing = (list: RegExp): Mistake => ({
  isIn: (pattern) => list.test(pattern),
  why: 'A list in brackets is not expanded. Give each path by itself.',
  mend: (pattern) => expandList(pattern, list),
});

/** What keeps a path from matching the files that it seems to name. */
export const PATH_MISTAKES: Mistake[] = [
  {
    isIn: (pattern) => pattern.startsWith('file://'),
    why: 'The path is written with nothing before it.',
    mend: (pattern) => [pattern.slice('file://'.length).replace(/^\/+/, '//')],
  },
  // `@types` and `@modal` are real folders.
  replacing(
    /^(?:(?:path|file|glob):|(?:path|file|file_path|glob)=)\s*|^@(?=\.[\w/]|~\/)/,
    '',
    'The path is written with nothing before it.',
  ),
  {
    isIn: (pattern) => /^\s/.test(pattern) || QUOTED.test(pattern),
    why: 'The spaces or quotes around the path count as part of its name.',
    mend: (pattern) => [unquoted(pattern)],
  },
  { isIn: (one) => REGEXP_LIKE.test(one), why: 'A path is not a regular expression.', mend: globOf },
  {
    isIn: (pattern) => WINDOWS_PATH.test(pattern),
    why: 'A backslash does not separate folders. Write / instead.',
    mend: (pattern) => [pattern.replaceAll('\\', '/')],
  },
  listing(LIST_OF_NAMES),
  listing(ALTERNATIVES),
  {
    isIn: (one) => listedPaths(one).length > 1,
    why: 'It is read as one path. Give each by itself.',
    mend: listedPaths,
  },
  {
    isIn: (pattern) => VARIABLE.test(pattern),
    why: 'A variable in a path is not expanded.',
    mend(pattern) {
      const start = VARIABLE.exec(pattern)?.[0].replace(/\W/g, '').toUpperCase() ?? '';
      const known = start === 'HOME' ? '~' : /^(?:PWD|CWD|CLAUDE_PROJECT_DIR)$/.test(start) ? '.' : null;
      return known ? [pattern.replace(VARIABLE, known)] : [];
    },
  },
];

/** The same, and what a setting's path may have but a rule's may not. */
export const PATH_RULE_MISTAKES: Mistake[] = [
  NAMED_TWICE,
  // Routers name real folders `(shop)`.
  replacing(/^\((\*?\.\w[^()|]*)\)$|^(?!\*+\)$)([^(]+)\)$/, '$1$2', SPARE_PARENTHESIS),
  replacing(/(?<=\.\w+|\/\*\*)[,;]\s*$/, '', 'The mark at its end counts as part of the name.'),
  ...PATH_MISTAKES,
  {
    isIn: (pattern) => PARENT_STEP.test(pattern),
    why: 'A path with ../ matches nothing. Outside the project, start it with ~/ or //.',
    mend: (pattern) => (/^~?\//.test(pattern) ? [] : [posix.normalize(pattern)]),
  },
  replacing(/^(~|\.)$|^(\.)\/$|\/(?:\.{3}|…| \*)$/, '$1$2/**', 'For all that is in a folder, end it in /**.'),
];
