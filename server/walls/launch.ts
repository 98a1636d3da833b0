import * as z from 'zod';
import type { Paths } from '../config/paths.ts';
import type { SandboxState } from '../contract/decision.ts';
import { ClaudePlaces, repositoryRoot } from './claude-settings.ts';
import { Confinement, confinementOf } from './confinement.ts';
import { PROGRAM_DIR, type Standing } from './policies.ts';
import { findRegistries } from './registries.ts';
import { gitFolders, hiddenFromGit } from './repository.ts';
import { sandboxFolder, writeShellSetUp } from './sandbox-shell.ts';
import { secretVariables } from './secrets.ts';

/** What a session was started with. */
export const Launched = z.object({
  claude: ClaudePlaces,
  confinement: Confinement,
  /** The sandbox is on and works. */
  sandboxed: z.boolean(),
});
export type Launched = z.infer<typeof Launched>;

export type Launch = {
  /** For the `--settings` file. */
  settings: Record<string, unknown>;
  /** Further flags for Claude Code. */
  args: string[];
  /** Variables to add to its environment. */
  env: Record<string, string>;
  sandbox: SandboxState;
  /** To be stored as JSON, and given back as the seat's `launched`. */
  record: Launched;
};

type Plan = { paths: Paths; standing: Standing; claude: ClaudePlaces; sandbox: SandboxState; startedAtDesk: boolean };

export async function planLaunch(plan: Plan, env: NodeJS.ProcessEnv): Promise<Launch> {
  const { standing, claude, sandbox } = plan;
  const confinement = confinementOf(standing, plan.startedAtDesk);
  const { hiddenTools, denies, skipped, skillShell } = confinement;
  const sandboxed = sandbox.state === 'on';
  const inside = sandboxed ? await sandboxFor(plan, confinement, env) : null;
  const unsearched = skipped.map((file) => `Read(/${file.replace(/[\\*?[\]]/g, '\\$&')})`);
  return {
    settings: {
      permissions: { deny: [...hiddenTools, ...denies, ...unsearched] },
      disableSkillShellExecution: !skillShell,
      ...(inside && { sandbox: inside.settings }),
    },
    // Without this Claude Code offers neither tool, and a read-only turn could not search.
    args: ['--allowedTools=Grep,Glob'],
    env: inside ? { CLAUDE_ENV_FILE: inside.setUp } : {},
    sandbox: {
      ...sandbox,
      warnings: [...sandbox.warnings, ...(sandboxed ? await hiddenFromGit(standing.policy, env) : [])],
    },
    record: { claude, confinement, sandboxed },
  };
}

async function sandboxFor(
  { paths, standing }: Plan,
  confinement: Confinement,
  env: NodeJS.ProcessEnv,
): Promise<{ settings: object; setUp: string }> {
  const { workspace } = standing.policy;
  const repository = repositoryRoot(workspace);
  const { registries, domains } = confinement;
  const hosts = [...new Set([...domains, ...(registries ? findRegistries(env, paths.home) : [])])];
  const folder = sandboxFolder(paths, workspace);
  const git = repository === workspace ? [] : await gitFolders(repository, env);
  const secrets = [env, ...standing.files.map(({ value }) => value?.env ?? {})].flatMap(secretVariables);
  const settings = {
    enabled: true,
    failIfUnavailable: true,
    autoAllowBashIfSandboxed: false,
    allowUnsandboxedCommands: confinement.escape,
    filesystem: {
      allowWrite: [...confinement.writable, ...git, `${folder}/cache`],
      denyWrite: [PROGRAM_DIR, ...git.slice(0, 1).flatMap((common) => [`${common}/hooks`, `${common}/config`])],
      denyRead: [...confinement.closed, ...confinement.nested],
      allowRead: [...confinement.reopened, ...confinement.exceptions, folder],
    },
    network: { allowedDomains: hosts, strictAllowlist: true },
    credentials: { envVars: [...new Set(secrets)].map((name) => ({ name, mode: 'deny' })) },
  };
  return { settings, setUp: writeShellSetUp({ paths, workspace, repository, hosts, registries, env }) };
}
