import type { Rights } from '../access/rights.ts';
import { realPath } from '../config/paths.ts';
import type { Decision, SandboxState, ToolCall } from '../contract/decision.ts';
import { Refusal } from '../contract/errors.ts';
import type { Level, Person, Role } from '../contract/rights.ts';
import { actionOf, summaryOf } from '../policy/action.ts';
import { areaOf, isClosed } from '../policy/bounds.ts';
import type { Context } from '../policy/context.ts';
import { decide, undecided } from '../policy/decide.ts';
import { gatherFacts } from '../policy/facts.ts';
import { locate, ROOT, within } from '../policy/paths.ts';
import { objectionTo, proposeRules } from '../policy/propose.ts';
import { compileList } from '../policy/rules/compile.ts';
import { findRestriction, matchTouch } from '../policy/rules/restrict.ts';
import type { Base } from '../store/base.ts';
import { claudePlaces, localFile } from './claude-settings.ts';
import { compare, confinementOf } from './confinement.ts';
import { disk } from './disk.ts';
import { type Launch, Launched, planLaunch } from './launch.ts';
import { createPolicies, type Standing } from './policies.ts';
import { probeSandbox } from './probe.ts';
import { editRuleFile, withRules } from './rule-files.ts';

export type { Launch };

/** A session as the walls see it. */
export type Seat = {
  id: string;
  /** The real path of the folder that it started in. */
  workspace: string;
  level: Level;
  autoAllow: boolean;
  /** Its own rules, from Always. */
  allow: string[];
  startedAtDesk: boolean;
  /** The `record` of its launch. */
  launched: unknown;
};

export type Situation = {
  seat: Seat;
  /** Where its shell is now. */
  cwd: string;
  role: Role;
  typedAtDesk: boolean;
  estop: boolean;
  /** The hook's `permission_mode` is `plan`, so even a read-only turn may write its plan. */
  planning?: boolean;
};

/** The policy, joined to this machine: its files as they are at each moment, and its sandbox. */
export type Walls = {
  /** Never throws: what cannot be judged is denied. */
  judge(call: ToolCall, situation: Situation): Decision;
  /** Refuses when the sandbox is required and does not work. */
  launch(seat: Omit<Seat, 'launched'>, env: NodeJS.ProcessEnv): Promise<Launch>;
  /** Why the session needs a restart to follow the settings, or null. */
  stale(seat: Seat): string | null;
  /** Whether a session that started now would be sandboxed. */
  sandbox(): Promise<SandboxState>;
  /** The narrowest rules that would allow the call; none if no rule can. */
  propose(call: ToolCall, seat: Seat, cwd: string): string[];
  /** Refuses rules that are malformed, or too wide for one tap. */
  checkAlways(rules: string[]): void;
  /** Adds allow rules to the project's local settings. Needs the `rules` right. */
  addProjectRules(actor: Person, workspace: string, rules: string[]): void;
  /** Whether a rule, read as a deny rule, covers the call. */
  matches(rule: string, call: ToolCall, seat: Seat, cwd: string): boolean;
  actionOf: typeof actionOf;
  summaryOf: typeof summaryOf;
  /** Whether a Read deny or a forbidden path covers a file, which is given by its full path. */
  hidesContent(workspace: string, file: string): boolean;
  /** Home, a folder above it, or one under a forbidden path: only an owner may start there. */
  isGuardedWorkspace(folder: string): boolean;
  /** The hosts that the sandbox kept a command from reaching, from the command's output. */
  blockedHosts(output: string): string[];
  /** Settings files of these workspaces that cannot be read, a sentence each. */
  problems(workspaces: string[]): string[];
};

export function createWalls(core: Pick<Base, 'paths' | 'settings' | 'bus'> & { rights: Rights }): Walls {
  const { paths, settings, bus, rights } = core;
  const policies = createPolicies(paths, settings);
  const claude = claudePlaces(process.env, paths.home);

  function standingOf(seat: Seat, role?: Role): Standing & { launched?: Launched } {
    const launched = Launched.safeParse(seat.launched).data;
    return { ...policies({ ...seat, claude: launched?.claude ?? claude, role }), launched };
  }

  function surroundings(
    seat: Seat,
    cwd: string,
    role?: Role,
  ): Pick<Context, 'policy' | 'fs' | 'cwd' | 'sandbox' | 'skipped'> {
    const { launched, ...standing } = standingOf(seat, role);
    const tightened =
      launched && compare(launched.confinement, confinementOf(standing, seat.startedAtDesk)) === 'tightened';
    const sandbox = !launched?.sandboxed ? 'off' : tightened ? 'stale' : 'on';
    return {
      policy: standing.policy,
      fs: disk,
      cwd: locate(cwd, ROOT, disk),
      sandbox,
      skipped: launched?.skipped ?? [],
    };
  }

  async function sandbox(env = process.env): Promise<SandboxState> {
    if (settings.get().security.sandbox.mode === 'off')
      return { state: 'off', detail: 'security.sandbox.mode is off.', warnings: [] };
    const detail = await probeSandbox(env);
    return detail ? { state: 'unavailable', detail, warnings: [] } : { state: 'on', warnings: [] };
  }

  function checkAlways(rules: string[]): void {
    const objection = rules.map(objectionTo).find(Boolean);
    if (objection) throw new Refusal('bad_input', objection);
  }

  return {
    judge(call, { seat, cwd, role, typedAtDesk, estop, planning = false }) {
      try {
        const { level, autoAllow } = seat;
        return decide(call, { ...surroundings(seat, cwd, role), level, autoAllow, role, typedAtDesk, estop, planning });
      } catch (error) {
        return undecided(error);
      }
    },
    async launch(seat, env) {
      const state = await sandbox(env);
      if (state.state !== 'on' && settings.get().security.sandbox.mode === 'required') {
        throw new Refusal('unavailable', `The sandbox is required and does not work: ${state.detail}`);
      }
      const claude = claudePlaces(env, paths.home);
      const standing = policies({ ...seat, claude });
      return planLaunch({ paths, standing, claude, sandbox: state, startedAtDesk: seat.startedAtDesk }, env);
    },
    stale(seat) {
      const { launched, ...standing } = standingOf(seat);
      const same = launched && compare(launched.confinement, confinementOf(standing, seat.startedAtDesk)) === 'same';
      return same ? null : 'The sandbox settings or hidden tools changed since this session started.';
    },
    sandbox: () => sandbox(),
    propose(call, seat, cwd) {
      const around = surroundings(seat, cwd);
      return proposeRules(gatherFacts(call, around), around.policy);
    },
    checkAlways,
    addProjectRules(actor, workspace, rules) {
      rights.require(actor, 'rules', workspace);
      checkAlways(rules);
      editRuleFile(localFile(workspace), ({ allow }) => ({ allow: withRules(allow, rules) }));
      bus.publish({ type: 'changed', topic: 'policy' });
    },
    matches(rule, call, seat, cwd) {
      const around = surroundings(seat, cwd);
      const source = { name: '', root: seat.workspace, deny: [rule], ask: [], allow: [] };
      const list = compileList([source], 'deny', { ...around.policy, fs: disk });
      return findRestriction(list, 'deny', gatherFacts(call, around)) !== null;
    },
    actionOf,
    summaryOf,
    hidesContent(workspace, file) {
      const { rules, bounds } = policies({ workspace, claude }).policy;
      const place = locate(file, ROOT, disk);
      return isClosed(areaOf(place, false, bounds)) || matchTouch(rules.deny.read, place) !== null;
    },
    isGuardedWorkspace(folder) {
      const real = realPath(folder);
      const { bounds } = policies({ workspace: '/', claude }).policy;
      return (
        within(realPath(paths.home), real) || bounds.areas.some((area) => isClosed(area) && within(real, area.path))
      );
    },
    blockedHosts(output) {
      const report = /<sandbox_violations>([\s\S]*?)<\/sandbox_violations>/.exec(output)?.[1] ?? '';
      return [...new Set([...report.matchAll(/network-outbound ([\w.-]+)/g)].map(([, host = '']) => host))];
    },
    problems: (workspaces) => [
      ...new Set(
        workspaces
          .flatMap((workspace) => policies({ workspace, claude }).files)
          .flatMap(({ file, problem }) => (problem ? [`${file} cannot be read: ${problem}.`] : [])),
      ),
    ],
  };
}
