import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { CountRow } from '../../store/json.ts';
import { openCore } from '../../wiring/core.fixture.ts';

const DAY_MS = 24 * 60 * 60_000;
const EVENTS = 30_000;

/** An ended session from 40 days ago, with an attachment and more events than one slice deletes. */
async function openPast() {
  const core = openCore({ history: { retention_days: 0 } });
  const { db, records, base, id } = core;
  const at = Date.now() - 40 * DAY_MS;
  records.save({ ...records.get(id), id: 'old', updatedAt: at, ended: { reason: 'Ended.', failed: false } });
  db.run(
    `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
     INSERT INTO events SELECT n, 'old', 'notice:' || n, n, n, ?, '{}' FROM numbers`,
    ...[EVENTS, at],
  );
  const { attachmentsDir } = base.paths;
  fs.mkdirSync(`${attachmentsDir}/old/file`, { recursive: true });
  const left = () => db.get(CountRow, "SELECT count(*) AS count FROM events WHERE session_id = 'old'");
  const keep = (value) => core.settings.edit({ set: ['history', 'retention_days'], value });
  const announced = () =>
    vi.waitFor(() => expect(core.published).toContainEqual({ type: 'changed', topic: 'sessions' }), 30_000);
  keep(30);
  while (left() === EVENTS) await setImmediate();
  return { ...core, attachmentsDir, left, keep, announced };
}

test('other work runs while history is deleted, and the end of that is announced', async () => {
  const { left, announced, records, attachmentsDir } = await openPast();
  expect(left()).toBeGreaterThan(0);
  fs.mkdirSync(`${attachmentsDir}/left-by-a-crash.deleted`);
  await announced();
  expect([left(), records.all().map(({ id }) => id)]).toEqual([0, ['session']]);
  await vi.waitFor(() => expect(fs.readdirSync(attachmentsDir)).toEqual([]), 30_000);
});

test('a setting that is put right saves what is left', async () => {
  const { left, keep, announced, records, attachmentsDir } = await openPast();
  const before = left();
  keep(300);
  await announced();
  expect([left(), records.get('old').id, fs.readdirSync(attachmentsDir)]).toEqual([before, 'old', ['old']]);
});

test('a session that is resumed meanwhile is not deleted', async () => {
  const { announced, records, attachmentsDir } = await openPast();
  records.update('old', { ended: null });
  await announced();
  expect([records.get('old').id, fs.readdirSync(attachmentsDir)]).toEqual(['old', ['old']]);
});
