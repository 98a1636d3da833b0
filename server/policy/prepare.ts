import type { Config } from '../config/schema.ts';
import type { Checkouts } from './checkouts.ts';
import type { Policy } from './context.ts';
import { buildPathZones, CREDENTIALS, SYSTEM_FOLDERS } from './path-zones.ts';
import { absolute, type FileSystem, locate, ROOT, withHome, within } from './paths.ts';
import { compileList, type RuleList } from './rules/compile.ts';
import type { ListName, RuleSource } from './rules/syntax.ts';
import type { ToolchainPaths } from './toolchain-paths.ts';

export type PolicyInputs = {
  config: Pick<Config, 'autonomy' | 'security'>;
  home: string;
  /** The folder that remembered escapes are kept for. */
  project: string;
  /** The checkout that the session works in. */
  workspace: string;
  checkouts: Checkouts;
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
  /** Forbidden in addition to the built-in list and `autonomy.forbidden_paths`. */
  alsoForbidden: string[];
  scratch: string[];
  library: string[];
  toolchains: ToolchainPaths;
};

const prefixRule = (prefix: string): string => `Bash(${prefix.includes('*') ? prefix.trim() : `${prefix.trim()} *`})`;

export function preparePolicy(inputs: PolicyInputs): Policy {
  const { config, home, workspace, fs } = inputs;
  const { autonomy } = config;
  const { sandbox } = config.security;
  const resolve = (name: string): string => locate(absolute(withHome(name, home), workspace), ROOT, fs).real;
  const listOf = (list: ListName, name: string, rules: string[]): RuleList =>
    compileList([{ name, root: workspace, deny: [], ask: [], allow: [], [list]: rules }], list, inputs);
  const compile = (list: ListName): RuleList => compileList(inputs.sources, list, inputs);
  const roots = [workspace, ...autonomy.allowed_roots, ...inputs.addedFolders];
  const { readable, credentials } = readablePaths(inputs, resolve);
  const forbidden = [
    ...SYSTEM_FOLDERS,
    ...CREDENTIALS,
    ...inputs.alsoForbidden,
    ...credentials,
    ...autonomy.forbidden_paths,
  ];
  const escapes = sandbox.escapes.filter(({ project }) => resolve(project) === inputs.project);
  const escapeRules = escapes.flatMap(({ prefix, checked }) => (checked ? [] : prefixRule(prefix)));
  const forbiddenRules = autonomy.forbidden_commands.map(prefixRule);
  return {
    home,
    workspace,
    checkouts: inputs.checkouts,
    roots: roots.map(resolve),
    temp: inputs.temp,
    autonomy,
    allowEscape: sandbox.allow_escape,
    zones: buildPathZones(
      { own: inputs.own, forbidden, workspace: roots, scratch: inputs.scratch, library: inputs.library, readable },
      inputs,
    ),
    toolCredentials: credentials.flatMap((name) => [withHome(name, home), resolve(name)]),
    rules: { deny: compile('deny'), ask: compile('ask'), allow: compile('allow') },
    forbiddenCommands: listOf('deny', 'autonomy.forbidden_commands', forbiddenRules).commands,
    excludedTools: listOf('deny', 'autonomy.non_cli_excluded_tools', autonomy.non_cli_excluded_tools),
    escapes: listOf('allow', 'security.sandbox.escapes', escapeRules),
    rememberedCommands: escapes.flatMap(({ prefix, checked }) => (checked ? prefix : [])),
    domains: sandbox.allowed_domains,
    unsandboxed: listOf('deny', 'sandbox.excludedCommands', inputs.unsandboxed.map(prefixRule)).commands,
    unreadableFile: inputs.unreadable,
  };
}

/** What the settings open for reading, and the logins in there, which stay closed unless a root names the very file. */
function readablePaths(inputs: PolicyInputs, resolve: (name: string) => string): ToolchainPaths {
  const { config, toolchains, home, workspace } = inputs;
  const { readable_roots, read_toolchains, forbidden_paths } = config.autonomy;
  if (!read_toolchains && readable_roots.length === 0) return { readable: [], credentials: [] };
  const bothEnds = (name: string): string[] => [absolute(withHome(name, home), workspace), resolve(name)];
  const isBelow = (folders: string[], name: string): boolean =>
    bothEnds(name).some((path) => folders.some((folder) => within(path, folder)));
  const roots = readable_roots.flatMap(bothEnds);
  const forbidden = forbidden_paths.flatMap(bothEnds);
  // The more specific entry wins, but a built-in one must not reopen a part of what the user has closed.
  const builtIn = read_toolchains ? toolchains.readable.filter((name) => !isBelow(forbidden, name)) : [];
  return {
    readable: [...readable_roots, ...builtIn],
    credentials: toolchains.credentials.filter(
      (name) => (read_toolchains || isBelow(roots, name)) && !roots.includes(resolve(name)),
    ),
  };
}
