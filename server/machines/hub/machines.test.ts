import { once } from 'node:events';
import fs from 'node:fs';
import http2 from 'node:http2';
import os from 'node:os';
import { Duplex, PassThrough } from 'node:stream';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createRights } from '../../access/rights.ts';
import { openSettings } from '../../config/settings.ts';
import { createBus } from '../../store/bus.ts';
import { openDatabase } from '../../store/database.ts';
import { STREAMS } from '../link/protocol.ts';
import RECORDED from './fixtures/feed.json' with { type: 'json' };
import { createMachines } from './machines.ts';
import { createMachineStore } from './store.ts';

const DEV = { id: 1001, name: 'Dev', via: 'app' } as const;
const sessionOf = (id: string) => ({ ...RECORDED.session, id });
const requestOf = (id: string, sessionId: string) => ({ approval: { ...RECORDED.approval, id, sessionId }, cards: {} });
const eventOf = (sessionId: string, rev = 1) => ({
  id: rev,
  sessionId,
  rev,
  position: rev,
  at: 0,
  type: 'reply',
  text: 'Hi',
  final: true,
});
const noticeOf = (sessionId: string) => ({ type: 'trouble', key: 'k', sessionId, authors: [], text: 'Look' });

function makeHub(onNotice = () => {}) {
  const folder = fs.mkdtempSync(`${os.tmpdir()}/aipager-hub-`);
  fs.writeFileSync(
    `${folder}/config.yaml`,
    'machines: [{ name: one }, { name: two }]\nlinks: { silence_seconds: 600 }\n',
  );
  const settings = openSettings({ configFile: `${folder}/config.yaml` });
  const db = openDatabase(':memory:');
  const [events, notices] = [[], []];
  const machines = createMachines({
    ...{
      settings,
      db,
      bus: createBus(db, () => {}),
      log: pino({ enabled: false }),
      rights: createRights(settings, folder),
    },
    estop: { state: () => ({ engaged: false }) },
    notifyChat(notice) {
      onNotice();
      notices.push(notice);
    },
    isOwn: (_, id) => id === 'own',
  });
  machines.bus.subscribe((event) => events.push(event));
  onTestFinished(() => {
    machines.close();
    fs.rmSync(folder, { recursive: true });
  });

  /** A machine that says whatever the test has it say. */
  async function connect(name: string, snapshot: object, answer = (_, response) => response.end('{"ok":true}')) {
    const [up, down] = [new PassThrough(), new PassThrough()];
    const server = http2.createServer((request, response) =>
      request.url === STREAMS.feed ? server.emit('feed', response) : answer(request, response),
    );
    server.emit(
      'connection',
      Duplex.from({ readable: down, writable: up }).on('error', () => {}),
    );
    const machine = machines.find(name);
    const ended = machine.connection.use({ input: up, output: down, close() {} }).catch((error) => error.message);
    const [feed] = await once(server, 'feed');
    const send = (...frames: object[]) => feed.write(frames.map((frame) => `${JSON.stringify(frame)}\n`).join(''));
    const estop = { engaged: false, resumeNeedsCode: false };
    send({
      type: 'snapshot',
      people: [],
      sessions: [],
      requests: [],
      estop,
      problems: [],
      outside: 0,
      rev: 0,
      missed: [],
      ...snapshot,
    });
    await machine.connection.ready();
    return { machine, send, ended, cut: () => up.destroy() };
  }
  return { db, machines, events, notices, connect };
}

test("a machine cannot speak of the hub's sessions and requests, or of another machine's", async () => {
  const { machines, events, notices, connect } = makeHub();
  await connect('one', { sessions: [sessionOf('a')], requests: [requestOf('ra', 'a')] });
  const { send, machine } = await connect('two', {
    sessions: ['own', 'a', 'b'].map(sessionOf),
    requests: [requestOf('ra', 'b')],
  });
  events.length = 0;
  notices.length = 0;
  for (const id of ['own', 'a'])
    send(
      { type: 'session', session: sessionOf(id) },
      { type: 'event', event: eventOf(id) },
      { type: 'request', request: requestOf('new', id) },
      { type: 'request', request: requestOf(id === 'own' ? id : 'ra', 'b') },
      { type: 'notice', seq: 1, notice: noticeOf(id) },
      { type: 'changed', topic: 'changes', sessionId: id },
    );
  send({ type: 'of a later version' }, { type: 'session', session: { ...sessionOf('b'), machine: 'one' } });
  await vi.waitUntil(() => events.length > 0, { timeout: 30_000 });
  expect(events).toMatchObject([{ type: 'session', session: { id: 'b', machine: 'two' } }]);
  expect(notices).toEqual([]);
  expect([machines.ofSession('a').name, machines.ofRequest('ra').name, machines.ofSession('own')]).toEqual([
    'one',
    'one',
    undefined,
  ]);
  expect(() => machine.adopt(sessionOf('a'))).toThrow('not its own');
});

test('a frame that cannot be read ends the link with the cause, and a request that has vanished is closed', async () => {
  const { events, connect } = makeHub();
  const first = await connect('one', { sessions: [sessionOf('a')], requests: [requestOf('ra', 'a')] });
  first.send({ type: 'request', request: {} });
  expect(await first.ended).toContain('Update both');
  await connect('one', { sessions: [sessionOf('a')], missed: [eventOf('a', 5)] });
  expect(events.slice(-3)).toMatchObject([
    { type: 'machines', outdates: 'all' },
    { type: 'event', event: { rev: 5 } },
    { type: 'approval_closed', approval: { id: 'ra' }, outcome: { result: 'withdrawn' } },
  ]);
});

test('a session that begins, ends or is resumed is stored before anyone hears of it', async () => {
  const { db, machines, connect } = makeHub();
  const { send } = await connect('one', {});
  const stored = [];
  machines.bus.subscribe(({ type }) => type === 'session' && stored.push(createMachineStore(db).sessions('one')));
  const live = sessionOf('a');
  const ended = { ...live, status: 'ended', ended: { reason: 'It was killed.', failed: true } };
  send(...[live, ended, live].map((session) => ({ type: 'session', session })));
  await vi.waitUntil(() => stored.length === 3, { timeout: 30_000 });
  expect(stored.map(([session]) => session?.status)).toEqual([live.status, 'ended', live.status]);
});

test('an outcome whose card cannot be stored is not kept without it, and comes again with the next link', async () => {
  let isFull = false;
  const { db, notices, connect } = makeHub(() => {
    if (isFull) throw new Error('The disk is full.');
  });
  const [sessions, open] = [[sessionOf('a')], requestOf('ra', 'a')];
  const closed = { ...open, approval: { ...open.approval, outcome: { result: 'allowed', by: DEV } } };
  const first = await connect('one', { sessions, requests: [open] });
  isFull = true;
  first.send({ type: 'request', request: closed });
  await first.ended;
  expect([[...first.machine.mirror.requests.keys()], createMachineStore(db).openRequests('one').length]).toEqual([
    ['ra'],
    1,
  ]);

  [isFull, notices.length] = [false, 0];
  await connect('one', { sessions, requests: [closed] });
  expect([first.machine.mirror.requests.size, notices]).toEqual([0, [{ type: 'request', id: 'ra' }]]);
});

test('a message whose reply is lost goes out again as the same one, no longer interrupts, and shows its refusal', async () => {
  const { notices, connect } = makeHub();
  const bodies = [];
  const noting = (then) => async (request, response) => {
    bodies.push(JSON.parse(await request.reduce((all, chunk) => all + chunk, '')));
    then(response);
  };
  const snapshot = { sessions: [sessionOf('a')] };
  const first = await connect(
    'one',
    snapshot,
    noting(() => first.cut()),
  );
  const { waiting } = first.machine;
  const { id } = await waiting.send(DEV, 'a', { text: 'Stop that', interrupt: true });
  await first.ended;
  expect(() => waiting.withdraw('a', id)).toThrow('may have reached one');

  const refusal = JSON.stringify({ error: { code: 'conflict', message: 'It has ended.' } });
  await connect(
    'one',
    snapshot,
    noting((response) => response.writeHead(409).end(refusal)),
  );
  await vi.waitUntil(() => notices.length > 0, { timeout: 30_000 });
  const sent = { id, key: bodies[0].key, text: 'Stop that' };
  expect(bodies).toEqual([{ ...sent, interrupt: true }, sent]);
  expect(waiting.unsent('a')).toMatchObject([{ messageId: id, state: 'failed', error: 'It has ended.' }]);
  expect(notices).toMatchObject([{ type: 'trouble', authors: [DEV], detail: 'Stop that' }]);
  const trouble = () => first.machine.sessionOf(sessionOf('a')).trouble;
  expect(trouble()).toMatchObject({ kind: 'message', messageId: id });
  waiting.withdraw('a', id);
  expect(trouble()).toBeNull();
});
