import { LIMITS } from '../contract/limits.ts';

const EXCESS = {
  commandChars: 'is longer than % characters',
  commandNesting: 'nests deeper than % levels',
  commandWords: 'expands to more than % words and file names',
} as const;

/** Thrown when a command is past one of the stated limits. */
export class TooLarge extends Error {
  constructor(limit: keyof typeof EXCESS) {
    super(`The command ${EXCESS[limit].replace('%', LIMITS[limit].toLocaleString('en'))}, so it cannot be checked.`);
  }
}

/** Counts the work that one command causes, since loops, braces and globs multiply a short text. */
export type Budget = { left: number };

export function spend(budget: Budget, words: number): void {
  budget.left -= words;
  if (budget.left < 0) throw new TooLarge('commandWords');
}
