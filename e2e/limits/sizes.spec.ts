import fs from 'node:fs';
import path from 'node:path';
import { LIMITS } from '../../server/contract/limits.ts';
import { openDatabase } from '../../server/store/database.ts';
import { expect, test, until } from '../harness/world.ts';
import { connectRaw, postHead, refusal, repeat } from './raw.ts';

test('bodies, messages, uploads and the queue are taken up to their limits, and refused past them', async ({
  world,
}) => {
  world.model.script('Stay busy', [() => new Promise(() => {})]);
  const session = await world.session();
  await session.send('Stay busy');
  await session.event(({ state }) => state === 'delivered');
  const api = world.api();
  const base = `/api/sessions/${session.id}`;
  const send = (body: object) => api.call('POST', `${base}/messages`, body);
  const upload = (bytes: number) => api.call('POST', `${base}/attachments?name=a.bin`, new Uint8Array(bytes));

  await test.step('a body that is too large is refused before it has been sent', async () => {
    for (const [route, type, limit, words] of [
      ['messages', 'application/json', LIMITS.bodyBytes, 'A request may have 1 MB'],
      ['attachments?name=a.bin', 'application/octet-stream', LIMITS.uploadBytes, 'A file may have 20 MB'],
    ] as const) {
      const raw = await connectRaw(world, postHead(`${base}/${route}`, type, limit + 1, world.initData()));
      await until('the refusal', () => raw.heard.includes('}}'));
      expect(raw.heard).toMatch(new RegExp(`^HTTP/1.1 413[^]*${words}`));
    }
  });

  await test.step('so is one that does not say how large it is', async () => {
    const head = postHead(`${base}/messages`, 'application/json', 0, world.initData());
    const chunk = `${(LIMITS.bodyBytes + 1).toString(16)}\r\n${' '.repeat(LIMITS.bodyBytes + 1)}`;
    const raw = await connectRaw(world, head.replace('Content-Length: 0', 'Transfer-Encoding: chunked') + chunk);
    await until('the refusal', () => raw.heard.includes('}}'));
    expect(raw.heard).toContain('A request may have 1 MB');
  });

  await test.step('a message, also in the characters that take most room', async () => {
    const tooLong = 'a'.repeat(LIMITS.messageChars + 1);
    expect(await send({ text: tooLong })).toMatchObject(refusal(413, LIMITS.messageChars));
    expect(await api.call('POST', '/api/sessions', { name: 'b', cwd: world.project, prompt: tooLong })).toMatchObject(
      refusal(413, LIMITS.messageChars),
    );
    expect(await send({ text: '語'.repeat(LIMITS.messageChars) })).toMatchObject({ status: 200 });
  });

  await test.step('attachments', async () => {
    expect(await upload(LIMITS.uploadBytes)).toMatchObject({ status: 200 });
    const ids = (await repeat(LIMITS.attachmentsPerSession - 1, () => upload(1))).map(({ body }) => body.id);
    expect(await upload(1)).toMatchObject(refusal(413, `${LIMITS.attachmentsPerSession} attachments`));
    const folder = path.join(world.paths.attachmentsDir, session.id);
    expect(fs.readdirSync(folder)).toHaveLength(LIMITS.attachmentsPerSession);
    const withFiles = (count: number) => send({ text: 'Look', attachments: ids.slice(0, count) });
    expect(await withFiles(LIMITS.attachmentsPerMessage + 1)).toMatchObject(
      refusal(400, `${LIMITS.attachmentsPerMessage} attachments`),
    );
    expect(await withFiles(LIMITS.attachmentsPerMessage)).toMatchObject({ status: 200 });
  });

  await test.step('the queue, from the app and from the chat', async () => {
    const room = LIMITS.queuedPerSession - (await session.get()).queued;
    const replies = await repeat(room + 5, (at) => send({ text: `Note ${at}`, key: `note ${at}` }));
    const full = `${LIMITS.queuedPerSession} messages are already queued`;
    expect(replies.filter(({ status }) => status !== 200)).toMatchObject(Array(5).fill(refusal(429, full)));
    expect(await send({ text: 'Note 0', key: 'note 0' })).toEqual(replies[0]);
    world.telegram.user({ id: 1001 }).send('One more');
    await world.telegram.waitFor(1001, full);

    const page = await api.get(`${base}/events`);
    expect(page.events).toHaveLength(LIMITS.eventsPerPage);
    expect(page.more).toBe(true);
    expect(page.unsent).toHaveLength(LIMITS.queuedPerSession);
    await api.delete(`${base}/messages/${replies[0].body.id}`);
    expect(await send({ text: 'Now there is room' })).toMatchObject({ status: 200 });
  });
});

test('no session starts or resumes past the limit, and one does when another has ended', async ({ world }) => {
  const first = await world.session();
  await world.stop();
  // Copies of its record stand for the others: the daemon waits for their hosts, and a hundred Claudes would not fit.
  const db = openDatabase(world.paths.databaseFile);
  const copy = `INSERT INTO sessions (id, body) SELECT ?1, json_set(body, '$.id', ?1, '$.name', ?1,
    '$.conversation', NULL, '$.launch.at', ?2) FROM sessions WHERE id = ?3`;
  for (let at = 1; at < LIMITS.liveSessions; at++) db.run(copy, `copy-${at}`, Date.now() + 3_600_000, first.id);
  db.close();
  await world.start();

  const api = world.api();
  const start = () => api.call('POST', '/api/sessions', { name: 'one-more', cwd: world.project });
  const full = refusal(429, `${LIMITS.liveSessions} sessions are already running`);
  expect(await start()).toMatchObject(full);
  await api.delete(`/api/sessions/${first.id}`);
  expect(await start()).toMatchObject({ status: 200 });
  expect(await api.call('POST', `/api/sessions/${first.id}/restart`)).toMatchObject(full);
});
