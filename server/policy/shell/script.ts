import type { Risk } from '../../contract/decision.ts';
import { LIMITS } from '../../contract/limits.ts';
import { type Budget, TooLarge } from '../limits.ts';
import type { FileSystem, Located, Span, Touch } from '../paths.ts';

/** One word after expansion. What could not be expanded stays in `value` as it was written. */
export type Arg = Span & {
  value: string;
  /** As written, with its quotes. */
  text: string;
  /** `captured`: only the output of a command is unknown, and that command is judged by itself. */
  state: 'known' | 'captured' | 'unknown';
  /** With unquoted wildcards: the pattern, in which a backslash keeps a character literal. */
  glob: string | null;
  /** It holds something fetched from the network. */
  downloaded: boolean;
};

/** A simple command that would run. `sudo rm x` gives two: the wrapper, and its `inner`. */
export type Command = {
  /** The program without its folder; '' for a bare assignment or redirect. */
  name: string;
  /** The program, then its arguments. */
  words: Arg[];
  /** The `NAME=value` words before it, as written. */
  assignments: string[];
  span: Span;
  /** False when another command starts it. */
  direct: boolean;
  inner: Command | null;
  /** Of this command alone, without its inner ones and redirects. */
  risk: Risk;
};

export type Hazard = { risk: Risk; why: string; span?: Span };

/** The one reading of a command line, which rules, paths and risk all share. */
export type Script = {
  source: string;
  commands: Command[];
  touches: Touch[];
  /** The direct commands of each pipeline. */
  pipelines: Command[][];
  /** The worst part. */
  hazard: Hazard;
  /** Something would run whose name is not known. */
  unresolved: Hazard | null;
  /** Only commands joined by operators, with nothing computed: what a wildcard allow rule can vouch for. */
  plain: boolean;
};

export type Surroundings = { fs: FileSystem; home: string; workspace: string; temp: string | null };

export type Input = { text: string | null; downloaded: boolean };

export type Variable = Pick<Arg, 'value' | 'state' | 'glob' | 'downloaded'>;

/** The folders that the shell may be in, the likeliest first; null is one that is not known. */
export type Folders = (Located | null)[];

/** Where the walk stands. */
export type Scope = {
  script: Script;
  place: Surroundings;
  budget: Budget;
  variables: Map<string, Variable>;
  folders: Folders;
  stdin: Input | null;
  /** For code parsed out of a string: the place of that string in the source. */
  pin: Span | null;
  depth: number;
  direct: boolean;
  /** False in a branch or a loop, where an assignment may or may not happen. */
  certain: boolean;
  /** Walks a command line that another command runs. */
  run(code: string, scope: Scope): Folders;
};

/** One level further in. Its fields are spelt out, since that is several times faster than a spread. */
export function nested(scope: Scope): Scope {
  const { script, place, budget, variables, folders, stdin, pin, depth, direct, certain, run } = scope;
  if (depth >= LIMITS.commandNesting) throw new TooLarge('commandNesting');
  return { script, place, budget, variables, folders, stdin, pin, depth: depth + 1, direct, certain, run };
}

export const RANK: Record<Risk, number> = { low: 0, medium: 1, high: 2, forbidden: 3 };

export function raise({ script }: Scope, risk: Risk, why: string, span?: Span): void {
  if (RANK[risk] > RANK[script.hazard.risk]) script.hazard = { risk, why, span };
}

export function markUnresolved(scope: Scope, why: string, span?: Span): void {
  scope.script.unresolved ??= { risk: 'medium', why, span };
  scope.script.plain = false;
  raise(scope, 'medium', why, span);
}

/** A part of an argument, such as the value in `--file=x`. */
export function partOf(arg: Arg, value: string): Arg {
  return { ...arg, value, glob: null };
}
