import * as z from 'zod';
import type { Paths } from '../config/paths.ts';
import type { SandboxState } from '../contract/decision.ts';
import { ClaudePlaces } from './claude-settings.ts';
import { Confinement, confinementOf } from './confinement.ts';
import { PROGRAM_DIR, type Standing } from './policies.ts';
import { findRegistries } from './registries.ts';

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
  const { paths, standing, claude, sandbox } = plan;
  const confinement = confinementOf(standing, plan.startedAtDesk);
  const sandboxed = sandbox.state === 'on';
  const hosts = confinement.registries ? findRegistries(env, paths.home).hosts : [];
  return {
    settings: {
      permissions: {
        deny: [
          ...confinement.hiddenTools,
          ...confinement.denies,
          ...confinement.skipped.map((file) => `Read(/${file.replace(/[\\*?[\]]/g, '\\$&')})`),
        ],
      },
      disableSkillShellExecution: !confinement.skillShell,
      ...(sandboxed && {
        sandbox: {
          enabled: true,
          failIfUnavailable: true,
          autoAllowBashIfSandboxed: false,
          allowUnsandboxedCommands: confinement.escape,
          filesystem: {
            allowWrite: confinement.writable,
            denyWrite: [PROGRAM_DIR],
            denyRead: confinement.closed,
            allowRead: confinement.reopened,
          },
          network: { allowedDomains: [...confinement.domains, ...hosts], strictAllowlist: true },
        },
      }),
    },
    // Without this Claude Code offers neither tool, and a read-only turn could not search.
    args: ['--allowedTools=Grep,Glob'],
    env: {},
    sandbox,
    record: { claude, confinement, sandboxed },
  };
}
