import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { CLI, DEVELOPER, OWNER } from '../access/access.fixture.ts';
import { createFirstRevision } from '../approvals/after-restore.ts';
import { createRequestStore } from '../approvals/store.ts';
import { createStaleRefusal } from '../bot/inbound/stale.ts';
import { createOutbox } from '../bot/outbound/outbox.ts';
import { rich } from '../bot/render/rich.ts';
import { createAudit } from '../guards/audit/audit.ts';
import { hostPathsOf } from '../host/paths.ts';
import { createMachineStore } from '../machines/hub/store.ts';
import { createWaitingStore } from '../machines/hub/waiting-store.ts';
import { createRecords } from '../sessions/records.ts';
import { createTimeline } from '../sessions/timeline/timeline.ts';
import { createAuthors, EVERYONE } from '../sessions/turns/authors.ts';
import { backupFile, backupFolder, listBackups } from '../store/backup-files.ts';
import { requireCurrent } from '../store/damage.ts';
import { openDatabase, removeDatabase } from '../store/database.ts';
import { openCore } from '../wiring/core.fixture.ts';
import { restoreDatabase } from './restore.ts';
import { SECRET_TABLES } from './revocation.ts';

const AUDITED = { security: { audit: { enabled: true } } };

/** The real core, whose database is in memory, with a way to back that up and to restore it as the home's file. */
function openRestorable(config = {}, record = {}) {
  const core = openCore(config, record);
  const { base, services } = core;
  const { paths } = base;
  fs.mkdirSync(backupFolder(paths));
  return {
    ...core,
    paths,
    authors: createAuthors({ ...services, db: core.db, records: core.records }),
    backUp: () => core.db.run('VACUUM INTO ?', backupFile(paths, Date.now() - 1, 90)),
    restore() {
      const report = restoreDatabase({ ...base, redactor: services.redactor }, listBackups(paths)[0] ?? null, CLI);
      const { db } = report;
      onTestFinished(db.close);
      const records = createRecords({ ...base, db });
      return {
        ...{ report, db, records, timeline: createTimeline({ ...base, db }) },
        authors: createAuthors({ ...services, db, records }),
        audit: createAudit({ ...base, ...services, db }),
        rows: (sql: string) => db.all(z.any(), sql),
      };
    },
  };
}

/** A table that is in neither list fails the test, so that someone decides whether a restore must empty it. */
const WITHOUT_SECRETS =
  `approvals audit_head authorships baselines bot_name calls cap_passes daily_costs drafts edits events
  inbox last_write latest_snapshots messages outbox restores revert_details reverts review_marks session_usage sessions snapshots
  closed_chats device_pairings hub_notices machine_messages machine_requests machine_sessions machines
  sqlite_sequence tasks turn_snapshots wrong_codes`.split(/\s+/);

test('every table is known to hold secrets or to hold none', () => {
  const tables = openDatabase(':memory:').all(z.any(), "SELECT name FROM sqlite_schema WHERE type = 'table'");
  expect(tables.map(({ name }) => name).sort()).toEqual([...WITHOUT_SECRETS, ...Object.keys(SECRET_TABLES)].sort());
});

test('autonomy that was lowered and grants that were taken back after the backup stay so', () => {
  const granted = { level: 'full', autoAllow: true, allow: ['Bash(make *)'], grants: [{ host: 'example.com' }] };
  const core = openRestorable({}, granted);
  core.backUp();
  core.records.update(core.id, { level: 'read_only', autoAllow: false, name: 'renamed' });
  const expected = { level: 'read_only', autoAllow: false, allow: [], grants: [], name: 'renamed' };
  expect(core.restore().records.get(core.id)).toMatchObject(expected);
});

test("without its record file a session's autonomy is no higher than the default, and an unknown host is reported", () => {
  const core = openRestorable({}, { level: 'full', autoAllow: true });
  core.backUp();
  fs.writeFileSync(hostPathsOf(core.paths, core.id).record, '');
  for (const id of [core.id, 'stranger']) fs.writeFileSync(hostPathsOf(core.paths, id).control, '');
  const { records, report } = core.restore();
  expect(records.get(core.id)).toMatchObject({ level: 'supervised', autoAllow: null });
  expect(report.unknownHosts).toEqual(['stranger']);
});

test('a turn that a developer began after the backup does not get the rights of the owner, and keeps its warning', () => {
  const core = openRestorable();
  core.authors.join(core.id, 'agent:a', { authors: [OWNER], atDesk: true });
  core.backUp();
  core.authors.join(core.id, EVERYONE, { authors: [DEVELOPER], atDesk: false });
  core.authors.join(core.id, 'turn:t', { authors: [DEVELOPER], atDesk: false, warning: 'An injection.' });
  core.records.update(core.id, { turn: 'turn:t' });
  const { authors } = core.restore();
  const both = { authors: [{ id: OWNER.id }, { id: DEVELOPER.id }], atDesk: false };
  for (const key of ['turn:t', 'turn:unknown', 'agent:a']) expect(authors.of(core.id, key)).toMatchObject(both);
  expect(authors.of(core.id, 'turn:t').warning).toBe('An injection.');
});

test("a host's events are numbered by its own launch, and those that were handled are not handled again", () => {
  const core = openRestorable();
  core.records.noteSeq(core.id, 500);
  core.backUp();
  core.records.resetSeq(core.id);
  core.records.noteSeq(core.id, 7);
  core.records.update(core.id, { launch: { ...core.records.get(core.id).launch, at: 5 } });
  expect(core.restore().records.lastSeq(core.id)).toBe(7);
});

test('a session that has ended since the backup stays ended, and its queue is not sent', () => {
  const core = openRestorable();
  core.sending.send(OWNER, core.id, { text: 'Deploy' });
  core.backUp();
  core.records.update(core.id, { ended: { reason: 'Ended by Owner.', failed: false } });
  const { report, rows } = core.restore();
  expect(report).toMatchObject({ running: [], failedMessages: 1 });
  expect(rows('SELECT state FROM messages')).toEqual([{ state: 'failed' }]);
});

test('no answer, notice, chat message or wait for a usage limit from the backup is acted on', () => {
  const core = openRestorable();
  const request = core.ask('make deploy');
  const store = createRequestStore(core.db);
  store.save({ ...store.find(request), pendingAnswer: { outcome: { result: 'allowed', by: OWNER } } });
  const outbox = createOutbox(core.db, () => {});
  const post = (key: string, more = {}) =>
    outbox.add({ chatId: 1, key, priority: 1, readers: 'members', content: { body: rich(key) }, ...more });
  post('card', { requestId: request });
  post('question', { memo: { choice: { values: [] }, addressedBy: 1 } });
  core.db.run('UPDATE outbox SET message_id = id');
  post('unsent');
  core.db.run("INSERT INTO inbox VALUES (1, 1, 1, '{}', 0)");
  core.db.run(
    "INSERT INTO session_usage VALUES (?, 'wait', ?)",
    core.id,
    '{"until":1,"isResetKnown":true,"work":null,"failures":0}',
  );
  core.backUp();
  const { rows } = core.restore();
  expect(rows("SELECT 1 FROM approvals UNION SELECT 1 FROM session_usage WHERE kind = 'wait'")).toEqual([]);
  expect(rows('SELECT key, due, memo FROM outbox')).toEqual([{ key: 'question', due: 0, memo: '{"addressedBy":1}' }]);
  expect(rows('SELECT payload FROM inbox')).toEqual([{ payload: null }]);
});

test('cost is counted in the conversation that a session has gone on to', () => {
  const core = openRestorable();
  const meter = { id: 'old', transcript: '/none', countedUsd: 1 };
  core.db.run(
    "REPLACE INTO session_usage VALUES (?, 'account', ?)",
    core.id,
    JSON.stringify({ costUsd: 1, lastRiseUsd: 0, meter }),
  );
  core.backUp();
  core.records.update(core.id, { conversation: { id: 'new', transcript: '/none' } });
  const [{ body }] = core.restore().rows('SELECT body FROM session_usage');
  expect(JSON.parse(body)).toMatchObject({ costUsd: 1, meter: { id: 'new', countedUsd: 0 } });
});

test('what a phone or a chat has from before the restore is not trusted', () => {
  const core = openRestorable();
  core.backUp();
  const cursor = Date.now() - 1;
  const { db, timeline, records } = core.restore();
  expect([timeline.changedAfter(cursor), timeline.changedAfter(timeline.rev())]).toEqual([null, []]);

  const replies = [];
  const refuse = createStaleRefusal(db, { add: (post) => replies.push(post) });
  const now = Math.floor(Date.now() / 1000);
  const refused = [
    ['Deploy', now - 600],
    ['/estop', now - 600],
    ['Deploy', now],
  ].map(([text, at]) => refuse({ text, chatId: 1, messageId: 2 }, at));
  expect([refused, replies.length]).toEqual([[true, false, false], 1]);

  const firstRevision = (state) => createFirstRevision({ db, records, agent: { state: () => state } })(core.id);
  expect([firstRevision(null) > 1e9, firstRevision(core.state)]).toEqual([true, 0]);
});

test.each(['went on', 'was rotated'])(
  'the restore is the next entry of an audit log that %s after the backup',
  async (what) => {
    const core = openRestorable(AUDITED);
    for (const action of ['one', 'two', 'three']) core.audit.record({ actor: CLI, action });
    core.backUp();
    if (what === 'was rotated') await core.audit.rotate(CLI);
    core.audit.record({ actor: CLI, action: 'later' });
    const { audit } = core.restore();
    expect(await audit.verify(CLI)).toMatchObject({ ok: true });
    expect((await audit.list(CLI, { limit: 2 })).entries).toMatchObject([
      { action: 'database.restored', actor: CLI },
      { action: 'later' },
    ]);
  },
);

test('a restore does not hide that the audit log was cut off after the backup', () => {
  const core = openRestorable(AUDITED);
  const log = `${core.paths.stateDir}/audit.jsonl`;
  core.audit.record({ actor: CLI, action: 'kept' });
  core.backUp();
  const { size } = fs.statSync(log);
  core.audit.record({ actor: CLI, action: 'cut' });
  core.db.run('VACUUM INTO ?', core.paths.databaseFile);
  fs.truncateSync(log, size);
  expect(core.restore().report.auditProblem).toContain('cut off');
});

test.each([0, 3_600_000])(
  'a backup that is copied into place right after a restore is noticed, %d ms ahead',
  (ahead) => {
    const { paths, base, services, db, backUp } = openRestorable();
    const at = Date.now() + ahead;
    db.run('UPDATE last_write SET at = ?', at);
    backUp();
    const [backup] = listBackups(paths);
    fs.writeFileSync(`${paths.stateDir}/last-write`, String(at + 1));
    restoreDatabase({ ...base, redactor: services.redactor }, ahead ? null : backup, CLI).db.close();
    expect(() => requireCurrent(paths)).not.toThrow();
    removeDatabase(paths.databaseFile);
    fs.copyFileSync(backup.file, paths.databaseFile);
    expect(() => requireCurrent(paths)).toThrow('older than it was');
  },
);

test('a restore that fails leaves the database where it was', () => {
  const core = openRestorable();
  fs.writeFileSync(backupFile(core.paths, Date.now(), 90), 'no database'.repeat(500));
  fs.writeFileSync(core.paths.databaseFile, 'damaged');
  expect(core.restore).toThrow('not a database');
  expect(fs.readdirSync(core.paths.stateDir).filter((name) => name.startsWith('aipager.db'))).toEqual(['aipager.db']);
});

test('a message that waited for a linked machine is not sent again', () => {
  const core = openRestorable();
  createMachineStore(core.db).saveFacts('laptop', {});
  const body = { author: { id: 0, name: 'Owner', via: 'app' }, message: { id: 'a'.repeat(16), text: 'Deploy' } };
  createWaitingStore(core.db, 'laptop').add('session', body);
  core.backUp();
  const waiting = createWaitingStore(core.restore().db, 'laptop');
  expect([waiting.next(), waiting.unsent('session')]).toMatchObject([undefined, [{ state: 'failed' }]]);
});
