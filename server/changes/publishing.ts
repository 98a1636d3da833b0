import type { Branch, CommitRequest, PushRequest } from '../contract/changes.ts';
import { Refusal } from '../contract/errors.ts';
import type { Actor } from '../contract/rights.ts';
import { commitFiles } from './commit.ts';
import type { Mirror } from './mirror.ts';
import type { Parts } from './parts.ts';
import { describeBranch, pushBranch } from './push.ts';
import { headOf } from './repository.ts';
import type { Place } from './tracker.ts';

/** Commit and push are the person's own acts: the rules for Claude's calls do not apply to them. */
export type Publishing = {
  /** Null outside a repository. */
  branch(actor: Actor, place: Place): Promise<Branch | null>;
  commit(actor: Actor, place: Place, request: CommitRequest): Promise<Branch>;
  push(actor: Actor, place: Place, request: PushRequest): Promise<Branch>;
};

export function createPublishing({ rights, guards, bus, paths, tracker }: Parts): Publishing {
  function act(actor: Actor, place: Place, work: (mirror: Mirror) => Promise<void>): Promise<Branch> {
    rights.require(actor, 'commit', place.cwd);
    return tracker.withMirror(place, async (mirror) => {
      if (!mirror) throw new Refusal('conflict', 'This folder is not in a git repository. Run `git init` in it first.');
      await work(mirror);
      bus.publish({ type: 'changed', topic: 'changes', sessionId: place.id });
      return describeBranch({ ...mirror, head: await headOf(mirror.repository) });
    });
  }

  return {
    async branch(actor, place) {
      rights.require(actor, 'view', place.cwd);
      return tracker.withMirror(place, async (mirror) => mirror && describeBranch(mirror));
    },
    commit: async (actor, place, request) =>
      act(actor, place, async (mirror) => {
        const detail = { commit: await commitFiles(mirror, request), files: request.files.length };
        guards.audit.record({ actor, action: 'changes.commit', sessionId: place.id, detail });
      }),
    push: async (actor, place, request) =>
      act(actor, place, async (mirror) => {
        await pushBranch(mirror, request, paths.home);
        guards.audit.record({ actor, action: 'changes.push', sessionId: place.id, detail: request });
      }),
  };
}
