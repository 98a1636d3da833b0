import fs from 'node:fs';
import type { Socket } from 'node:net';
import path from 'node:path';
import type { Duplex } from 'node:stream';
import serveFiles from '@fastify/static';
import websocket from '@fastify/websocket';
import type { FastifyInstance } from 'fastify';
import type { Access } from '../access/access.ts';
import { PACKAGE_DIR } from '../config/paths.ts';
import { controlRoutes, linkingRoutes } from '../contract/control.ts';
import { messageOf, Refusal } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import { LOCAL_OWNER } from '../contract/rights.ts';
import { type Routes, routes } from '../contract/routes.ts';
import type { Redactor } from '../guards/redactor.ts';
import { LINK_UPGRADE } from '../machines/link/opening.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { limitAnonymous } from './anonymous-connections.ts';
import { buildApi, type Reroute } from './api.ts';
import type { Downloads } from './downloads.ts';
import type { Handlers } from './handlers.ts';
import type { Live } from './live.ts';

/** Telegram's web clients show a Mini App in a frame. Pictures are `data:` addresses, which have no origin even as a page. */
const PAGE_HEADERS = {
  'content-security-policy':
    "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors https://web.telegram.org",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
};

type PortDeps = Pick<Infrastructure, 'log'> & {
  redactor: Redactor;
  access: Access;
  live: Live;
  downloads: Downloads;
  handlers: Handlers<Routes>;
  reroute: Reroute;
};
type ControlDeps = Pick<Infrastructure, 'paths' | 'log'> & {
  redactor: Redactor;
  handlers: Handlers<Routes & typeof controlRoutes & typeof linkingRoutes>;
  reroute: Reroute;
  /** `joining` is the name that `aipager link --join` was given. */
  acceptLink(socket: Duplex, joining: string | null): void;
};

/** The app and its API on 127.0.0.1. Only the bundle, the health check and downloads need no sign-in. */
export async function servePort(
  { log, redactor, access, live, downloads, handlers, reroute }: PortDeps,
  port: number,
): Promise<FastifyInstance> {
  const anonymous = limitAnonymous<Socket>(LIMITS.anonymousConnections, (socket) => socket.destroy());
  const app = buildApi({
    ...{ log, redactor, table: routes, handlers, reroute },
    identify({ headers, socket }, key, route) {
      const initData = /^tma (.*)$/i.exec(headers.authorization ?? '')?.[1];
      const device = headers['x-aipager-device']?.toString();
      const { actor } = access.signIn({ initData, device, headers, unpaired: route?.unpaired, route: key });
      anonymous.delete(socket);
      const isAtMachine = [`http://127.0.0.1:${port}`, `http://localhost:${port}`].includes(headers.origin ?? '');
      const recheck = (now = headers): void => void access.recheck({ initData, device, headers: now });
      return { actor, caller: { isAtMachine, device, recheck } };
    },
  });
  app.server.on('connection', (socket) => anonymous.add(socket.on('close', () => anonymous.delete(socket))));
  await app.register(websocket, { options: { maxPayload: 2 * LIMITS.launchDataChars } });
  await app.register(serveFiles, {
    root: path.join(PACKAGE_DIR, 'dist/web'),
    preCompressed: true,
    cacheControl: false,
    setHeaders(reply, file) {
      const isHashed = path.basename(path.dirname(file)) === 'assets';
      reply.headers({
        ...PAGE_HEADERS,
        'cache-control': isHashed ? 'public, max-age=31536000, immutable' : 'no-cache',
      });
    },
  });
  downloads.serve(app);
  app.get('/healthz', () => ({ ok: true }));
  app.get('/api/live', { websocket: true }, (webSocket, { raw, socket }) => {
    // From here on it counts among the WebSockets.
    anonymous.delete(socket);
    live.accept(webSocket, raw);
  });
  await app.listen({ host: '127.0.0.1', port }).catch((error: unknown) => {
    const cause = /EADDRINUSE/.test(messageOf(error)) ? 'is in use' : `cannot be opened (${messageOf(error)})`;
    throw new Refusal('failed', `Port ${port} ${cause}. Pick another with \`aipager miniapp enable --port\`.`);
  });
  return app;
}

/** The same API and the CLI's own routes, for the owner at the machine: only they can reach the socket's folder. */
export async function serveControl({
  paths,
  log,
  redactor,
  handlers,
  reroute,
  acceptLink,
}: ControlDeps): Promise<FastifyInstance> {
  const table = { ...routes, ...controlRoutes, ...linkingRoutes };
  const owner = { actor: { ...LOCAL_OWNER, via: 'cli' }, caller: { isAtMachine: true, recheck() {} } } as const;
  const app = buildApi({ log, redactor, table, handlers, reroute, identify: () => owner });
  app.server.on('upgrade', ({ url = '' }, socket) => {
    const { pathname, searchParams } = new URL(url, 'http://control');
    if (pathname !== LINK_UPGRADE) return void socket.destroy();
    acceptLink(socket, searchParams.get('join'));
    socket.write('HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: aipager-link\r\n\r\n');
  });
  fs.rmSync(paths.controlSocket, { force: true });
  await app.listen({ path: paths.controlSocket });
  fs.chmodSync(paths.controlSocket, 0o600);
  return app;
}
