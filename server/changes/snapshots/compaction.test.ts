import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { inSlices } from '../../store/slices.ts';
import { createChanges } from '../changes.ts';
import { numbered, OWNER, project } from '../project.fixture.ts';
import { joinEdits } from '../revert/history.ts';
import { blobsToRevert } from './needed.ts';

/** Four of these are worth pruning, and three are not. */
const large = () => randomBytes(1.1e6);
const copiesIn = (p) => Number(p.sh(`find ${p.deps.paths.stateDir}/changes -type f -size +1M | wc -l`));

async function rewrite(p, files, cause?) {
  p.call(files, cause);
  await p.changes.checkpoint(p.session);
}

test('of a file that one turn rewrites again and again only the two ends stay, and a revert and its undo work', async () => {
  const [first, last] = [large(), large()];
  const p = project({ db: first }, { git: 'empty' });
  await p.changes.turnStarted(p.session, 'turn');
  for (const db of [large(), large(), large(), last]) {
    await p.index({ scope: 'uncommitted' });
    await rewrite(p, { db });
  }
  await p.changes.turnEnded(p.session, 'turn');
  await vi.waitFor(() => expect(copiesIn(p)).toBe(2), 40_000);
  const { id } = await p.revert();
  expect(fs.readFileSync(`${p.root}/db`).equals(first)).toBe(true);
  await p.changes.undo(OWNER, p.session, id);
  expect(fs.readFileSync(`${p.root}/db`).equals(last)).toBe(true);
});

test('pruning that a stopped daemon left undone is done by the next', async () => {
  const p = project({ db: large() }, { git: 'none' });
  p.changes.stop();
  await p.changes.turnStarted(p.session, 'turn');
  for (const db of [large(), large(), large(), large()]) await rewrite(p, { db });
  await vi.waitFor(() => p.sh(`ls ${p.deps.paths.stateDir}/changes/*/snapshots/prune-due`), 40_000);
  expect(copiesIn(p)).toBe(5);
  const next = createChanges(p.deps);
  onTestFinished(next.stop);
  await next.forgetAllBut(() => true);
  expect(copiesIn(p)).toBe(2);
});

test("a person's edit between two calls, a review and an open list all outlast pruning", async () => {
  const p = project({ a: numbered(20) });
  await p.changes.begin({ ...p.session, id: 'deleted' });
  await p.changes.turnStarted(p.session, 'turn');
  await rewrite(p, { a: numbered(20, { 1: 'draft' }) });
  const [listed] = (await p.index()).files;
  await rewrite(p, { a: numbered(20, { 1: 'reviewed' }) });
  await p.changes.markReviewed(OWNER, p.session);
  await rewrite(p, { a: numbered(20, { 1: 'one' }) });
  p.sh('sleep 0.05');
  p.write({ a: numbered(20, { 1: 'one', 10: 'mine' }) });
  await p.changes.checkpoint(p.session);
  await rewrite(p, { a: numbered(20, { 1: 'one', 10: 'mine', 20: 'two' }) });
  await p.changes.turnEnded(p.session, 'turn');

  await p.changes.forgetAllBut((id) => id === p.session.id);
  const held = p.sh(
    `git --git-dir $(echo ${p.deps.paths.stateDir}/changes/*/snapshots) cat-file --batch-all-objects --batch`,
  );
  expect([held.includes('draft'), held.includes('reviewed')]).toEqual([false, true]);
  expect(JSON.stringify(await p.diff('a', { version: listed.version }))).toContain('two');
  expect(JSON.stringify(await p.diff('a', { scope: 'unreviewed' }))).toContain('reviewed');
  await p.revert();
  expect(p.read('a')).toBe(numbered(20, { 10: 'mine' }));
});

test('no revert, of any turn and with or without background work, reads a content that is not kept', async () => {
  const blob = (id) => (id === 0 ? null : { mode: '100644', id: String(id) });
  const edit = fc.record({
    turnId: fc.constantFrom('1', '1', '2'),
    cause: fc.constantFrom('call', 'call', 'background', 'other'),
    path: fc.constantFrom('a', 'b'),
    content: fc.nat(30),
    isRecorded: fc.constantFrom(true, true, true, false),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { maxLength: 20, size: 'max' }), async (made) => {
      const files = { a: blob(100), b: null };
      const history = made
        .flatMap(({ content, isRecorded, ...one }) => {
          const step = { ...one, before: files[one.path], after: blob(content) };
          files[one.path] = step.after;
          return isRecorded ? step : [];
        })
        .reverse();
      const pages = history.map((one) => [{ ...one, changes: [one] }]);
      const kept = new Set((await inSlices(blobsToRevert(pages))).map((one) => one?.id));
      for (const turns of ['1', '2', '12'])
        for (const causes of [['call'], ['call', 'background']]) {
          const chosen = history.filter(({ turnId, cause }) => turns.includes(turnId) && causes.includes(cause));
          const read = joinEdits(chosen).flatMap(({ before, after }) => [before, after]);
          expect(read.filter((one) => one && !kept.has(one.id))).toEqual([]);
        }
    }),
    { seed: 17, numRuns: 500 },
  );
});
