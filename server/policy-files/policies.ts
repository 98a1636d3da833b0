import path from 'node:path';
import { PACKAGE_DIR, type Paths, sandboxFolder } from '../config/paths.ts';
import type { Config } from '../config/schema.ts';
import type { Settings } from '../config/settings.ts';
import type { Grant } from '../contract/grants.ts';
import type { Level, Role } from '../contract/rights.ts';
import type { Policy } from '../policy/context.ts';
import { absolute, withHome } from '../policy/paths.ts';
import type { RuleSource } from '../policy/rules/syntax.ts';
import { toolchainPaths } from '../policy/toolchain-paths.ts';
import { launchCheckout, mainCheckout, type ProjectCheckout } from '../workspace/checkout.ts';
import { type ClaudePaths, claudePathsOf, createSettingsReader, type SettingsFile } from './claude-settings.ts';
import { recordingDisk, repositoryRoot } from './disk.ts';
import { inListedCheckouts, linkedCredentials } from './forbidden-copies.ts';
import { type GrantsInForce, prepareWithGrants } from './grants.ts';
import { inMainCheckout, listCheckouts } from './worktrees.ts';

/** A session as the policy sees it. */
export type SessionPolicyContext = ProjectCheckout & {
  id: string;
  level: Level;
  autoAllow: boolean;
  /** Its own rules, from Always. */
  allow: string[];
  grants?: Grant[];
  subagentWorktrees?: string[];
  startedAtDesk: boolean;
  /** What the sandbox recorded at its launch. */
  launchRecord: unknown;
};

/** Whose policy is wanted. Without an id it is that of a session which would start there. */
type PolicySubject = ProjectCheckout & {
  claude?: ClaudePaths;
  id?: string;
  allow?: string[];
  grants?: Grant[];
  subagentWorktrees?: string[];
  role?: Role;
};

/** A policy, with what it was made from. */
export type ResolvedPolicy = {
  policy: Policy;
  config: Config;
  configFile: string;
  files: SettingsFile[];
  sources: RuleSource[];
  granted: GrantsInForce;
};

/** Gives the policy as the files stand at this moment, and prepares it again only when one of them changed. */
export type Policies = {
  resolve(subject: PolicySubject): ResolvedPolicy;
  /** For null: what holds in every project. */
  ofProject(project: string | null): ResolvedPolicy;
};

type PoliciesDeps = { paths: Paths; settings: Pick<Settings, 'get'> };

/** The built programs, which gate every session. */
export const PROGRAM_DIR = path.join(PACKAGE_DIR, 'dist');
const KEPT = 256;
/** A project that no file can be in. */
const NOWHERE = '/dev/null/workspace';

/** Claude Code's name for a project's folder under `projects`. */
const slug = (folder: string): string => folder.replace(/[^a-zA-Z0-9]/g, '-');

export function createPolicies({ paths, settings }: PoliciesDeps, env = process.env, managedFolder?: string): Policies {
  const readFiles = createSettingsReader(managedFolder);
  const ownClaude = claudePathsOf(env, paths.home);
  const toolchains = toolchainPaths(env, paths.home);
  const kept = new Map<string, { resolved: ResolvedPolicy; inputs: unknown[]; hasChanged(): boolean }>();

  function resolve(subject: PolicySubject): ResolvedPolicy {
    const { project, checkout, claude = ownClaude, id, allow, grants = [], subagentWorktrees = [], role } = subject;
    const launchedIn = launchCheckout(subject);
    const config = settings.get();
    const files = readFiles(subject, claude);
    const folders = [project, checkout, launchedIn, subagentWorktrees];
    const key = JSON.stringify([...folders, claude, id, allow, grants, role?.name, role?.deny, role?.ask]);
    const inputs = [config, files.length, ...files.flatMap(({ value, muted }) => [value, muted])];
    const before = kept.get(key);
    if (before?.inputs.every((input, at) => input === inputs[at]) && !before.hasChanged()) {
      return { ...before.resolved, files };
    }
    const fs = recordingDisk();
    const sources = sourcesOf(subject, config, files, paths.configFile);
    const inForce = files.filter(({ muted }) => !muted);
    const [main, own] = [repositoryRoot(project), repositoryRoot(checkout)];
    const origin = inMainCheckout(main);
    const checkouts = { main, own, ofSubagents: subagentWorktrees, listed: listCheckouts(origin, origin, fs) };
    const copies = config.autonomy.forbidden_paths.flatMap((name) =>
      inListedCheckouts(absolute(withHome(name, paths.home), checkout), origin, fs),
    );
    const recordsOf = (folder: string): string => `${claude.folder}/projects/${slug(folder)}`;
    // Someone who keeps config.yaml with their dotfiles has its content outside aipager's folders.
    const linkedFiles = [paths.configFile, paths.tokenFile].filter((file) => fs.entry(file) instanceof Object);
    const { policy, granted } = prepareWithGrants(grants, {
      config,
      home: paths.home,
      project,
      workspace: checkout,
      checkouts,
      temp: claude.temp,
      fs,
      caseless: process.platform === 'darwin',
      sources,
      addedFolders: inForce.flatMap(({ value }) => value?.permissions.additionalDirectories ?? []),
      unsandboxed: files.flatMap(({ value }) => value?.sandbox?.excludedCommands ?? []),
      unreadable: files.find(({ value }) => value === null)?.file ?? null,
      own: [...paths.protectedDirs, ...linkedFiles, path.dirname(paths.attachmentsDir), PROGRAM_DIR],
      alsoForbidden: [`${claude.folder}/.credentials.json`, ...linkedCredentials(paths.home, fs), ...copies],
      scratch: [
        claude.temp,
        `${sandboxFolder(paths, launchedIn)}/cache`,
        `${claude.folder}/plans`,
        ...[checkout, checkouts.main].map((folder) => `${recordsOf(folder)}/memory`),
      ],
      library: [
        ...['skills', 'plugins', 'commands', 'agents'].map((name) => `${claude.folder}/${name}`),
        ...[checkout, launchedIn].map(recordsOf),
        ...(id ? [path.join(paths.attachmentsDir, id)] : []),
      ],
      toolchains: {
        ...toolchains,
        readable: [...toolchains.readable, `${claude.folder}/CLAUDE.md`, `${claude.folder}/rules`],
      },
    });
    const resolved = { policy, config, configFile: paths.configFile, files, sources, granted };
    if (kept.size >= KEPT) kept.clear();
    kept.set(key, { resolved, inputs, hasChanged: fs.hasChanged });
    return resolved;
  }

  return { resolve, ofProject: (project) => resolve(mainCheckout(project ?? NOWHERE)) };
}

function sourcesOf(subject: PolicySubject, config: Config, files: SettingsFile[], configFile: string): RuleSource[] {
  const { checkout: root, allow = [], role } = subject;
  const onlyManaged = files.some(({ scope, muted }) => scope === 'user' && muted);
  return [
    ...files.map(({ file, root, value, muted }) => ({
      name: file,
      root,
      deny: value?.permissions.deny ?? [],
      ask: value?.permissions.ask ?? [],
      allow: muted ? [] : (value?.permissions.allow ?? []),
    })),
    { name: configFile, root, ...config.permissions, ...(onlyManaged && { allow: [] }) },
    { name: `the ${role?.name} role`, root, deny: role?.deny ?? [], ask: role?.ask ?? [], allow: [] },
    { name: 'this session', root, deny: [], ask: [], allow: onlyManaged ? [] : allow },
  ];
}
