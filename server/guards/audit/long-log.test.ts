import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CLI, OWNER } from '../../access/access.fixture.ts';
import { openGuards } from '../guards.fixture.ts';
import { writeLongLog } from './long-log.fixture.ts';
import { watchAudit } from './watch.ts';

const COUNT = 3000;

async function openLong() {
  const guards = openGuards({ audit: { enabled: true } });
  const file = writeLongLog(guards.paths.stateDir, COUNT);
  expect(await guards.audit.verify(CLI)).toMatchObject({ ok: true, entries: COUNT });
  const record = (audit = guards.audit) => audit.record({ actor: OWNER, action: 'call.allow' });
  const swap = (from, to) => fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(from, to));
  const seqs = async (query) => (await guards.audit.list(CLI, { limit: 500, ...query })).entries.map(({ seq }) => seq);
  const keep = (days) => guards.settings.edit({ set: ['security', 'audit', 'retention_days'], value: days });
  return { ...guards, file, record, swap, seqs, keep };
}

/** The most bytes that the work read in one turn of the event loop. */
async function mostReadInOneTurn(work) {
  const read = vi.spyOn(fs, 'readSync');
  let [most, isDone] = [0, false];
  const done = work().finally(() => {
    isDone = true;
  });
  for (let isLast = false; !isLast; await setImmediate()) {
    isLast = isDone;
    most = Math.max(
      most,
      read.mock.results.reduce((sum, { value }) => sum + value, 0),
    );
    read.mockClear();
  }
  read.mockRestore();
  await done;
  return most;
}

test('no work on a long log reads much of it in one turn, nor do several searches at once', async () => {
  const { audit, file, seqs, keep } = await openLong();
  keep(50);
  const { size } = fs.statSync(file);
  const jobs = [() => audit.verify(CLI), () => seqs({ before: 9 }), () => seqs({ q: 'nowhere' }), audit.expire];
  for (const job of jobs) expect(await mostReadInOneTurn(job)).toBeLessThan(size / 3);
  const many = Promise.all(Array.from({ length: 30 }, () => seqs({ q: 'nowhere' })));
  expect(await mostReadInOneTurn(() => many)).toBeLessThan(size / 3);
});

test('every page is the entries just before its start, whatever their lengths', async () => {
  const { audit, seqs } = await openLong();
  for (const length of [1, 70_000, 5000, 140_000, 1])
    audit.record({ actor: null, action: 'x', detail: 'ñ '.repeat(length) });
  const last = COUNT + 5;
  const start = fc.oneof(fc.integer({ min: -1, max: last }), fc.integer({ min: COUNT - 2, max: last + 3 }));
  const property = fc.asyncProperty(start, fc.integer({ min: 1, max: 300 }), async (before, limit) => {
    const wanted = Array.from({ length: limit }, (_, at) => Math.min(before - 1, last) - at).filter((seq) => seq > 0);
    expect(await seqs({ before, limit })).toEqual(wanted);
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
  expect((await audit.verify(CLI)).ok).toBe(true);
});

test('words and filters narrow the whole log', async () => {
  const { audit, seqs } = await openLong();
  expect(await seqs({ q: '"JOB-7."' })).toEqual([7]);
  expect(await seqs({ q: 'chloe\u0301  job-2. Request' })).toEqual([2]);
  expect(await seqs({ q: 'denied', before: 14 })).toEqual([13, 11, 6, 4]);
  // The names of fields, and MACs, are not what anyone looks for.
  for (const q of ['subject', 'mac', '.*', (await audit.verify(CLI)).head]) expect(await seqs({ q })).toEqual([]);
  expect(await seqs({ kind: 'answers', person: 1, before: 28 })).toEqual([27, 9, 6]);
  expect(await seqs({ kind: 'refused', before: 8 })).toEqual([6, 4]);
  expect(await seqs({ kind: 'other', session: 'session-1', limit: 2 })).toEqual([194, 187]);
  expect(await seqs({ until: Date.now() - 50 * 86_400_000, limit: 1 })).toEqual([COUNT / 2]);
});

test('a touched log is not relied on until it is checked, and takes entries meanwhile', async () => {
  const { audit, file, record, restart } = await openLong();
  fs.chmodSync(file, 0o640);
  expect([record(), audit.damage()]).toEqual([expect.stringContaining('being checked'), null]);
  record(restart().audit);
  expect(await audit.problemOnceChecked()).toBeNull();
  expect(await audit.verify(CLI)).toMatchObject({ ok: true, entries: COUNT + 2 });
});

test('an edit behind a check that is under way is found by that check', async () => {
  const { audit, swap, record, restart } = await openLong();
  const verified = audit.verify(CLI);
  await setImmediate();
  swap('job-1.', 'job-0.');
  record(restart().audit);
  expect(await verified).toMatchObject({ ok: false, problem: expect.stringContaining('Entry 1 was edited') });
});

test('an entry whose transaction was rolled back stays in the chain', async () => {
  const { audit, db, record } = await openLong();
  const failing = () =>
    db.transaction(() => {
      record();
      throw new Error('Failed later.');
    });
  expect(failing).toThrow();
  await audit.checking();
  expect(record()).toBeNull();
  expect(await audit.verify(CLI)).toMatchObject({ ok: true, entries: COUNT + 2 });
});

test('a longer log under the same key does not pass for this one', async () => {
  const { audit, paths, record } = await openLong();
  writeLongLog(paths.stateDir, COUNT + 50, 7);
  record();
  expect((await audit.verify(CLI)).problem).toContain('replaced by another log');
});

test('a damaged log that is out of order still shows all its entries', async () => {
  const { file, seqs } = await openLong();
  const lines = fs.readFileSync(file, 'utf8').split(/(?<=\n)/);
  fs.writeFileSync(file, [...lines.slice(1), lines[0]].join(''));
  expect(await seqs({ before: 3 })).toEqual([1, 2]);
});

test('expiry drops the old entries, keeps those written meanwhile, and leaves a chain that verifies', async () => {
  const { audit, seqs, keep, record, restart } = await openLong();
  await audit.expire();
  expect((await audit.verify(CLI)).expired).toBe(0);
  keep(50);
  let [isDone, written] = [false, 0];
  const expiring = audit.expire().then(() => {
    isDone = true;
  });
  for (; !isDone && written < 200; written++, await setImmediate()) expect(record()).toBeNull();
  await expiring;
  const kept = { ok: true, expired: COUNT / 2, entries: COUNT / 2 + written + 2 };
  expect(await restart().audit.verify(CLI)).toMatchObject(kept);
  expect(await seqs({ before: COUNT / 2 + 3 })).toEqual([COUNT / 2 + 2, COUNT / 2 + 1]);
  expect(await seqs({ q: 'old entries deleted' })).toHaveLength(1);
  keep(10);
  await audit.expire();
  expect(await audit.verify(CLI)).toMatchObject({ ok: true, expired: COUNT * 0.9 });
});

test('nobody without the key can pass a removal off as expiry', async () => {
  const { audit, file, keep } = await openLong();
  keep(50);
  await audit.expire();
  const [anchor, first, ...rest] = fs.readFileSync(file, 'utf8').split(/(?<=\n)/);
  const { seq, mac } = JSON.parse(first);
  const forged = `${JSON.stringify({ ...JSON.parse(anchor), expired: seq, last: mac })}\n`;
  for (const start of [[forged], [anchor], [], [first], [anchor, anchor, first]]) {
    fs.writeFileSync(file, [...start, ...rest].join(''));
    expect((await audit.verify(CLI)).ok).toBe(false);
  }
});

test('expiry leaves a damaged log whole, and deletes only set-aside logs that are old', async () => {
  const { audit, file, swap, keep } = await openLong();
  const old = file.replace('.jsonl', '.2020-01-02T030405.678Z.jsonl');
  fs.writeFileSync(old, '');
  swap('job-2900.', 'job-0000.');
  keep(50);
  await audit.expire();
  const kept = await audit.rotate(CLI);
  await audit.expire();
  expect(fs.readFileSync(kept, 'utf8')).toContain('job-1.');
  expect(fs.existsSync(old)).toBe(false);
});

test('the daemon announces damage that no call has met, and follows a new retention', async () => {
  const { audit, settings, log, published, swap, keep } = await openLong();
  onTestFinished(watchAudit({ settings, log, audit }));
  keep(50);
  await expect.poll(async () => (await audit.verify(CLI)).expired, { timeout: 30_000 }).toBe(COUNT / 2);
  published.length = 0;
  swap('job-2900.', 'job-0000.');
  await expect.poll(() => published, { timeout: 30_000 }).toEqual([{ type: 'changed', topic: 'system' }]);
  expect(audit.damage()).toContain('Entry 2900 was edited');
});
