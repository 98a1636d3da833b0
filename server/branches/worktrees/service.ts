import fs from 'node:fs';
import path from 'node:path';
import type { Rights } from '../../access/rights.ts';
import type { Changes } from '../../changes/changes.ts';
import { nulFields } from '../../changes/git.ts';
import { type Mirror, openMirror } from '../../changes/mirror.ts';
import { listNames } from '../../changes/names.ts';
import { findRepository } from '../../changes/repository.ts';
import { isWithin, realPath } from '../../config/paths.ts';
import type { Removal, WorktreeOffer } from '../../contract/branches.ts';
import { Refusal } from '../../contract/errors.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Audit } from '../../guards/audit/audit.ts';
import { WORKTREES } from '../../policy/checkouts.ts';
import { repositoryRoot } from '../../policy-files/disk.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { isWorktreeGone } from '../../sessions/checkouts.ts';
import { manageableSession } from '../../sessions/lifecycle/admission.ts';
import type { AddWorktree } from '../../sessions/lifecycle/starting.ts';
import type { Records, SessionRecord } from '../../sessions/records.ts';
import type { Timeline } from '../../sessions/timeline/timeline.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { mainCheckout } from '../../workspace/checkout.ts';
import type { Projects } from '../../workspace/projects.ts';
import { sessionFor } from '../access.ts';
import { needingSandbox } from '../git/filters.ts';
import { readInGitDir, realIndex } from '../git/git-folder.ts';
import { hookCommands, noSandbox } from '../git/programs.ts';
import { requireRepository, sandboxProblem, type Work } from '../work.ts';
import { listBases, planWorktree, registerWorktree } from './add.ts';
import { copyIncluded } from './include.ts';
import type { Preparation } from './prepare.ts';
import { describeRemoval, removeWorktree } from './remove.ts';
import type { SetupCommands } from './setup-commands.ts';

type WorktreesDeps = Pick<Infrastructure, 'paths'> & {
  rights: Rights;
  audit: Audit;
  sandbox: Pick<Sandbox, 'state' | 'forget'>;
  changes: Pick<Changes, 'withMirror' | 'forget'>;
  projects: Projects;
  records: Records;
  timeline: Timeline;
  work: Work;
  setup: SetupCommands;
  prepare: Preparation;
  endSession(actor: Actor, id: string): Promise<void>;
};

export type Worktrees = ReturnType<typeof createWorktrees>;

export function createWorktrees(deps: WorktreesDeps) {
  const { paths, rights, audit, sandbox, changes, projects, records, timeline, work, setup } = deps;
  const inProject = <Result>(project: string, step: (mirror: Mirror | null) => Promise<Result>): Promise<Result> =>
    changes.withMirror({ id: '', ...mainCheckout(project) }, step, 'adding');

  const add: AddWorktree = (project, { name, base, skipHooks }) =>
    inProject(project, async (found) => {
      const main = requireRepository(found);
      const planned = await planWorktree(main, name, base);
      const { top, branch, commit } = planned;
      await registerWorktree(main.repository, planned);
      const repository = await findRepository(top);
      if (repository?.root !== top) throw new Refusal('conflict', `git made no worktree at ${top}.`);
      const discard = (): Promise<void> => removeWorktree(repository, main.repository.root, { name: branch, commit });
      try {
        const mirror = await openMirror(path.join(main.dir, 'other'), repository, top, paths.home);
        await mirror.git(['read-tree', '--reset', '-u', commit], realIndex(repository));
        const checkout = path.resolve(top, main.tree.prefix);
        if (realPath(checkout) !== checkout || !fs.existsSync(checkout))
          throw new Refusal('conflict', `${planned.base} has no folder ${main.tree.prefix}. Choose another base.`);
        const links = await copyIncluded(main, top, paths.protectedDirs);
        const files = async (): Promise<string[]> =>
          nulFields(await mirror.git(['ls-files', '-z'], realIndex(repository)), 'latin1');
        const filtered = await needingSandbox(mirror, files);
        const needs = [
          setup.of(project) && "The project's set-up command",
          filtered.length > 0 && "The repository's filter",
          hookCommands(repository, paths.home, 'post-checkout').length > 0 && "The repository's post-checkout hook",
        ].find(Boolean);
        const problem = needs && !skipHooks && (await sandboxProblem(sandbox));
        if (problem) throw noSandbox(needs, problem);
        const prepare = (id: string): void => deps.prepare(id, { skipHooks, checkedOut: { commit, filtered, links } });
        return { checkout, base: planned.base, discard, prepare: needs || links.length > 0 ? prepare : undefined };
      } catch (error) {
        await discard();
        throw error;
      }
    });

  /** Only a worktree in Claude Code's own folder: any other is the user's. */
  function requireWorktree(session: SessionRecord): { main: string; top: string } {
    const { project, checkout } = session;
    if (isWorktreeGone(session)) throw new Refusal('conflict', 'Its worktree has already been removed.');
    const [main, top] = [repositoryRoot(project), repositoryRoot(checkout)];
    if (path.dirname(top) === path.join(main, WORKTREES)) return { main, top };
    throw new Refusal('conflict', `This session does not work in a worktree under ${WORKTREES}.`);
  }

  return {
    add,
    async offer(actor: Actor, folder: string): Promise<WorktreeOffer> {
      const project = projects.resolve(actor, folder);
      const top = repositoryRoot(project);
      const bases = await inProject(project, async (mirror) => (mirror ? listBases(mirror) : []));
      return {
        bases,
        isInUse: records.live().some(({ checkout }) => repositoryRoot(checkout) === top),
        setup: setup.of(project),
      };
    },
    /** The command runs unasked in other people's sessions, as an allow rule would have it. */
    setSetup(actor: Actor, folder: string, command: string): void {
      rights.require(actor, 'rules');
      const project = projects.resolve(actor, folder);
      rights.require(actor, 'rules', project);
      setup.set(project, command);
      audit.record({ actor, action: 'worktree.setup', detail: { project, command } });
    },
    runSetup(actor: Actor, id: string): void {
      const session = manageableSession(deps, actor, id);
      requireWorktree(session);
      if (!setup.of(session.project)) throw new Refusal('conflict', 'This project has no set-up command.');
      if (work.latest(id)?.state === 'running')
        throw new Refusal('conflict', 'Something is still running there. Wait for it, or stop it.');
      deps.prepare(id, {});
    },
    async removal(actor: Actor, id: string): Promise<Removal> {
      const session = sessionFor(deps, actor, id, 'view');
      const { main } = requireWorktree(session);
      return changes.withMirror(session, (mirror) =>
        describeRemoval(requireRepository(mirror), main, session, paths.home),
      );
    },
    /** `discard` is from `removal`, and says that the person has seen what would be lost. */
    async remove(actor: Actor, id: string, discard?: string): Promise<void> {
      const session = manageableSession(deps, actor, id);
      const { main, top } = requireWorktree(session);
      const other = records
        .live()
        .find((one) => one.id !== id && [one.checkout, one.launchedIn].some((at) => at && isWithin(at, top)));
      if (other) throw new Refusal('conflict', `${other.name} also works in that worktree. End it first.`);
      async function requireNoLoss(mirror: Mirror): Promise<Removal> {
        // Claude Code locks the worktrees that it enters.
        const lock = readInGitDir(mirror.repository, 'locked');
        if (lock && !/claude/i.test(String(lock)))
          throw new Refusal('conflict', 'This worktree is locked. Run `git worktree unlock` at the desk first.');
        const loss = await describeRemoval(mirror, main, session, paths.home);
        if (loss.discard === null || loss.discard === discard) return loss;
        const lost = [...loss.unmerged.map((commit) => `commit ${commit.id}`), ...loss.uncommitted, ...loss.ignored];
        throw new Refusal('conflict', `${listNames(lost)} would be lost, so nothing was removed. Look at it first.`);
      }
      await work.run(session, 'remove', false, async (job) => {
        await job.reopen(({ mirror }) => requireNoLoss(mirror));
        await deps.endSession(actor, id);
        await job.reopen(async ({ mirror }) => {
          // Claude may have written more before it ended.
          const { unmerged, uncommitted, branch: name } = await requireNoLoss(mirror);
          const { commit } = mirror.head;
          await removeWorktree(mirror.repository, main, name && commit ? { name, commit } : null);
          records.update(id, { worktreeState: 'removed' });
          const stacked = records.all().filter((one) => one.base === name && repositoryRoot(one.project) === main);
          for (const one of stacked) records.update(one.id, { base: session.base });
          audit.record({
            actor,
            action: 'worktree.removed',
            sessionId: id,
            detail: { top, commit, unmerged, uncommitted },
          });
          const gone = name ? `the worktree and its branch, which was at ${commit?.slice(0, 7)}` : 'the worktree';
          timeline.notice(id, 'info', `${actor.name} removed ${gone}.`);
        });
      });
      if (session.launchedIn) return;
      await Promise.all([changes.forget(id), sandbox.forget(session.checkout)]);
    },
  };
}
