import type { Config } from '../config/schema.ts';
import { buildBounds, CREDENTIALS, SYSTEM_FOLDERS } from './bounds.ts';
import type { Policy } from './context.ts';
import { absolute, type FileSystem, locate, ROOT, withHome } from './paths.ts';
import { compileList, compileRules, type RuleList } from './rules/compile.ts';
import type { ListName, RuleSource } from './rules/syntax.ts';

export type Ingredients = {
  config: Pick<Config, 'autonomy' | 'security'>;
  home: string;
  workspace: string;
  temp: string;
  fs: FileSystem;
  caseless: boolean;
  sources: RuleSource[];
  /** Claude Code's `additionalDirectories`. */
  addedFolders: string[];
  /** Claude Code's `sandbox.excludedCommands`. */
  unsandboxed: string[];
  unreadable: string | null;
  own: string[];
  /** Forbidden beside the built-in list and the operator's. */
  credentials: string[];
  scratch: string[];
  library: string[];
};

const prefixRule = (prefix: string): string => `Bash(${prefix.includes('*') ? prefix.trim() : `${prefix.trim()} *`})`;

export function preparePolicy(given: Ingredients): Policy {
  const { config, home, workspace, fs } = given;
  const { autonomy } = config;
  const { sandbox } = config.security;
  const resolve = (name: string): string => locate(absolute(withHome(name, home), workspace), ROOT, fs).real;
  const listOf = (list: ListName, name: string, rules: string[]): RuleList =>
    compileList([{ name, root: workspace, deny: [], ask: [], allow: [], [list]: rules }], list, given);
  const roots = [workspace, ...autonomy.allowed_roots, ...given.addedFolders];
  const forbidden = [...SYSTEM_FOLDERS, ...CREDENTIALS, ...given.credentials, ...autonomy.forbidden_paths];
  const escapes = sandbox.escapes.filter(({ project }) => resolve(project) === workspace);
  return {
    home,
    workspace,
    roots: roots.map(resolve),
    temp: given.temp,
    autonomy,
    allowEscape: sandbox.allow_escape,
    bounds: buildBounds(
      { own: given.own, forbidden, workspace: roots, scratch: given.scratch, library: given.library },
      given,
    ),
    rules: compileRules(given.sources, given),
    forbiddenCommands: listOf('deny', 'autonomy.forbidden_commands', autonomy.forbidden_commands.map(prefixRule))
      .commands,
    excludedTools: listOf('deny', 'autonomy.non_cli_excluded_tools', autonomy.non_cli_excluded_tools),
    escapes: listOf(
      'allow',
      'security.sandbox.escapes',
      escapes.map(({ prefix }) => prefixRule(prefix)),
    ),
    unsandboxed: listOf('deny', 'sandbox.excludedCommands', given.unsandboxed.map(prefixRule)).commands,
    unreadable: given.unreadable,
  };
}
