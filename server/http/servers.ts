import fs from 'node:fs';
import type { Socket } from 'node:net';
import path from 'node:path';
import serveFiles from '@fastify/static';
import websocket from '@fastify/websocket';
import type { FastifyInstance } from 'fastify';
import { PACKAGE_DIR } from '../config/paths.ts';
import { controlRoutes } from '../contract/control.ts';
import { messageOf, Refusal } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import { LOCAL_OWNER } from '../contract/rights.ts';
import { routes } from '../contract/routes.ts';
import { buildApi } from './api.ts';
import type { Core } from './core.ts';
import type { Live } from './live.ts';
import { controlHandlers } from './routes/control.ts';
import { apiHandlers } from './routes/index.ts';
import { limitStrangers } from './strangers.ts';

/** Telegram's web clients show a Mini App in a frame. */
const PAGE_HEADERS = {
  'content-security-policy':
    "default-src 'self'; img-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors https://web.telegram.org",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
};

/** The app and its API on 127.0.0.1. Only the bundle and the health check are public. */
export async function servePort(core: Core, live: Live, port: number): Promise<FastifyInstance> {
  const strangers = limitStrangers<Socket>(LIMITS.anonymousConnections, (socket) => socket.destroy());
  const app = buildApi(core, {
    table: routes,
    handlers: apiHandlers(core),
    identify({ headers, socket }, key, route) {
      const initData = /^tma (.*)$/i.exec(headers.authorization ?? '')?.[1];
      const device = headers['x-aipager-device']?.toString();
      const { actor } = core.access.signIn({ initData, device, headers, unpaired: route?.unpaired, route: key });
      strangers.delete(socket);
      return actor;
    },
  });
  app.server.on('connection', (socket) => strangers.add(socket.on('close', () => strangers.delete(socket))));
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
  app.get('/healthz', () => ({ ok: true }));
  app.get('/api/live', { websocket: true }, (webSocket, { raw, socket }) => {
    // From here on it counts among the WebSockets.
    strangers.delete(socket);
    live.accept(webSocket, raw);
  });
  await app.listen({ host: '127.0.0.1', port }).catch((error: unknown) => {
    const cause = /EADDRINUSE/.test(messageOf(error)) ? 'is in use' : `cannot be opened (${messageOf(error)})`;
    throw new Refusal('failed', `Port ${port} ${cause}. Pick another with \`aipager miniapp enable --port\`.`);
  });
  return app;
}

/** The same API and the CLI's own routes, for the owner at the machine: only they can reach the socket's folder. */
export async function serveControl(core: Core): Promise<FastifyInstance> {
  const app = buildApi(core, {
    table: { ...routes, ...controlRoutes },
    handlers: { ...apiHandlers(core), ...controlHandlers(core) },
    identify: () => ({ ...LOCAL_OWNER, via: 'cli' }),
  });
  fs.rmSync(core.paths.controlSocket, { force: true });
  await app.listen({ path: core.paths.controlSocket });
  fs.chmodSync(core.paths.controlSocket, 0o600);
  return app;
}
