import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Handler } from '../claude/events.ts';
import { enteredFolder, subagentWorktreeName, worktreeToEnter } from '../claude/tools.ts';
import { expandHome, realPath } from '../config/paths.ts';
import type { ToolCall } from '../contract/decision.ts';
import { changesWorktree } from '../policy/action.ts';
import { WORKTREES } from '../policy/checkouts.ts';
import { repositoryRoot } from '../policy-files/disk.ts';
import { gitLayout } from '../sandbox/git/folders.ts';
import { launchCheckout, type ProjectCheckout } from '../workspace/checkout.ts';
import { hideWorktrees } from '../workspace/ignore-block.ts';
import type { Records, SessionRecord } from './records.ts';
import type { Timeline } from './timeline/timeline.ts';
import type { Snapshots } from './turns/snapshots.ts';

/** Has a session follow Claude into a worktree of its repository, and out again. A `cd` moves nothing. */
export type CheckoutTracker = {
  follow: Handler<'tool.finished'>;
  /** A subagent that is given a worktree may write there, and so may the session that merges its work. */
  noteSubagent: Handler<'tool.requested'>;
};

type CheckoutTrackerDeps = { records: Records; timeline: Timeline; snapshots: Pick<Snapshots, 'moved'> };

/** Where a session works when Claude is in `folder`: the project's place in that worktree. Null if it is none of the repository's. */
export function checkoutAt(
  record: SessionRecord,
  folder: string,
): Pick<ProjectCheckout, 'checkout' | 'launchedIn'> | null {
  const launchedIn = launchCheckout(record);
  const [own, entered] = [gitLayout(launchedIn), gitLayout(realPath(folder))];
  if (!own || entered?.common !== own.common) return null;
  if (entered.top === own.top) return { checkout: launchedIn, launchedIn: undefined };
  const place = path.join(entered.top, path.relative(own.top, launchedIn));
  return { checkout: realPath(place) === place && fs.existsSync(place) ? place : entered.top, launchedIn };
}

/** Without its `.git`, git in that folder would act on the checkout around it. */
export function isWorktreeGone({ project, checkout, worktreeState }: SessionRecord): boolean {
  const [, above, name] = checkout === project ? [] : (/^(.*\/\.claude\/worktrees)\/([^/]+)/.exec(checkout) ?? []);
  return worktreeState === 'removed' || (name !== undefined && !fs.existsSync(`${above}/${name}/.git`));
}

/** Why a call cannot be made where the session is, or would lead it where it cannot go. */
export function checkoutProblem(
  records: Records,
  id: string,
  call: ToolCall & { cwd: string },
): { reason: string; remedy: string } | undefined {
  if (isWorktreeGone(records.get(id)) && !changesWorktree(call))
    return { reason: "This session's worktree has been removed.", remedy: 'Stop here. The work needs a new session.' };
  const occupant = occupantOf(records, id, call);
  return (
    occupant && {
      reason: `The session ${occupant.name} works in that checkout.`,
      remedy: 'Use a worktree of another name.',
    }
  );
}

/** The other live session into whose checkout a call would move this one. */
function occupantOf(records: Records, id: string, call: ToolCall & { cwd: string }): SessionRecord | undefined {
  const { path: given, name } = worktreeToEnter(call) ?? {};
  if (!given && !name) return undefined;
  const main = repositoryRoot(records.get(id).project);
  const top = realPath(
    given ? path.resolve(call.cwd, expandHome(given, os.homedir())) : path.join(main, WORKTREES, name ?? ''),
  );
  const isThere = (other: SessionRecord): boolean =>
    [other.checkout, launchCheckout(other)].some((at) => repositoryRoot(at) === top);
  return records.live().find((other) => other.id !== id && isThere(other));
}

export function createCheckoutTracker({ records, timeline, snapshots }: CheckoutTrackerDeps): CheckoutTracker {
  return {
    follow(id, { agentId, call, outcome, result }) {
      const folder = outcome === 'done' && !agentId && enteredFolder(call.tool, result);
      const before = records.get(id);
      const place = folder && checkoutAt(before, folder);
      if (!place || place.checkout === before.checkout) return;
      // Claude's new branch is to be merged where it came from, or where that one was to be.
      const base = before.base ?? before.changes.branch ?? undefined;
      const bases = { ...before.bases, [before.checkout]: before.base ?? null };
      const isKnown = Object.hasOwn(bases, place.checkout);
      records.update(id, {
        ...place,
        bases,
        base: isKnown ? (bases[place.checkout] ?? undefined) : base,
        pullRequest: undefined,
      });
      const layout = gitLayout(place.checkout);
      if (layout) hideWorktrees(layout.common);
      timeline.notice(
        id,
        'info',
        place.launchedIn
          ? `The session follows Claude into ${place.checkout}.`
          : `The session is back in ${place.checkout}.`,
      );
      snapshots.moved(before);
    },
    noteSubagent(id, { agentId }) {
      const { project, subagentWorktrees = [] } = records.get(id);
      const top = agentId && path.join(repositoryRoot(project), WORKTREES, subagentWorktreeName(agentId));
      if (!top || subagentWorktrees.includes(top) || !fs.existsSync(top)) return;
      records.update(id, { subagentWorktrees: [...subagentWorktrees.filter((other) => fs.existsSync(other)), top] });
    },
  };
}
