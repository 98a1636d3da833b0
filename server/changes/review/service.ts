import path from 'node:path';
import type { Rights } from '../../access/rights.ts';
import type { ChangeDiff, ChangedFile, ChangeIndex, FileQuery, Range, Reviewed } from '../../contract/changes.ts';
import { Refusal } from '../../contract/errors.ts';
import type { PictureData } from '../../contract/files.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Redactor } from '../../guards/redactor.ts';
import type { PathChecks } from '../../policy-files/path-checks.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { pictureData } from '../../workspace/pictures.ts';
import type { Git } from '../git.ts';
import { listNames } from '../names.ts';
import type { Compaction } from '../snapshots/compaction.ts';
import type { Change } from '../snapshots/compare.ts';
import type { Edits } from '../snapshots/edits.ts';
import type { TrackedSession } from '../snapshots/tracker.ts';
import { readDiff, readLines, readSide } from './file-diff.ts';
import { formatHunk } from './hunks.ts';
import { innerRepositories, mayCommitOutside, outsideChanges } from './left-out.ts';
import { markReviewed } from './marks.ts';
import { type Comparison, compareRange, isOfRepository, type RangeDeps, turnsWithChanges } from './ranges.ts';

export type ReviewService = ReturnType<typeof createReviewService>;

type ReviewDeps = RangeDeps &
  Pick<Infrastructure, 'paths' | 'bus'> & {
    rights: Rights;
    pathChecks: PathChecks;
    redactor: Redactor;
    edits: Edits;
    compaction: Pick<Compaction, 'whileReading' | 'generation'>;
  };

const REMEMBERED_COMPARISONS = 8;
const PATCH_CHARS = 2_000_000;
const PATCH_FILES = 300;

export function createReviewService(deps: ReviewDeps) {
  const { paths, bus, rights, pathChecks, redactor, ledger, edits, reverts, tracker } = deps;
  const { whileReading, generation } = deps.compaction;
  /** Each range as it was last listed, so that opening a file does not walk the folder again. */
  const listed = new Map<string, Comparison & { generation: number }>();
  const keyOf = (session: TrackedSession, { scope, turn }: Range): string =>
    JSON.stringify([tracker.idOf(session), scope, turn]);

  /** What no commit of the listed files would hold. */
  const leftOut = (actor: Actor, session: TrackedSession): Promise<Pick<ChangeIndex, 'outside' | 'note'>> =>
    tracker.withMirror(session, async (mirror) => {
      if (!mirror) return {};
      const [outside, inner] = [await outsideChanges(mirror), await innerRepositories(mirror, paths.home)];
      const isOffered = mayCommitOutside(rights, actor, session, mirror);
      const notes = [
        ...(outside.length > 0 && !isOffered
          ? [`${outside.length} uncommitted files lie outside this session's folder.`]
          : []),
        ...(inner.length > 0
          ? [`${listNames(inner)} is a repository of its own, and no commit here holds the work inside it.`]
          : []),
      ];
      const names = outside.map((change) => listing({ ...change, added: 0, removed: 0 }));
      return { outside: isOffered && names.length > 0 ? names : undefined, note: notes.join(' ') || undefined };
    });

  function earlyNote(id: string, range: Range, shown: string | undefined): string | undefined {
    const early = isOfRepository(range) ? [] : edits.earlyTurns(id).filter((turn) => turn === (shown ?? turn));
    const number = ledger.turns(id).findLast((turn) => early.includes(turn.id))?.number;
    if (number === undefined) return undefined;
    const lack = 'so its first edits may be missing here and cannot be reverted';
    return `Claude began turn ${number} before the snapshot of this large folder was complete, ${lack}. In a repository, Uncommitted has them.`;
  }

  /** Judged at each reading, since the policy may have changed since the comparison. */
  function withPolicy(session: TrackedSession, change: Change): Change {
    const names = change.oldPath ? [change.path, change.oldPath] : [change.path];
    const isHidden = names.some((name) => pathChecks.hidesContent(session, path.join(session.checkout, name)));
    return isHidden ? { ...change, kind: 'hidden', added: 0, removed: 0 } : change;
  }

  async function find(actor: Actor, session: TrackedSession, query: FileQuery): Promise<[Git, Change]> {
    rights.require(actor, 'view', session.project);
    const remembered = listed.get(keyOf(session, query));
    const known = remembered?.changes.find((each) => each.path === query.path && each.version === query.version);
    if (known && remembered?.generation === generation()) return [remembered.git, withPolicy(session, known)];
    const listedIn = generation();
    const fresh = await compareRange(deps, session, query, actor.id);
    if (known && typeof fresh !== 'string') listed.set(keyOf(session, query), { ...fresh, generation: listedIn });
    const change = typeof fresh === 'string' ? undefined : fresh.changes.find((each) => each.path === query.path);
    if (typeof fresh === 'string' || !change) throw new Refusal('not_found', 'That file has no changes here.');
    return [fresh.git, withPolicy(session, change)];
  }

  return {
    /** The files that changed, with their counts. No diff is read for it. */
    async index(actor: Actor, session: TrackedSession, range: Range): Promise<ChangeIndex> {
      rights.require(actor, 'view', session.project);
      const listedIn = generation();
      const found = await compareRange(deps, session, range, actor.id).catch((error: unknown) => {
        if (error instanceof Refusal && error.code === 'too_large') return error.message;
        throw error;
      });
      const id = tracker.idOf(session);
      const turns = turnsWithChanges(ledger, id);
      const turn = range.scope === 'turn' ? (range.turn ?? turns[0]?.id) : undefined;
      const made = reverts.of(id);
      const undo = made.find(({ remaining }) => remaining.length > 0);
      const rest = {
        turns: turns.map(({ atStart, atEnd, ...shown }) => ({ ...shown, running: !atEnd })),
        turn: turn ?? null,
        undo: undo ? { id: undo.id, paths: undo.remaining.map((step) => step.path) } : null,
        reverts: made.length,
        reviewedAt: ledger.reviewMark(id, actor.id)?.at ?? null,
      };
      if (typeof found === 'string') return { files: [], ...rest, note: found };
      listed.set(keyOf(session, { scope: range.scope, turn }), { ...found, generation: listedIn });
      for (const key of [...listed.keys()].slice(0, -REMEMBERED_COMPARISONS)) listed.delete(key);
      const lacking =
        range.scope === 'uncommitted' ? await leftOut(actor, session) : { note: earlyNote(id, range, turn) };
      return { files: found.changes.map((change) => listing(withPolicy(session, change))), ...rest, ...lacking };
    },
    async markReviewed(actor: Actor, session: TrackedSession, seen?: Reviewed): Promise<void> {
      rights.require(actor, 'view', session.project);
      await whileReading(() => markReviewed(deps, session, actor.id, seen));
      bus.publish({ type: 'changed', topic: 'changes', sessionId: session.id });
    },
    diff: async (actor: Actor, session: TrackedSession, query: FileQuery): Promise<ChangeDiff> =>
      whileReading(async () => readDiff(...(await find(actor, session, query)), redactor.redact)),
    lines: async (actor: Actor, session: TrackedSession, query: FileQuery): Promise<string[]> =>
      whileReading(async () => readLines(...(await find(actor, session, query)), redactor.redact)),
    async picture(
      actor: Actor,
      session: TrackedSession,
      query: FileQuery & { side: 'old' | 'new' },
    ): Promise<PictureData> {
      return pictureData(
        await whileReading(async () => readSide(...(await find(actor, session, query)), query.side)),
        redactor,
      );
    },
    /** The session's changes as a unified diff for reading; empty when there are none. */
    async patch(actor: Actor, session: TrackedSession): Promise<string> {
      rights.require(actor, 'view', session.project);
      return whileReading(async () => {
        const found = await compareRange(deps, session, { scope: 'session' }, actor.id);
        if (typeof found === 'string') return '';
        let patch = '';
        for (const [index, change] of found.changes.entries()) {
          if (patch.length > PATCH_CHARS || index === PATCH_FILES)
            return `${patch}# ${found.changes.length - index} more files are left out.\n`;
          patch += patchOf(change, await readDiff(found.git, withPolicy(session, change), redactor.redact));
        }
        return patch;
      });
    },
  };
}

function listing({
  path: file,
  added,
  removed,
  status,
  oldPath,
  kind,
  version,
  otherHalf,
  reverted,
}: Change): ChangedFile {
  return { path: file, added, removed, status, oldPath, kind, version, otherHalf, reverted };
}

function patchOf({ path: file, oldPath = file, status }: Change, { hunks, note }: ChangeDiff): string {
  const name = (side: string): string => (/\p{Cc}/u.test(side) ? JSON.stringify(side) : side);
  return [
    `--- ${status === 'added' ? '/dev/null' : name(`a/${oldPath}`)}`,
    `+++ ${status === 'deleted' ? '/dev/null' : name(`b/${file}`)}`,
    ...hunks.map(formatHunk),
    ...(note ? [`# ${note}`] : []),
    '',
  ].join('\n');
}
