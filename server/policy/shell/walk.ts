import { type AndOr, type For, forEachChild, type Pipeline, parse, type Statement, type SyntaxNode } from 'unbash';
import { LIMITS } from '../../contract/limits.ts';
import { LimitExceeded, refuseDeepBrackets, spend } from '../limits.ts';
import type { Located, Span } from '../paths.ts';
import { recordPath } from './path-uses.ts';
import { DOWNLOADERS, isReverseShell } from './programs/risks.ts';
import type { Arg, Command, Folders, Input, Scope, Script, ShellEnv } from './script.ts';
import { markUnresolved, nested, raiseRisk } from './script.ts';
import { type Outcome, readRedirects, readSimple } from './simple-command.ts';
import { expandWord } from './words.ts';

const MAX_FOLDERS = 4;
/** A loop over more words than this is read once, with its variable unknown. */
const MAX_ROUNDS = 40;

/** Reads a command line into the simple commands that would run. Throws `LimitExceeded` past a limit. */
export function readScript(source: string, cwd: Located, env: ShellEnv): Script {
  if (source.length > LIMITS.commandChars) throw new LimitExceeded('commandChars');
  const rating = { risk: 'low', why: 'it only reads' } as const;
  const script: Script = {
    source,
    commands: [],
    pathUses: [],
    pipelines: [],
    rating,
    unresolved: null,
    loss: null,
    removedData: [],
    plain: true,
    setsEnvironment: false,
    hasBackgroundJob: false,
  };
  run(source, {
    script,
    env,
    budget: { left: LIMITS.commandWords },
    variables: new Map(),
    folders: [cwd],
    stdin: null,
    outerSpan: null,
    depth: 0,
    direct: true,
    unconditional: true,
    run,
  });
  return script;
}

function run(code: string, scope: Scope): Folders {
  spend(scope.budget, code.length / 20);
  refuseDeepBrackets(code);
  try {
    return nextFolders(walk(parse(code), scope), scope);
  } catch (error) {
    // Some kinds of nesting use up the parser's stack before it counts them.
    throw error instanceof RangeError ? new LimitExceeded('commandNesting') : error;
  }
}

function deeper(scope: Scope): Scope {
  spend(scope.budget, 1);
  return nested(scope);
}

/** The scope of a subshell, whose assignments do not reach its parent. */
function subshell(scope: Scope): Scope {
  spend(scope.budget, scope.variables.size / 10);
  const inner = deeper(scope);
  inner.variables = scope.variables.size > 0 ? new Map(scope.variables) : new Map();
  return inner;
}

const spanOf = (node: SyntaxNode, { outerSpan }: Scope): Span => outerSpan ?? { start: node.pos, end: node.end };
const unmoved = (folders: Folders): Outcome => ({ ok: folders, failed: folders });

function union(first: Folders, second: Folders): Folders {
  if (first === second || second.length === 0) return first;
  const all = [...first, ...second.filter((folder) => !first.some((known) => known?.path === folder?.path))];
  return all.length > MAX_FOLDERS ? [...all.slice(0, MAX_FOLDERS - 1), null] : all;
}

/** Where the next statement starts. A `cd` to a missing folder most likely failed, unless something could make it. */
function nextFolders({ ok, failed }: Outcome, { script }: Scope): Folders {
  return ok[0]?.found === null && script.rating.risk === 'low' ? union(failed, ok) : union(ok, failed);
}

function walk(node: SyntaxNode, scope: Scope): Outcome {
  switch (node.type) {
    case 'Command':
      return readSimple(node, scope, descend);
    case 'Script': {
      const error = node.errors?.[0];
      if (error?.message.includes('depth')) throw new LimitExceeded('commandNesting');
      if (error) markUnresolved(scope, `it cannot be parsed (${error.message})`);
      return walkStatements(node.commands, scope);
    }
    case 'CompoundList':
      return walkStatements(node.commands, deeper(scope));
    case 'AndOr':
      return walkAndOr(node, scope);
    case 'Pipeline':
      return walkPipeline(node, scope);
    case 'Redirected':
      return walk(node.command, { ...scope, stdin: readRedirects(node.redirects, scope, descend) });
    case 'BraceGroup':
      scope.script.plain = false;
      return walk(node.body, scope);
    case 'Subshell':
      scope.script.plain = false;
      walk(node.body, subshell(scope));
      return unmoved(scope.folders);
    case 'For':
      return walkFor(node, scope);
    case 'If':
      return walkBranches(node, scope);
    case 'While':
      if (node.kind === 'while') scope.script.plain = false;
      return walkRepeated(node, scope);
    case 'Function': {
      const from = scope.script.commands.length;
      const outcome = walkOther(node, scope);
      const calls = scope.script.commands.slice(from).filter(({ name }) => name === node.name.value);
      if (calls.length > 0 && forks(node.body, node.name.value, false))
        raiseRisk(scope, 'forbidden', 'it is a fork bomb', spanOf(node, scope));
      return outcome;
    }
    case 'TestCommand':
      walkTest(node, scope);
      return unmoved(scope.folders);
    default:
      return walkOther(node, scope);
  }
}

function walkStatements(statements: readonly Statement[], outer: Scope): Outcome {
  let outcome = unmoved(outer.folders);
  let scope = outer;
  for (const { command, background } of statements) {
    const folders = nextFolders(outcome, scope);
    if (folders !== scope.folders) scope = { ...scope, folders };
    if (background) {
      scope.script.plain = false;
      scope.script.hasBackgroundJob = true;
    }
    outcome = walk(command, background ? subshell(scope) : scope);
    if (background) outcome = unmoved(folders);
  }
  return outcome;
}

function walkAndOr({ commands, operators }: AndOr, outer: Scope): Outcome {
  let outcome = unmoved(outer.folders);
  for (const [at, command] of commands.entries()) {
    const operator = operators[at - 1];
    const reached = operator === '||' ? outcome.failed : outcome.ok;
    const folders = reached.length > 0 ? reached : outer.folders;
    const next = walk(command, at === 0 ? outer : { ...outer, unconditional: false, folders });
    if (operator === '&&') outcome = { ok: next.ok, failed: union(outcome.failed, next.failed) };
    else if (operator === '||')
      outcome = reached.length > 0 ? { ok: union(outcome.ok, next.ok), failed: next.failed } : outcome;
    else outcome = next;
  }
  return outcome;
}

function walkPipeline({ commands }: Pipeline, scope: Scope): Outcome {
  const [only] = commands;
  if (only && commands.length === 1) return unmoved(nextFolders(walk(only, scope), scope));
  const all = scope.script.commands;
  const first = all.length;
  let { stdin } = scope;
  for (const stage of commands) {
    const from = all.length;
    const inner = subshell(scope);
    inner.stdin = stdin;
    walk(stage, inner);
    const ran = all.slice(from);
    stdin = {
      text: outputOf(stage, ran, stdin),
      downloaded: (stdin?.downloaded ?? false) || ran.some(downloads),
      producers: ran,
    };
  }
  const stages = all.slice(first).filter(({ direct }) => direct === scope.direct);
  scope.script.pipelines.push(stages);
  if (isReverseShell(stages)) raiseRisk(scope, 'high', 'it opens a remote shell', stages[0]?.span);
  return unmoved(scope.folders);
}

const downloads = ({ name }: Command): boolean => DOWNLOADERS.has(name);

/** What a stage prints, where its words alone tell. */
function outputOf(stage: SyntaxNode, [command, ...others]: Command[], stdin: Input | null): string | null {
  if (stage.type !== 'Command' || !command || others.length > 0) return null;
  const { name, words } = command;
  if (name === 'cat' && words.length === 1) {
    const document = stage.redirects.find((redirect) => redirect.type === 'HereDoc');
    return document ? document.body.text : stage.redirects.length === 0 ? (stdin?.text ?? null) : null;
  }
  if (name !== 'echo' && name !== 'printf') return null;
  const text = words.slice(1).filter(({ value }) => !/^-[neE]+$|^%s(?:\\n)?$/.test(value));
  const joined = text.map(({ value }) => value.replaceAll('\\n', '\n')).join(name === 'echo' ? ' ' : '\n');
  return text.every(({ state, glob }) => state === 'known' && !glob) && !/[\\%]/.test(joined) ? joined : null;
}

function walkFor(node: For, scope: Scope): Outcome {
  scope.script.plain = false;
  const values: Arg[] = [];
  for (const word of node.wordlist ?? []) expandWord(word, scope, descend, values);
  const name = node.name.value;
  if (!/[a-z]/.test(name) || name === 'path') raiseRisk(scope, 'medium', `it sets ${name}`, spanOf(node.name, scope));
  if (values.length === 0 || values.length > MAX_ROUNDS) {
    scope.variables.set(name, { value: `$${name}`, state: 'unknown', glob: null, downloaded: false });
    return walkRepeated(node.body, scope);
  }
  let { folders } = scope;
  for (const value of values) {
    const round = { ...scope, folders, unconditional: false };
    scope.variables.set(name, value);
    folders = nextFolders(walk(node.body, round), round);
  }
  return unmoved(folders);
}

/** Each part may or may not run, so the shell may end up wherever one of them leaves it. */
function walkBranches(node: SyntaxNode, scope: Scope): Outcome {
  let { folders } = scope;
  forEachChild(node, (child) => {
    const inner = { ...scope, folders, unconditional: false };
    if (child.type === 'Word') descend(child, inner);
    else {
      const walkChild = child.type === 'Elif' || child.type === 'CaseItem' ? walkBranches : walk;
      folders = union(nextFolders(walkChild(child, inner), inner), folders);
    }
  });
  return unmoved(folders);
}

/** A later round may see any value that an earlier one assigned, and may have moved on to any folder. */
function walkRepeated(node: SyntaxNode, scope: Scope): Outcome {
  const before = new Map(scope.variables);
  const once = (folders: Folders): Folders => {
    const inner = { ...scope, folders, unconditional: false };
    return nextFolders(node.type === 'CompoundList' ? walk(node, inner) : walkBranches(node, inner), inner);
  };
  const folders = once(scope.folders);
  const moved = folders[0]?.path !== scope.folders[0]?.path;
  const changed = [...before].some(([name, value]) => scope.variables.get(name) !== value);
  return unmoved(moved || changed ? union(once(folders), moved ? [null] : []) : folders);
}

/** Functions, `case`, arithmetic, `coproc`: every command in them is found, and none of it is low risk. */
function walkOther(node: SyntaxNode, scope: Scope): Outcome {
  scope.script.plain = false;
  raiseRisk(scope, 'medium', 'it is more than a list of commands', spanOf(node, scope));
  if (node.type.startsWith('Arithmetic') && node.type !== 'ArithmeticFor' && node.type !== 'ArithmeticCommand') {
    descend(node, scope);
    return unmoved(scope.folders);
  }
  return walkBranches(node, deeper(scope));
}

function walkTest(node: SyntaxNode, scope: Scope): void {
  if (node.type === 'TestUnary' && /^-[bcdefghkprsuwxLOS]$/.test(node.operator)) {
    const files: Arg[] = [];
    expandWord(node.operand, scope, descend, files, false);
    for (const file of files) recordPath(scope, file, 'probe');
  } else if (node.type === 'Word') {
    scope.script.plain = false;
    raiseRisk(scope, 'medium', 'it is more than a list of commands', spanOf(node, scope));
    descend(node, scope);
  } else forEachChild(node, (child) => walkTest(child, deeper(scope)));
}

/** Whether a function's body calls it again in a pipeline or in the background. */
function forks(node: SyntaxNode, name: string, forked: boolean): boolean {
  if (node.type === 'Command') return forked && node.name?.value === name;
  const isForked =
    forked ||
    (node.type === 'Pipeline' && node.commands.length > 1) ||
    (node.type === 'Statement' && node.background === true);
  let found = false;
  forEachChild(node, (child) => {
    found ||= forks(child, name, isForked);
  });
  return found;
}

function descend(node: SyntaxNode, scope: Scope): boolean {
  const { commands } = scope.script;
  const from = commands.length;
  const pending = [node];
  for (const next of pending) {
    if (next.type !== 'Script') {
      forEachChild(next, (child) => void pending.push(child));
      continue;
    }
    spend(scope.budget, (next.end - next.pos) / 20);
    const inner = subshell(scope);
    scope.script.plain = false;
    // The positions in a script with escaped backticks belong to a text of its own.
    if (next.source !== undefined) inner.outerSpan = spanOf(node, scope);
    // In `curl x > >(sh)` the inner command reads whatever the outer one prints.
    if (node.type === 'ProcessSubstitution' && node.operator === '>')
      inner.stdin = { text: null, downloaded: scope.stdin?.downloaded ?? false };
    walk(next, inner);
  }
  return commands.slice(from).some(downloads);
}
