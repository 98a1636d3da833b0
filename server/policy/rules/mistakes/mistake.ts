/** A way to mistype a rule's pattern. `mend` gives the patterns that were meant, or none if there is no telling. */
export type Mistake = { isIn(pattern: string): boolean; why: string; mend(pattern: string): string[] };

export const QUOTED = /^["'“”‘’`]([^"'“”‘’`]+)["'“”‘’`]$/;
export const unquoted = (text: string): string => (QUOTED.exec(text.trim())?.[1] ?? text).trim();

/** A mistake that one replacement mends. */
export const replacing = (wrong: RegExp, right: string, why: string): Mistake => ({
  isIn: (pattern) => wrong.test(pattern),
  why,
  mend: (pattern) => [pattern.replace(wrong, right)],
});

/** A whole rule that was pasted between the parentheses of another. */
export const NAMED_TWICE = replacing(
  /^(?:Bash|Read|Edit)\((.+)\)$/,
  '$1',
  'The name of the tool is written only once.',
);
export const SPARE_PARENTHESIS = 'A spare parenthesis counts as part of the pattern.';

/** One pattern for each item of the list that the first group of `list` finds. */
export function expandList(pattern: string, list: RegExp): string[] {
  const [whole = '', items = ''] = list.exec(pattern) ?? [];
  return items.split(/[,|]/).map((item) => pattern.replace(whole, () => item.trim()));
}

/** The pattern with each of its mistakes mended in turn. */
export const mended = (pattern: string, mistakes: Mistake[]): string[] =>
  mistakes.reduce((patterns, { isIn, mend }) => patterns.flatMap((one) => (isIn(one) ? mend(one) : one)), [pattern]);
