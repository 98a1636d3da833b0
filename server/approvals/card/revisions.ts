import { isDeepStrictEqual } from 'node:util';
import { stampOf } from '../../config/file-stamp.ts';
import type { Approval } from '../../contract/approvals.ts';
import { Refusal } from '../../contract/errors.ts';
import { isRestored } from '../../contract/revisions.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Bus } from '../../store/bus.ts';
import type { Requests } from '../requests.ts';
import type { Request } from '../store.ts';
import type { DescribeCall } from './subject.ts';

/** Keeps the card of an edit or a plan true to the disk. Each change to what it would do is a new revision. */
export type Revisions = {
  /** Reads the disk, and returns the request as it is now. An allow that is still on its way does not outlast a change. */
  refresh(request: Request): Request;
  /** As `refresh`, at little cost while the file stays as it is. */
  poll(request: Request): void;
  /** The actor has fetched this card. */
  noteShown(actor: Actor, approval: Approval): void;
  /** Refuses unless the card is still at the revision given or, with none, at the one that the actor last fetched. */
  requireCurrent(actor: Actor, request: Request, revision: number | undefined): void;
};

type RevisionsDeps = { bus: Bus; requests: Requests; describeCall: DescribeCall };

/** What is known of an open card. A new daemon knows nothing, so it reads the disk and takes nothing as fetched. */
type Watch = { file?: string; stamp?: string; quietUntil: number; shown: Map<string, number> };

/** Each revision is a message in the chat, so a file that keeps changing is followed ever more slowly. */
const quietMs = (revision: number): number => Math.min(2 ** (revision - 1), 300) * 1000;
const readerOf = ({ id, via }: Actor): string => `${id} ${via}`;
const followsDisk = ({ subject, outcome }: Approval): boolean =>
  !outcome && (subject.kind === 'edit' || subject.kind === 'plan');

export function createRevisions({ bus, requests, describeCall }: RevisionsDeps): Revisions {
  const watches = new Map<string, Watch>();
  bus.subscribe((event) => event.type === 'approval_closed' && watches.delete(event.approval.id));

  function watchOf({ id }: Approval): Watch {
    const watch = watches.get(id) ?? { quietUntil: 0, shown: new Map() };
    watches.set(id, watch);
    return watch;
  }

  function refresh(request: Request): Request {
    const { approval } = request;
    const call = requests.pendingCalls.get(approval.id);
    if (!call || !followsDisk(approval)) return request;
    const watch = watchOf(approval);
    const stamp = watch.file && stampOf(watch.file);
    const { subject, file, digest } = describeCall(call);
    Object.assign(watch, { file, stamp });
    // A request from an earlier version of aipager has no digest.
    const isSame = request.digest
      ? digest === request.digest
      : isDeepStrictEqual(JSON.parse(JSON.stringify(subject)), approval.subject);
    if (isSame) return request;
    const revision = approval.revision + 1;
    watch.quietUntil = Date.now() + quietMs(revision);
    return requests.announce({ ...request, digest, pendingAnswer: null, approval: { ...approval, subject, revision } });
  }

  return {
    refresh,
    poll(request) {
      if (!followsDisk(request.approval)) return;
      const { file, stamp, quietUntil } = watchOf(request.approval);
      if (Date.now() >= quietUntil && (!file || stampOf(file) !== stamp)) refresh(request);
    },
    noteShown(actor, approval) {
      if (followsDisk(approval)) watchOf(approval).shown.set(readerOf(actor), approval.revision);
    },
    requireCurrent(actor, request, revision) {
      const { approval } = refresh(request);
      if (!followsDisk(approval)) return;
      if ((revision ?? watchOf(approval).shown.get(readerOf(actor)) ?? 0) === approval.revision) return;
      const what = approval.subject.kind === 'plan' ? 'plan' : 'file';
      const why = isRestored(approval)
        ? `This was asked again after a restore, and the ${what} may have changed`
        : `The ${what} has changed since you saw this request`;
      throw new Refusal('outdated', `${why}, so nothing was allowed. Look at it again.`);
    },
  };
}
