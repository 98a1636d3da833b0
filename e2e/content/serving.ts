import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import WebSocket from 'ws';
import { freePort, REPOSITORY } from '../harness/machine.ts';
import type { TestSession } from '../harness/session.ts';
import { bash, type World } from '../harness/world.ts';

/** Answers with the request's headers, and tries to set cookies and to be cached. */
const SERVER = `const server = require('http').createServer(({ url, headers }, response) => {
  if (url === '/quit') process.exit();
  const location = 'http://localhost:' + process.argv[2] + '/signed-in';
  const cookies = ['own=1; Domain=localhost', 'aipager-preview-1=planted'];
  response.writeHead(url === '/login' ? 302 : 200, { location, 'set-cookie': cookies, 'cache-control': 'public, max-age=60' });
  response.end(JSON.stringify(headers));
});
new (require('./ws').Server)({ server }).on('connection', (peer) => peer.send('hello'));
server.listen(process.argv[2], '127.0.0.1');`;

export const portsOf = async (world: World, session: TestSession) =>
  (await world.api().get(`/api/sessions/${session.id}/servers`)).servers.map(({ port }) => port);

export async function serving(
  world: World,
  command = (port: number) => bash(`node server.js ${port}`, { run_in_background: true }),
  start = () => world.session(),
  /** Whose API reaches the session. */
  hub = world,
) {
  fs.cpSync(`${REPOSITORY}/node_modules/ws`, `${world.project}/ws`, { recursive: true });
  world.write('server.js', SERVER);
  const [session, port] = [await start(), await freePort()];
  await session.run('Serve', [command(port)]);
  await session.wait('the server', async () => (await portsOf(hub, session)).includes(port));
  return { session, port, route: `/api/sessions/${session.id}/previews` };
}

/** A browser with one cookie. `local` stands for the proxy in front of an address. */
export async function visit(address: string, local = new URL(address).origin) {
  let cookie = '';
  async function get(path: string, headers = {}) {
    const [response] = await once(
      http.get(local + path, { agent: false, headers: { cookie, ...headers } }),
      'response',
    );
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  }
  const entered = await get(address.slice(new URL(address).origin.length));
  cookie = entered.headers['set-cookie']?.[0].split(';')[0] ?? '';
  async function socket(origin = new URL(address).origin) {
    const opened = new WebSocket(local.replace('http', 'ws'), { origin, headers: { cookie } });
    const closed = new Promise((resolve) => opened.on('close', resolve));
    await once(opened, 'message');
    return { closed };
  }
  return { entered, cookie, get, socket };
}

export const shut = (browser: Awaited<ReturnType<typeof visit>>) =>
  browser.get('/').then(
    ({ status }) => status === 403,
    (error) => /ECONN(REFUSED|RESET)/.test(error.code),
  );
