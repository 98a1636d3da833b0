import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import * as z from 'zod';
import { Request } from '../../server/approvals/store.ts';
import { createOutbox } from '../../server/bot/outbound/outbox.ts';
import { createRevertLog } from '../../server/changes/revert/log.ts';
import { createLedger } from '../../server/changes/snapshots/ledger.ts';
import { createMachineStore } from '../../server/machines/hub/store.ts';
import { createWaitingStore } from '../../server/machines/hub/waiting-store.ts';
import { createHubNotices } from '../../server/machines/linked/notices.ts';
import { CallRecord } from '../../server/sessions/timeline/calls.ts';
import { Authorship } from '../../server/sessions/turns/authors.ts';
import { findDamage } from '../../server/store/damage.ts';
import { openDatabase } from '../../server/store/database.ts';
import { bodyRow, CountRow } from '../../server/store/json.ts';
import { expect, OWNER, test } from '../harness/world.ts';

const FIXTURES = path.join(import.meta.dirname, 'fixtures');
const Id = z.object({ id: z.string() }).transform(({ id }) => id);

/** The number of rows in each table, before any migration. */
function rowsIn(file: string): [string, number][] {
  const sqlite = new DatabaseSync(file, { readOnly: true });
  const tables = sqlite.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").all();
  const rows = tables.map(({ name }) => [name, sqlite.prepare(`SELECT count(*) AS count FROM ${name}`).get().count]);
  sqlite.close();
  return rows;
}

for (const name of fs.readdirSync(FIXTURES)) {
  test(`a database of an earlier release opens whole: ${name}`, async ({ world }) => {
    const file = world.write(world.paths.databaseFile, fs.readFileSync(path.join(FIXTURES, name)));
    const before = rowsIn(file);
    expect(findDamage(file)).toBeNull();
    expect(before.filter(([, count]) => count === 0)).toEqual([]);
    expect(fs.readFileSync(file, 'latin1')).not.toMatch(/aipager-e2e|node_modules/);

    const db = openDatabase(file);
    const [id, capped] = db.all(Id, 'SELECT id FROM sessions ORDER BY rowid');
    const requests = db.all(bodyRow(Request), 'SELECT body FROM approvals WHERE session_id = ? ORDER BY rowid', id);
    await test.step('the migrations keep every row, and today’s code reads those that no route shows', () => {
      for (const [table, count] of before)
        expect(db.get(CountRow, `SELECT count(*) AS count FROM ${table}`), table).toBeGreaterThanOrEqual(count);
      expect(db.all(z.unknown(), 'SELECT DISTINCT project FROM sessions')).toEqual([{ project: '/home/dev/shop' }]);
      expect(db.all(z.unknown(), 'PRAGMA foreign_key_check')).toEqual([]);
      expect(db.all(bodyRow(CallRecord), 'SELECT body FROM calls WHERE session_id = ?', id)).toHaveLength(3);
      for (const { authors } of db.all(bodyRow(Authorship), 'SELECT body FROM authorships'))
        expect(authors).toEqual([OWNER]);
      const ledger = createLedger(db);
      for (const snapshot of db.all(Id, 'SELECT id FROM snapshots')) ledger.snapshot(snapshot);
      expect(ledger.baseline(id)).toMatchObject({ folder: '/home/dev/shop' });
      expect(ledger.turns(id)).toMatchObject([{ title: 'Tidy up', atEnd: null }, { title: 'Add the menu' }]);
      expect(createRevertLog(db).of(id)[0].steps).toMatchObject([{ path: 'menu.txt' }]);
      const machines = createMachineStore(db);
      for (const machine of machines.names()) {
        expect(
          [machines.facts(machine).people, machines.sessions(machine), machines.openRequests(machine)].map(
            ({ length }) => length,
          ),
        ).toEqual([2, 1, 1]);
        expect(createWaitingStore(db, machine).next().body.message.text).toBe('When you are back');
        expect(createHubNotices(db, { get: () => null }).after(0)).toHaveLength(1);
      }
      const outbox = createOutbox(db, () => {});
      expect(outbox.ofRequest(requests.at(-1).approval.id)).toMatchObject([{ chatId: OWNER.id, sessionId: id }]);
    });
    // It has lapsed since the fixture was made.
    db.run('UPDATE invitations SET expires_at = ?', Date.now() + 3_600_000);
    db.close();

    await world.configure({ history: { retention_days: 0 } });
    await world.start();
    const api = world.api();
    const session = world.handle(id);
    expect(await session.status('ended')).toMatchObject({
      name: 'shop',
      project: '/home/dev/shop',
      cwd: '/home/dev/shop',
      createdBy: OWNER,
    });
    expect(await session.events('message')).toMatchObject([
      { text: 'Add the menu', state: 'delivered', author: { ...OWNER, via: 'chat' } },
      { text: 'Tidy up', state: 'delivered' },
      { text: 'And then commit', state: 'failed' },
    ]);
    expect(await session.events('tool')).toMatchObject([
      { input: { content: 'Café ☕\n' }, state: 'done' },
      { summary: 'touch unwanted.txt', state: 'denied' },
      { summary: 'touch tidy.txt', state: 'interrupted' },
    ]);
    expect(await session.events('reply')).toMatchObject([{ text: 'The menu is **added**.' }]);
    expect(await Promise.all(requests.map(({ approval }) => api.get(`/api/approvals/${approval.id}`)))).toMatchObject([
      { subject: { kind: 'edit' }, outcome: { result: 'allowed' } },
      { outcome: { result: 'denied', note: 'Not that.' } },
      { outcome: { result: 'withdrawn' } },
    ]);
    expect(capped !== undefined).toBe(before.some(([table]) => table === 'tasks'));
    if (capped) {
      const { tasks } = await api.get(`/api/sessions/${capped}/tasks`);
      expect(tasks).toMatchObject([{ title: 'echo Ready', state: 'done', output: expect.stringContaining('Ready') }]);
      expect((await world.handle(capped).get()).costUsd).toBeGreaterThan(0.01);
    }
    expect((await session.get()).costUsd).toBeGreaterThan(0);
    expect((await api.get('/api/people')).invitations).toMatchObject([{ role: 'developer' }]);
    expect((await api.get('/api/devices')).devices).toMatchObject([{ name: 'Phone', paired: true }]);
    await world.telegram.waitFor(OWNER.id, 'And then commit');
    expect(world.log()).not.toContain('"level":50');
  });
}
