/**
 * Writes `fixtures/version-N.db` from a day in the life of the built daemon. Run it once when a release has added
 * migrations: `npx tsx e2e/database/make-fixture.ts`. Earlier fixtures are never made again.
 */
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import * as z from 'zod';
import { createHubNotices } from '../../server/machines/linked/notices.ts';
import { openDatabase } from '../../server/store/database.ts';
import { MIGRATIONS } from '../../server/store/migrations/index.ts';
import { noteRestore } from '../../server/store/restores.ts';
import { OWNER, startWorld, type World } from '../harness/start-world.ts';
import { until } from '../harness/until.ts';
import { startRemote } from '../machines/linked.ts';
import { bash } from '../stand-ins/model.ts';

const Column = z.object({ owner: z.string(), name: z.string() });
const TEXT_COLUMNS = `SELECT t.name AS owner, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE c.type = 'TEXT'`;

/** The machines whose scratch folders are named in the database. */
const homes: World[] = [];

async function live(world: World): Promise<void> {
  const api = world.api();
  const phone = world.telegram.user(OWNER);
  await world.configure({ security: { audit: { enabled: true }, sandbox: { package_registries: false } } });
  const session = await world.session({ name: 'shop' });
  const write = { tool: 'Write', input: { file_path: path.join(world.project, 'menu.txt'), content: 'Café ☕\n' } };
  world.model.script('Add the menu', [write, bash('touch unwanted.txt'), 'The menu is **added**.']);
  phone.send('Add the menu');
  await session.allow(await session.request(({ tool }) => tool === 'Write'));
  await session.deny(await session.request(({ tool }) => tool === 'Bash'), { message: 'Not that.' });
  await phone.waitFor('The menu is added.');
  await api.post(`/api/sessions/${session.id}/reverts`, {});
  await api.post(`/api/sessions/${session.id}/reviewed`, { files: [] });

  const capped = await world.session({ name: 'capped', level: 'full' });
  await capped.run('Hello');
  await capped.wait('a cost', async () => (await capped.get()).costUsd > 0.01);
  await world.configure({ usage: { session_cap_usd: 0.01 } });
  world.model.script('Serve', [bash('echo Ready', { run_in_background: true })]);
  await capped.send('Serve');
  await capped.allow(await capped.request());
  await capped.event(({ taskId, state }) => taskId && state === 'done');
  await api.delete(`/api/sessions/${capped.id}`);
  await world.configure({ usage: { session_cap_usd: 0 } });

  await api.post('/api/drafts', { name: `message.${session.id}`, value: '{"text":"Café","attachments":[],"key":"k"}' });
  await api.post('/api/invitations', { role: 'developer' });
  await api.post('/api/devices', { key: randomUUID(), name: 'Phone' });
  world.telegram.user({ id: 2002 }).send('/start wrong');
  await until('the reply to a wrong code', () => world.telegram.messages(2002).length > 0);

  const laptop = await startRemote(world, 'laptop');
  await laptop.link();
  const remote = await laptop.session();
  laptop.world.model.script('Mark', [bash('touch marked')]);
  await remote.send('Mark');
  await remote.request();
  await laptop.close();
  await laptop.offline();
  await remote.send('When you are back');
  homes.push(laptop.world);

  // The day ends with a request open and a message queued.
  world.model.script('Tidy up', [bash('touch tidy.txt')]);
  await session.send('Tidy up');
  await phone.waitFor('tidy.txt');
  await session.send('And then commit');
  phone.block();
  await until('the block', async () => !(await api.get('/api/system')).bot.ok);
  await world.stop();
}

/** Gives the scratch home a plain name, and replaces the hashes of keys and codes. */
function keep(world: World, file: string): void {
  const db = openDatabase(world.paths.databaseFile);
  // No daemon is a hub and a linked machine at once, so this row is added by hand.
  createHubNotices(db, { get: () => ({}) }).add({
    type: 'trouble',
    key: 'k',
    sessionId: 's',
    authors: [OWNER],
    text: 'The turn failed.',
  });
  const names = [world, ...homes].flatMap(({ home, root }) => [
    [home, '/home/dev'],
    [home.replace(/\W/g, '-'), '-home-dev'],
    [root, '/home'],
  ]);
  for (const { owner, name } of db.all(Column, TEXT_COLUMNS))
    for (const [from, to] of names) db.run(`UPDATE ${owner} SET ${name} = replace(${name}, ?, ?)`, from, to);
  for (const { id, body } of db.all(z.object({ id: z.string(), body: z.string() }), 'SELECT id, body FROM sessions'))
    db.run('UPDATE sessions SET body = ? WHERE id = ?', body.replace(/"digest":"[^"]*"/g, '"digest":"digest"'), id);
  db.run("UPDATE machines SET body = json_set(body, '$.id', 'id')");
  db.run("UPDATE invitations SET code_hash = 'hash ' || rowid");
  db.run("UPDATE devices SET key_hash = 'hash ' || rowid");
  db.run("UPDATE audit_head SET mac = 'mac', stamp = 'stamp'");
  noteRestore(db, 1);
  // A fresh copy has no freed pages with the old text in them.
  db.run('VACUUM INTO ?', file);
  db.close();
}

const world = await startWorld();
try {
  await live(world);
  keep(world, path.join(import.meta.dirname, `fixtures/version-${MIGRATIONS.length}.db`));
} finally {
  await world.close();
}
