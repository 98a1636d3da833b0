import type { Risk } from '../../contract/decision.ts';
import { LIMITS } from '../../contract/limits.ts';
import { type Budget, LimitExceeded } from '../limits.ts';
import type { FileSystem, Located, PathUse, Span } from '../paths.ts';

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

export type RiskRating = { risk: Risk; why: string; span?: Span };

/** A command line, analysed once for the rule, path and risk checks. */
export type Script = {
  source: string;
  commands: Command[];
  pathUses: PathUse[];
  /** The direct commands of each pipeline. */
  pipelines: Command[][];
  /** Of the riskiest part. */
  rating: RiskRating;
  /** Something would run whose name is not known. */
  unresolved: RiskRating | null;
  /** It destroys something that no snapshot can bring back. */
  loss: { why: string; span?: Span } | null;
  /** What it removes that is named like data. That is lost too if git ignores it. */
  removedData: PathUse[];
  /** Only commands joined by operators, with nothing computed: all that a wildcard allow rule may match. */
  plain: boolean;
  /** It sets a variable that its programs may read, such as PATH. */
  setsEnvironment: boolean;
  /** A part of it is followed by `&`. */
  hasBackgroundJob: boolean;
};

/** `toolchains`: their activation scripts may run. */
export type ShellEnv = { fs: FileSystem; home: string; workspace: string; temp: string | null; toolchains: boolean };

/** `producers` are the commands of the pipeline's previous stage. */
export type Input = { text: string | null; downloaded: boolean; producers?: Command[] };

export type Variable = Pick<Arg, 'value' | 'state' | 'glob' | 'downloaded'>;

/** The folders that the shell may be in, the likeliest first; null is one that is not known. */
export type Folders = (Located | null)[];

/** The shell's state at one point of the walk over the syntax tree. */
export type Scope = {
  script: Script;
  env: ShellEnv;
  budget: Budget;
  variables: Map<string, Variable>;
  folders: Folders;
  stdin: Input | null;
  /** For code parsed out of a string: the place of that string in the source. */
  outerSpan: Span | null;
  depth: number;
  direct: boolean;
  /** False in a branch or a loop, where an assignment may or may not happen. */
  unconditional: boolean;
  /** Walks a command line that another command runs. */
  run(code: string, scope: Scope): Folders;
};

/** One level further in. Its fields are spelt out, since that is several times faster than a spread. */
export function nested(scope: Scope): Scope {
  const { script, env, budget, variables, folders, stdin, outerSpan, depth, direct, unconditional, run } = scope;
  if (depth >= LIMITS.commandNesting) throw new LimitExceeded('commandNesting');
  return { script, env, budget, variables, folders, stdin, outerSpan, depth: depth + 1, direct, unconditional, run };
}

export const RANK: Record<Risk, number> = { low: 0, medium: 1, high: 2, forbidden: 3 };

export function raiseRisk({ script }: Scope, risk: Risk, why: string, span?: Span): void {
  if (RANK[risk] > RANK[script.rating.risk]) script.rating = { risk, why, span };
}

export function markUnresolved(scope: Scope, why: string, span?: Span): void {
  scope.script.unresolved ??= { risk: 'medium', why, span };
  scope.script.plain = false;
  raiseRisk(scope, 'medium', why, span);
}

export function markLoss({ script }: Scope, why: string, span?: Span): void {
  script.loss ??= { why, span };
}

/** A part of an argument, such as the value in `--file=x`. */
export function partOf(arg: Arg, value: string): Arg {
  return { ...arg, value, glob: null };
}
