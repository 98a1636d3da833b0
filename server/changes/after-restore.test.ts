import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../store/database.ts';
import { restoreChanges } from './after-restore.ts';
import { createChanges } from './changes.ts';
import { OWNER, project } from './project.fixture.ts';

/** Backs the database up. The returned function has the store drop all that it can, and then restores that backup. */
function backUp(p) {
  const file = `${p.scratch}/backup.db`;
  p.deps.db.run('VACUUM INTO ?', file);
  return async ({ prune = true, running = '' } = {}) => {
    if (prune) p.sh(`for store in ${p.deps.paths.stateDir}/changes/*/snapshots; do touch $store/gc-due || true; done`);
    await p.changes.forgetAllBut(() => true);
    const db = openDatabase(file);
    const emptied = [...restoreChanges(p.deps.paths, db, (_, turn) => turn === running)];
    const changes = createChanges({ ...p.deps, db });
    onTestFinished(changes.stop);
    const index = (scope = 'session') => changes.index(OWNER, p.session, { scope });
    return { emptied, changes, index, revert: () => changes.revert(OWNER, p.session, {}) };
  };
}

async function inSecondTurn() {
  const p = project({ a: 'a0\n', b: 'b0\n' });
  await p.turn({ a: 'a1\n' });
  await p.changes.turnStarted(p.session, 'second');
  p.call({ b: 'b1\n' });
  await p.changes.checkpoint(p.session);
  return { p, restore: backUp(p) };
}

test('a turn that has ended since the backup ends with what the backup knows, and that can be reverted', async () => {
  const { p, restore } = await inSecondTurn();
  p.call({ later: 'later\n' });
  await p.changes.turnEnded(p.session, 'second');
  const restored = await restore({ prune: false });
  expect((await restored.index()).turns.map(({ running }) => running)).toEqual([false, false]);
  await restored.revert();
  expect(['a', 'b', 'later'].map(p.read)).toEqual(['a0\n', 'b0\n', 'later\n']);
});

test('a turn that still runs stays open', async () => {
  const { restore } = await inSecondTurn();
  await expect((await restore({ running: 'second' })).revert()).rejects.toThrow('still working');
});

test("where the contents of the backup's last turn have been pruned, the turns before it can still be reverted", async () => {
  const { p, restore } = await inSecondTurn();
  p.call({ b: 'b2\n' });
  await p.changes.turnEnded(p.session, 'second');
  const restored = await restore();
  expect([restored.emptied, (await restored.index()).files.map(({ path }) => path)]).toEqual([[], ['a', 'b']]);
  await restored.revert();
  expect(['a', 'b'].map(p.read)).toEqual(['a0\n', 'b2\n']);
});

test('a review that has been replaced since is forgotten, and nothing else', async () => {
  const p = project({ a: 'a0\n', b: 'b0\n' });
  const review = async (count) =>
    p.changes.markReviewed(OWNER, p.session, { scope: 'session', files: (await p.index()).files.slice(0, count) });
  await p.turn({ a: 'a1\n', b: 'b1\n' });
  await review(1);
  const restore = backUp(p);
  await review(2);
  const restored = await restore();
  expect((await restored.index('unreviewed')).files.map(({ path }) => path)).toEqual(['a', 'b']);
  await restored.revert();
  expect(['a', 'b'].map(p.read)).toEqual(['a0\n', 'b0\n']);
});

test.each(['a path was forbidden', 'the store was removed'])(
  'where %s since, the session is named and counts its changes from the restore',
  async (cause) => {
    const p = project({ a: 'a0\n', 'keys/k': 'secret\n' });
    await p.turn({ a: 'a1\n' });
    const restore = backUp(p);
    if (cause === 'a path was forbidden') {
      p.deps.pathChecks.forbiddenIn = () => [{ path: `${p.root}/keys`, except: [] }];
      await p.changes.checkpoint(p.session);
    } else fs.rmSync(`${p.deps.paths.stateDir}/changes`, { recursive: true });
    const restored = await restore();
    expect([restored.emptied, (await restored.index()).files]).toEqual([[p.session.id], []]);
    p.write({ a: 'a2\n' });
    expect((await restored.index()).files).toMatchObject([{ path: 'a' }]);
  },
);
