import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { realPath } from '../config/paths.ts';
import type { ToolCall } from '../contract/decision.ts';
import type { FileDiff } from '../contract/diff.ts';
import type { Redactor } from '../guards/redactor.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { type ProjectCheckout, withCheckout } from '../workspace/checkout.ts';
import { findRepository, headOf } from './repository.ts';
import { createRevertLog } from './revert/log.ts';
import { createRevertService, type RevertDeps, type RevertService } from './revert/service.ts';
import { type EditEffect, editEffect, previewEdit } from './review/edit-preview.ts';
import { createReviewService, type ReviewService } from './review/service.ts';
import { createAttribution } from './snapshots/attribution.ts';
import { createCompaction } from './snapshots/compaction.ts';
import { compare } from './snapshots/compare.ts';
import { createEdits } from './snapshots/edits.ts';
import { createLedger } from './snapshots/ledger.ts';
import { createStoreQueues } from './snapshots/queues.ts';
import { createTracker, type TrackedSession, type Tracker } from './snapshots/tracker.ts';
import { createWritingTimes, type WritingTimes } from './snapshots/writing-times.ts';

export type Summary = {
  added: number;
  removed: number;
  branch: string | null;
  /** The top of the repository, or the session's own folder where there is none. */
  checkout: string;
};

/** Follows a session's turns. These never reject: a session must run even where its changes cannot be tracked. */
type TurnTracking = {
  /** Takes the first snapshot. Calling it again changes nothing. */
  begin(session: TrackedSession): Promise<void>;
  /** Await it before the turn's first tool call runs. `prompt` names the turn. */
  turnStarted(session: TrackedSession, turnId: string, prompt?: string): Promise<void>;
  /** `isLate`: it ended some unknown time ago. */
  turnEnded(session: TrackedSession, turnId: string, isLate?: boolean): Promise<void>;
  /** Ends the running turn in one checkout, and has it go on in another. */
  turnMoved(from: TrackedSession, to: TrackedSession): Promise<void>;
  /** A call was let go on while the turn's first snapshot was still being taken. */
  noteEarlyCall(session: TrackedSession): Promise<void>;
  /** Takes a snapshot in the middle of a turn, which keeps the changes before it apart from those after. */
  checkpoint(session: TrackedSession): Promise<void>;
  writing: WritingTimes;
  /** Lines added and removed since the session began. */
  summary(session: TrackedSession): Promise<Summary>;
  /** Deletes what any snapshot holds of a path that is forbidden now. */
  clearForbidden(): Promise<void>;
  /** Deletes the session's snapshots. */
  forget(sessionId: string): Promise<void>;
  /** Deletes those of all other sessions, and whatever else an earlier daemon was about to drop. */
  forgetAllBut(isKept: (sessionId: string) => boolean): Promise<void>;
  stop(): void;
};

export type Changes = TurnTracking &
  ReviewService &
  RevertService & {
    withMirror: Tracker['withMirror'];
    /** The checkout's files that are not ignored, those of submodules included. Some may have been deleted. */
    listFiles(session: TrackedSession): Promise<string[]>;
    /** Those of them that hold this text. */
    filesWith(session: TrackedSession, text: string): Promise<string[]>;
    /** For work in which aipager writes a session's files, so that no revert takes that for Claude's. */
    unattributed<Result>(session: TrackedSession, work: () => Promise<Result>): Promise<Result>;
    /** What an Edit or Write would do to the file on disk, bounded and redacted; null for any other call. */
    previewEdit(call: ToolCall, where: ProjectCheckout): FileDiff | null;
    editEffect(call: ToolCall, where: ProjectCheckout): EditEffect | null;
  };

export type ChangesDeps = Pick<Infrastructure, 'paths' | 'db' | 'bus' | 'log'> &
  Pick<RevertDeps, 'rights' | 'pathChecks' | 'audit'> & { redactor: Redactor };

type TurnBoundary = { isLate: boolean; next?: { id: string; title: string } };

const TITLE_CHARS = 80;
const noWork = async (): Promise<void> => {};

export function createChanges({ paths, db, bus, log, rights, pathChecks, audit, redactor }: ChangesDeps): Changes {
  const ledger = createLedger(db);
  const edits = createEdits(db);
  const reverts = createRevertLog(db);
  const writing = createWritingTimes();
  const queues = createStoreQueues(paths.stateDir);
  const compaction = createCompaction({ log, ledger, edits, reverts, queues });
  const tracker = createTracker({
    paths,
    ledger,
    queues,
    compaction,
    pathChecks,
    dropRecords(folder, isDropped) {
      for (const records of [edits, reverts]) records.drop(folder, isDropped);
    },
  });
  const attribution = createAttribution({ db, ledger, edits, writing, compaction });
  const parts = { paths, bus, rights, pathChecks, ledger, edits, reverts, tracker, attribution };

  function logFailure<Result>(sessionId: string, work: Promise<Result>): Promise<Result | undefined> {
    return work.catch((error: unknown) => void log.warn({ err: error, sessionId }, 'changes could not be tracked'));
  }

  /** Ends the running turn, and starts the next if there is one. `isDue` is false for a replayed event. */
  async function recordTurnBoundary(
    session: TrackedSession,
    isDue: (id: string) => boolean,
    { isLate, next }: TurnBoundary,
  ): Promise<void> {
    const marked = tracker.withStore(session, async (tracked) => {
      const { id, folder } = tracked;
      if (!isDue(id)) return;
      const taken = await attribution.take(tracked);
      const snapshot = ledger.save(folder, taken);
      const running = ledger.turns(id).find((turn) => !turn.atEnd);
      const mayHoldLaterEdits = isLate && running && running.atStart !== snapshot;
      ledger.endTurn(id, mayHoldLaterEdits ? ledger.save(folder, { ...taken, isLate }) : snapshot);
      if (next) {
        ledger.startTurn(id, { ...next, atStart: snapshot });
        edits.add(id, next.id, 'attributed');
      }
      bus.publish({ type: 'changed', topic: 'changes', sessionId: session.id });
    });
    await logFailure(session.id, marked);
  }

  const turnEnded: Changes['turnEnded'] = (session, turnId, isLate = false) =>
    recordTurnBoundary(session, (id) => ledger.runningTurn(id) === turnId, { isLate });

  // A Claude that is killed reports no end of its turn.
  bus.subscribe((event) => {
    if (event.type !== 'session' || event.session.status !== 'ended') return;
    const session = withCheckout(event.session);
    const running = ledger.runningTurn(tracker.idOf(session));
    if (running) void turnEnded(session, running, true);
  });

  const checkpoint: Changes['checkpoint'] = async (session) =>
    void (await logFailure(session.id, tracker.withStore(session, attribution.take)));

  return {
    ...createReviewService({ ...parts, redactor, compaction }),
    ...createRevertService({ ...parts, audit }),
    ...{ writing, checkpoint, withMirror: tracker.withMirror },
    // These run outside the store's queue, in which a tool call may be waiting for its snapshot.
    listFiles: async (session) => (await tracker.withStore(session, async ({ store }) => store)).listFiles(),
    async filesWith(session, text) {
      const store = await tracker.withStore(session, (tracked) => attribution.take(tracked).then(() => tracked.store));
      return store.filesWith(text);
    },
    async unattributed(session, work) {
      await checkpoint(session);
      return work().finally(() => logFailure(session.id, tracker.withStore(session, attribution.skip)));
    },
    async turnMoved(from, to) {
      await checkpoint(from);
      const running = ledger.turns(tracker.idOf(from)).find((turn) => !turn.atEnd);
      if (!running) return;
      await turnEnded(from, running.id);
      await recordTurnBoundary(to, () => true, { isLate: true, next: running });
    },
    noteEarlyCall: (session) =>
      logFailure(
        session.id,
        tracker.withStore(session, async ({ id }) => {
          const running = ledger.runningTurn(id);
          if (running) edits.add(id, running, 'early');
        }),
      ),
    begin: (session) => logFailure(session.id, tracker.withStore(session, noWork)),
    turnStarted(session, id, prompt = '') {
      const title = [...redactor.redact(prompt.slice(0, 2000)).replace(/\s+/g, ' ').trim()].slice(0, TITLE_CHARS);
      const isNew = (tracked: string): boolean => !ledger.turns(tracked).some((turn) => turn.id === id);
      // A turn that is still open here has missed the snapshot at its end.
      return recordTurnBoundary(session, isNew, { isLate: true, next: { id, title: title.join('') } });
    },
    turnEnded,
    async summary(session) {
      const listed = tracker.withStore(session, async (tracked) =>
        compare(tracked.store.git, tracked.baseline, await attribution.take(tracked)),
      );
      const changes = (await logFailure(session.id, listed)) ?? [];
      const shown = changes.filter(
        (change) => !pathChecks.hidesContent(session, path.join(session.checkout, change.path)),
      );
      const repository = await logFailure(session.id, findRepository(realPath(session.checkout)));
      const head = repository && (await logFailure(session.id, headOf(repository)));
      return {
        added: shown.reduce((sum, change) => sum + change.added, 0),
        removed: shown.reduce((sum, change) => sum + change.removed, 0),
        branch: head?.branch ?? null,
        checkout: repository?.root ?? session.checkout,
      };
    },
    async clearForbidden() {
      for (const folder of ledger.folders()) {
        await setImmediate();
        const failed = (err: unknown): void => log.warn({ err, folder }, 'forbidden paths could not be cleared');
        await tracker.clearForbidden(folder).catch(failed);
      }
    },
    forget: (sessionId) => logFailure(sessionId, tracker.forget(sessionId)),
    forgetAllBut: (isKept) =>
      tracker.forgetAllBut(isKept, (error) => log.warn({ err: error }, 'old snapshots could not be deleted')),
    stop: compaction.stop,
    editEffect: (call, { checkout }) => editEffect(call, { workspace: checkout, home: paths.home }),
    previewEdit: (call, where) =>
      previewEdit(call, {
        workspace: where.checkout,
        home: paths.home,
        redact: redactor.redact,
        hides: (file) => pathChecks.hidesContent(where, file) || pathChecks.hidesContent(where, realPath(file)),
      }),
  };
}
