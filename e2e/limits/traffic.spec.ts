import { LIMITS } from '../../server/contract/limits.ts';
import { apiClient } from '../harness/api.ts';
import { entriesUnder } from '../harness/files.ts';
import { expect, OWNER, test, until, type World } from '../harness/world.ts';
import { connectRaw, postHead, refusal, repeat } from './raw.ts';

const ADMIN = { id: 1002, name: 'Admin' };
const hello = ({ type }) => type === 'hello';

/** Asks until the answer is a 429. Returns that, and how many requests came before it. */
async function askUntilTooFast(ask: () => Promise<{ status: number }>) {
  const replies = [];
  const tooFast = await until('a 429', async () => {
    replies.push(...(await repeat(500, ask)));
    return replies.find(({ status }) => status === 429);
  });
  return { tooFast, before: replies.filter(({ status }) => status !== 429).length };
}

function bytesOnDisk({ paths: { stateDir } }: World): number {
  return entriesUnder(stateDir).reduce((sum, { stat }) => sum + stat.size, 0);
}

test('one person’s requests and sockets are limited, and nobody else is affected', async ({ world }) => {
  const allowed_users = [
    { ...OWNER, role: 'owner' },
    { ...ADMIN, role: 'admin' },
  ];
  await world.configure({ telegram: { allowed_users }, security: { estop: { enabled: true } } });
  await world.start();
  const [owner, admin] = [world.api(), world.api(ADMIN)];

  const other = await owner.live();
  const sockets = [];
  for (let at = 0; at <= LIMITS.socketsPerPerson; at++) {
    sockets.push(await admin.live());
    await sockets[at].frame(hello);
  }
  expect(await sockets[0].closed).toEqual({ code: 4429, reason: 'too_fast' });
  for (const live of [sockets[1], other]) {
    live.send({ type: 'ping' });
    await live.frame(({ type }) => type === 'pong');
  }

  const { tooFast, before } = await askUntilTooFast(() => admin.call('GET', '/api/recap?since=0'));
  expect(tooFast).toMatchObject(refusal(429, `${LIMITS.requestsPerSecond} requests a second`));
  expect(before + sockets.length).toBeGreaterThanOrEqual(LIMITS.requestBurst);
  expect(await admin.call('POST', '/api/estop')).toMatchObject({ status: 200 });
  expect(await owner.call('GET', '/api/recap?since=0')).toMatchObject({ status: 200 });
  await until('the limit to lift', async () => (await admin.call('GET', '/api/recap?since=0')).status === 200);
});

test('strangers cannot lock the owner out, and what they can hold or write is bounded', async ({ world }) => {
  // The daemon writes by itself soon after its start: as the bot connects, for the search index, and for a backup.
  await world.configure({ security: { audit: { enabled: true } }, history: { backups: 0 } });
  await world.start();
  await until('the bot', () => world.log().includes('Connected as'));
  await until('the index', () => world.exists(`${world.paths.stateDir}/search.db-wal`));
  const owner = world.api();
  const ownersApp = await owner.live();
  await ownersApp.frame(hello);
  // It claims to be the owner, as a lock-out by name would need.
  const forged = world.initData().replace(/hash=\w{8}/, 'hash=00000000');
  const stranger = apiClient(
    () => world.appUrl,
    () => forged,
  );

  async function expectOwnerServed() {
    expect(await owner.call('GET', '/api/recap?since=0')).toMatchObject({ status: 200 });
    await (await owner.live()).frame(hello);
    expect(ownersApp.socket.readyState).toBe(ownersApp.socket.OPEN);
  }

  await test.step('refused sign-ins', async () => {
    const { tooFast, before } = await askUntilTooFast(() => stranger.call('GET', '/api/sessions'));
    expect(tooFast).toMatchObject(refusal(429, 'Too many refused sign-ins'));
    expect(before).toBeGreaterThanOrEqual(LIMITS.refusalBurst);
    await expectOwnerServed();

    const written = bytesOnDisk(world);
    await repeat(1000, (at) => stranger.call('GET', at % 2 ? '/api/sessions' : `/nothing-${at}`));
    expect(bytesOnDisk(world)).toBe(written);
    expect(world.log().match(/sign_in\.refused/g)).toHaveLength(LIMITS.refusalsLoggedPerHour);
  });

  await test.step('no body is read for them, on any route', async () => {
    for (const route of ['/api/sessions', '/api/sessions/1/attachments?name=a', '/api/nothing', '/nothing']) {
      const raw = await connectRaw(world, postHead(route, 'application/json', LIMITS.bodyBytes));
      await until(`a refusal of ${route}`, () => /^HTTP\/1.1 4/.test(raw.heard));
    }
  });

  await test.step('connections that never finish a request', async () => {
    const idle = await repeat(LIMITS.anonymousConnections + 100, () => connectRaw(world, 'GET /api/me HTTP/1.1\r\n'));
    await expectOwnerServed();
    // The oldest were closed with no reply, which a timeout would have had.
    await until('the oldest to be closed', () => idle.slice(0, 50).every(({ socket }) => socket.destroyed));
    expect(idle.slice(0, 50).map(({ heard }) => heard)).toEqual(Array(50).fill(''));
    expect(idle.at(-1).socket.destroyed).toBe(false);
    for (const { socket } of idle) socket.destroy();
  });

  await test.step('WebSockets that never sign in', async () => {
    const silent = await repeat(LIMITS.anonymousSockets + 50, () => stranger.live(null));
    await expectOwnerServed();
    const open = silent.filter(({ socket }) => socket.readyState === socket.OPEN);
    expect(open.length).toBeLessThanOrEqual(LIMITS.anonymousSockets);

    const wordy = await stranger.live({ initData: 'a'.repeat(3 * LIMITS.launchDataChars) });
    expect(await wordy.closed).toMatchObject({ code: 1009 });
    // Its time to sign in runs out first, so only the ping can close the other one before it.
    silent.push(await stranger.live(null));
    const pinging = await stranger.live(null);
    pinging.socket.ping();
    await Promise.race([pinging.closed, silent.at(-1).closed]);
    expect(pinging.socket.readyState).toBe(pinging.socket.CLOSED);
    await Promise.all(silent.map(({ closed }) => closed));
    expect(silent.flatMap(({ frames }) => frames)).toEqual([]);
  });
});

test('a client that stops reading or sending holds up nobody, and one that falls far behind is cut off', async ({
  world,
}) => {
  world.model.script('Stay busy', [() => new Promise(() => {})]);
  const session = await world.session();
  await session.send('Stay busy');
  await session.event(({ state }) => state === 'delivered');
  const api = world.api();
  const base = `/api/sessions/${session.id}`;
  const head = postHead(`${base}/attachments?name=a.bin`, 'application/octet-stream', 1000, world.initData());
  const upload = await connectRaw(world, `${head}only a part`);
  const [slow, quick] = [await api.live(), await api.live()];
  await Promise.all([slow.frame(hello), quick.frame(hello)]);
  slow.socket.pause();

  // Each round sends the text twice. Twice the limit leaves room for what the kernel holds.
  const text = 'word '.repeat(LIMITS.messageChars / 5);
  const rounds = Math.ceil(LIMITS.socketBacklogBytes / text.length);
  const told = (live) => live.frames.filter(({ event }) => event?.state === 'removed').length;
  for (let round = 0; round < rounds; round++) await api.delete(`${base}/messages/${(await session.send(text)).id}`);
  await until('every event on the other socket', () => told(quick) === rounds);

  slow.socket.resume();
  expect(await slow.closed).toMatchObject({ code: 1006 });
  expect(told(slow)).toBeLessThan(rounds);
  upload.socket.write(' '.repeat(1000 - 'only a part'.length));
  await until('the slow upload to be taken', () => upload.heard.startsWith('HTTP/1.1 200'));
});
