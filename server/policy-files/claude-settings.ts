import path from 'node:path';
import * as z from 'zod';
import { MANAGED_FOLDER } from '../claude/settings/layers.ts';
import type { ProjectCheckout } from '../workspace/checkout.ts';
import { disk, repositoryRoot } from './disk.ts';
import { createJsonReader, type JsonFile } from './json-files.ts';
import { inheritedFiles } from './worktrees.ts';

const rules = z.array(z.unknown()).default([]);
const texts = z.array(z.string()).default([]).catch([]);
const flag = z.boolean().default(false).catch(false);

/** Claude Code ignores a key in the wrong letter case, and with it rules that their author relies on. */
const caseChecked = (keys: string[]) =>
  z.unknown().superRefine((value, context) => {
    const wrong = Object.keys(value ?? {}).find((key) => !keys.includes(key) && keys.includes(key.toLowerCase()));
    if (wrong) context.addIssue({ code: 'custom', message: `"${wrong}" must be written "${wrong.toLowerCase()}"` });
  });

/** The parts of a Claude Code settings file that bear on the policy. */
export const ClaudeSettings = caseChecked(['permissions']).pipe(
  z.object({
    permissions: caseChecked(['deny', 'ask', 'allow'])
      .pipe(z.object({ deny: rules, ask: rules, allow: rules, additionalDirectories: texts }))
      .prefault({}),
    allowManagedPermissionRulesOnly: flag,
    env: z.record(z.string(), z.unknown()).catch({}),
    sandbox: z
      .object({
        excludedCommands: texts,
        enableWeakerNestedSandbox: flag,
        filesystem: z.object({ allowWrite: texts, denyWrite: texts, allowRead: texts }).optional(),
        network: z.object({ allowAllUnixSockets: flag, allowUnixSockets: texts, allowedDomains: texts }).optional(),
      })
      .optional()
      .catch(undefined),
  }),
);
export type ClaudeSettings = z.infer<typeof ClaudeSettings>;

const Trust = z.object({
  projects: z.record(z.string(), z.object({ hasTrustDialogAccepted: flag }).optional().catch(undefined)).default({}),
});

export type SettingsFile = JsonFile<ClaudeSettings> & {
  scope: 'managed' | 'local' | 'project' | 'inherited' | 'user';
  /** Where a rule's path with one leading slash starts. */
  root: string;
  /** Why its allow rules and added folders do not count, or null. */
  muted: string | null;
};

/** Where one session's Claude Code keeps its own files. */
export const ClaudePaths = z.object({ folder: z.string(), state: z.string(), temp: z.string() });
export type ClaudePaths = z.infer<typeof ClaudePaths>;

export function claudePathsOf(env: NodeJS.ProcessEnv, home: string): ClaudePaths {
  return {
    folder: env.CLAUDE_CONFIG_DIR || path.join(home, '.claude'),
    state: path.join(env.CLAUDE_CONFIG_DIR || home, '.claude.json'),
    temp: path.join(env.CLAUDE_CODE_TMPDIR || '/tmp', `claude-${process.getuid?.()}`),
  };
}

export const projectFile = (project: string): string => path.join(project, '.claude/settings.json');
export const localFile = (project: string): string => path.join(project, '.claude/settings.local.json');

export type SettingsReader = (where: ProjectCheckout, claude: ClaudePaths) => SettingsFile[];

/** Reads every settings file that applies in a project, as it is at this moment. Their paths start at the checkout. */
export function createSettingsReader(managedFolder = MANAGED_FOLDER): SettingsReader {
  const read = createJsonReader(ClaudeSettings);
  const readTrust = createJsonReader(Trust);
  return ({ project, checkout }, claude) => {
    const dropIns = disk.list(`${managedFolder}/managed-settings.d`).filter((name) => /^[^.].*\.json$/.test(name));
    const managed = ['managed-settings.json', ...dropIns.sort().map((name) => `managed-settings.d/${name}`)].map(
      (name): SettingsFile => ({ ...read(`${managedFolder}/${name}`), scope: 'managed', root: checkout, muted: null }),
    );
    const onlyManaged = managed.some(({ value }) => value?.allowManagedPermissionRulesOnly);
    const muted = onlyManaged ? 'managed settings allow only their own rules' : null;
    const projects = readTrust(claude.state).value?.projects ?? {};
    const isTrusted = (folder: string): boolean => projects[folder]?.hasTrustDialogAccepted ?? false;
    const trusted = isTrusted(project) || isTrusted(repositoryRoot(project));
    return [
      ...managed,
      { ...read(localFile(project)), scope: 'local', root: checkout, muted },
      {
        ...read(projectFile(project)),
        scope: 'project',
        root: checkout,
        muted: muted ?? (trusted ? null : 'the folder is not trusted yet'),
      },
      // Claude Code reads these in a worktree, where the branch may have changed them.
      ...(checkout === project ? [] : [localFile(checkout), projectFile(checkout)]).map(
        (file): SettingsFile => ({ ...read(file), scope: 'project', root: checkout, muted: "it is a worktree's copy" }),
      ),
      ...inheritedFiles(project).map(
        (file): SettingsFile => ({
          ...read(file),
          scope: 'inherited',
          root: checkout,
          muted: "it is another folder's file",
        }),
      ),
      { ...read(path.join(claude.folder, 'settings.json')), scope: 'user', root: claude.folder, muted },
    ];
  };
}
