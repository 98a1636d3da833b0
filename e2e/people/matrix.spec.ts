import { randomUUID } from 'node:crypto';
import { COMMANDS, TAPS } from '../../server/bot/actions.ts';
import { AppFrame } from '../../server/contract/live.ts';
import { routes } from '../../server/contract/routes.ts';
import { type Api, apiClient, type Person } from '../harness/api.ts';
import type { TestSession } from '../harness/session.ts';
import { expect, OWNER, test, until, type World } from '../harness/world.ts';
import { startTranscriber } from '../stand-ins/transcriber.ts';
import { anyMessage, type ChatRow, chatTable, TAKEN } from './chat-table.ts';
import { ROLES, type RoleName, routeTable, type Scene } from './route-table.ts';
import { ADMIN, addTeam, DEVELOPER, GUEST, STRANGER, VIEWER } from './team.ts';

/** Everything that can be done through the chat. */
const BOT_ACTIONS: string[] = [
  '/start',
  ...Object.keys(COMMANDS).map((name) => `/${name}`),
  ...TAPS.map((name) => `tap ${name}`),
  'send message',
  'send file',
  'reply to question',
  'reply to plan',
  'reply to call',
];

const MEMBERS: Record<RoleName, Person> = { viewer: VIEWER, developer: DEVELOPER, admin: ADMIN, owner: OWNER };
const reaches = (role: RoleName, least: RoleName) => ROLES.indexOf(role) >= ROLES.indexOf(least);
const names = (table: object) => Object.keys(table).sort();
const withoutCredentials = (world: World) =>
  apiClient(
    () => world.appUrl,
    () => '',
  );

test('every route, socket message and bot action meets every role, a stranger and no credentials', async ({
  world,
}) => {
  test.slow();
  await addTeam(world, {
    guest: { extends: 'admin', folders: [world.makeProject('other')] },
    notifications: { answers: false },
  });
  const ended = await world.session({ name: 'live' });
  await world.api().delete(`/api/sessions/${ended.id}`);
  const session = await world.session({ name: 'live' });
  world.model.script('Take a note', [
    { tool: 'Write', input: { file_path: `${world.project}/note.txt`, content: 'A\n' } },
  ]);
  const message = await session.send('Take a note');
  const request = await session.allow(await session.request());
  await session.turnOf(message);
  const scene = { project: world.project, live: session.id, ended: ended.id, request: request.id, message: message.id };

  await test.step('socket', () => crossFrames(world, session));
  await test.step('routes', () => crossRoutes(world, scene));
  await test.step('chat', () => crossChat(world, session));
});

async function crossRoutes(world: World, scene: Scene) {
  const table = routeTable(scene);
  expect(names(table), 'a row for each route').toEqual(names(routes));
  const [seen, wanted] = [{}, {}];
  for (const [key, { least, gives = 200, outsider, ids = [scene.live], query = '', body }] of Object.entries(table)) {
    const [method, pattern] = key.split(' ');
    const values = [...ids];
    const url = `${pattern.replace(/:\w+/g, () => String(values.shift()))}?${query}`;
    const callers: [string, Api, number][] = [
      ['no credentials', withoutCredentials(world), 401],
      ['stranger', world.api(STRANGER), 403],
      ['admin of another folder', world.api(GUEST), outsider ?? (least === 'owner' ? 403 : gives)],
      ...ROLES.map((role): [string, Api, number] => [
        role,
        world.api(MEMBERS[role]),
        reaches(role, least) ? gives : 403,
      ]),
    ];
    for (const [who, api, status] of callers) {
      const reply = await api.call(method, url, body);
      wanted[`${key} as ${who}`] = status;
      seen[`${key} as ${who}`] = reply.status === status ? status : `${reply.status} ${reply.body.error?.message}`;
    }
  }
  expect.soft(seen).toEqual(wanted);
  const [testRequest] = (await world.api().get('/api/approvals')).approvals;
  await world.api().post(`/api/approvals/${testRequest.id}`, { decision: 'deny' });
}

async function crossFrames(world: World, session: TestSession) {
  const table = {
    auth: { type: 'auth', initData: world.initData(OWNER) },
    watch: { type: 'watch', sessionId: session.id },
    follow: { type: 'follow', sessionId: session.id },
    shown: { type: 'shown', sessionId: session.id, turnId: 'none', as: 'answer' },
    ping: { type: 'ping' },
  };
  expect(names(table), 'a row for each frame').toEqual(AppFrame.options.map(({ shape }) => shape.type.value).sort());

  for (const frame of Object.values(table)) {
    const anonymous = await withoutCredentials(world).live(null);
    anonymous.send({ ...frame, initData: '' });
    const stranger = await world.api(STRANGER).live();
    stranger.send(frame);
    expect([(await anonymous.closed).code, (await stranger.closed).code], frame.type).toEqual([4401, 4403]);
    expect([...anonymous.frames, ...stranger.frames]).toEqual([]);
  }

  const members = Object.entries({ ...MEMBERS, guest: GUEST });
  const sockets = await Promise.all(members.map(([, person]) => world.api(person).live({ after: 0 })));
  for (const socket of sockets) for (const frame of Object.values(table)) socket.send(frame);
  await Promise.all(sockets.map((socket) => socket.frame(({ type }) => type === 'pong')));
  await session.run('Say a word', ['Marmalade']);
  for (const [at, [role, { id }]] of members.entries()) {
    const { frames, frame, send, socket } = sockets[at];
    send(table.ping);
    await frame(() => frames.filter(({ type }) => type === 'pong').length === 2);
    // The owner's launch data in a second `auth` has changed nothing.
    expect(frames.filter(({ type }) => type === 'hello')).toMatchObject([{ me: { id, role: { name: role } } }]);
    for (const words of [session.id, 'Marmalade', 'note.txt'])
      expect(JSON.stringify(frames).includes(words), `${role} is told ${words}`).toBe(role !== 'guest');
    socket.close();
  }
}

async function crossChat(world: World, session: TestSession) {
  const { telegram } = world;
  const key = randomUUID();
  const transcriber = await startTranscriber(key);
  const table = chatTable(world, session, { url: transcriber.url, key });
  expect(names(table), 'a row for each bot action').toEqual([...BOT_ACTIONS].sort());
  const REFUSED = /role may not|no longer does anything/;
  const ignored: { id: number }[] = [];

  async function tap(person: Person, row: ChatRow) {
    const [data, message] = await row.taps(person);
    return telegram.user(person).press({ ...anyMessage(person), ...message }, data);
  }

  async function say(person: Person, row: ChatRow) {
    const user = telegram.user(person);
    const sent = user.send(...(await row.says(person)));
    const replies = () => [
      ...(telegram.hasReaction(sent) ? [TAKEN] : []),
      ...user.messages().flatMap(({ id, text }) => (id > sent.id ? text : [])),
    ];
    return until('a reply', () => replies().find((text) => row.done.test(text) || REFUSED.test(text)), replies);
  }

  for (const [action, row] of Object.entries(table)) {
    if (row.taps) expect(await tap(STRANGER, row), action).toContain('not a member');
    else {
      const [text, options] = await row.says(STRANGER);
      // An anonymous admin of a linked group: Telegram vouches for no sender.
      const anonymous = { ...options, chat: -100, extra: { sender_chat: { id: -100, type: 'supergroup' } } };
      ignored.push(telegram.user(STRANGER).send(text, options), telegram.user(OWNER).send(text, anonymous));
    }
    for (const role of ROLES) {
      const told = await (row.taps ? tap : say)(MEMBERS[role], row);
      expect(told, `${action} as ${role}`).toMatch(reaches(role, row.least) ? row.done : REFUSED);
      if (reaches(role, row.least)) await row.undo?.();
    }
  }

  transcriber.close();
  expect(telegram.messages(STRANGER.id)).toEqual([]);
  expect(ignored.filter(telegram.hasReaction)).toEqual([]);
  expect(telegram.messages(-100).filter(({ replyTo }) => replyTo)).toEqual([]);
  const acted = (await session.events()).flatMap(({ author, answeredBy }) => (author ?? answeredBy)?.id ?? []);
  expect(new Set(acted)).toEqual(new Set([OWNER.id, ADMIN.id, DEVELOPER.id]));
}
