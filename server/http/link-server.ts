import type { IncomingHttpHeaders } from 'node:http';
import type { Http2Server, Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { acrossLink, type KnownHub } from '../access/hub-people.ts';
import type { Rights } from '../access/rights.ts';
import { type ErrorReply, orNull, Refusal } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import type { Actor } from '../contract/rights.ts';
import type { Redactor } from '../guards/redactor.ts';
import { splice } from '../host/ports/splice.ts';
import type { Carrier } from '../machines/link/pipe.ts';
import {
  type CallRoutes,
  callRoutes,
  crossesLink,
  Follow,
  HEADERS,
  STREAMS,
  WINDOW_BYTES,
} from '../machines/link/protocol.ts';
import type { OpenFeed } from '../machines/linked/feed.ts';
import type { SessionServers } from '../previews/servers.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { buildApi } from './api.ts';
import { refusalFor } from './errors.ts';
import type { Handlers } from './handlers.ts';

type LinkServerDeps = Pick<Infrastructure, 'settings' | 'bus' | 'log'> & {
  hub: Pick<KnownHub, 'get'>;
  rights: Rights;
  redactor: Redactor;
  handlers: Handlers<CallRoutes>;
  openFeed: OpenFeed;
  sessionServers: SessionServers;
};

/** One link. `silenceMs` is the hub's, and is known once it follows the feed. */
type Link = { carrier: Carrier; silenceMs?: number; endFeed?(): void; onFollowed(): void };

const Caller = z.object({
  [HEADERS.person]: z.coerce.number().int().nonnegative(),
  [HEADERS.via]: z.enum(['app', 'chat', 'cli']),
  [HEADERS.beat]: z.coerce.number(),
});
const Dial = z.object({ sessionId: z.string(), port: z.coerce.number().int().min(1).max(65_535) });
const WITHOUT_ACTOR = new Set(['POST /link/estop', 'POST /link/notices/taken', 'POST /link/unlink']);
/** It has no role, and those routes do not look at it. */
const THE_HUB: Actor = { id: Number.MIN_SAFE_INTEGER, name: 'The hub', via: 'cli' };
const caller = { isAtMachine: false, recheck() {} };

/** Serves this machine's API to its hub, one link at a time. Resolves when the hub follows, or the link has ended. */
export function createLinkServer(deps: LinkServerDeps): (carrier: Carrier) => Promise<void> {
  const { settings, bus, log, hub, rights, redactor, handlers, openFeed, sessionServers } = deps;
  let server: Promise<Http2Server> | undefined;
  let link: Link | undefined;

  function actorOf(headers: IncomingHttpHeaders): Actor {
    const named = Caller.safeParse(headers).data;
    const person = named && rights.member(acrossLink(named[HEADERS.person]));
    if (!named || !person) throw new Refusal('forbidden', 'Your role has no folder on that machine. Ask an owner.');
    // An allow that lay in a buffer while this machine slept must not run now: its sender was told that it had failed.
    if (Date.now() - named[HEADERS.beat] > (link?.silenceMs ?? 0))
      throw new Refusal('unavailable', 'This took too long to reach its machine, so nothing was done. Try again.');
    return { ...person, via: named[HEADERS.via] };
  }

  function identify({ headers }: { headers: IncomingHttpHeaders }, key: string) {
    if (!hub.get() || !crossesLink(key))
      throw new Refusal('not_found', 'That machine does not offer this to its hub. It may need an update.');
    return { actor: WITHOUT_ACTOR.has(key) ? THE_HUB : actorOf(headers), caller };
  }

  async function feed(own: Link, request: Http2ServerRequest, response: Http2ServerResponse): Promise<void> {
    const follow = Follow.parse(await json(request));
    if (own !== link || response.stream.closed) return;
    own.endFeed?.();
    own.silenceMs = follow.silenceMs;
    const write = (line: string): void =>
      void (response.writableLength > LIMITS.linkMessageBytes ? own.carrier.close() : response.write(line));
    own.endFeed = openFeed(follow, write, own.carrier.close);
    own.onFollowed();
  }

  /** The connection lasts only as long as its viewer could open the preview. */
  async function dial(request: Http2ServerRequest, response: Http2ServerResponse): Promise<void> {
    const actor = actorOf(request.headers);
    const { sessionId, port } = Dial.parse(Object.fromEntries(new URL(request.url, 'http://hub').searchParams));
    const socket = await sessionServers.dial(actor, sessionId, port);
    const unsubscribe = bus.subscribe(({ type }) => {
      const matters = type === 'estop' || type === 'changed';
      if (matters && orNull(() => sessionServers.requireOpenable(actor, sessionId)) === null) socket.destroy();
    });
    response.writeHead(200);
    splice(socket.once('close', unsubscribe), request.stream);
  }

  function refuse(response: Http2ServerResponse, error: unknown): void {
    const { status, code, message } = refusalFor(error);
    const body: ErrorReply = { error: { code, message } };
    if (!response.headersSent && !response.stream.closed) response.writeHead(status).end(JSON.stringify(body));
  }

  /** Built with the first link, since most daemons never have one. */
  async function build(): Promise<Http2Server> {
    const { createServer } = await import('node:http2');
    const app = buildApi({ log, redactor, table: callRoutes, handlers, identify });
    await app.ready();
    const options = {
      settings: { initialWindowSize: WINDOW_BYTES },
      maxSessionMemory: (4 * LIMITS.linkMessageBytes) / 2 ** 20,
    };
    return createServer(options, (request, response) => {
      const path = request.url.split('?')[0];
      const streamed =
        path === STREAMS.dial
          ? dial(request, response)
          : path === STREAMS.feed && link && feed(link, request, response);
      if (streamed) streamed.catch((error: unknown) => refuse(response, error));
      else Reflect.apply(app.routing, app, [request, response]);
    });
  }

  return async (carrier) => {
    server ??= build();
    const built = await server;
    if (carrier.stream.destroyed) return;
    await new Promise<void>((onFollowed) => {
      const own: Link = { carrier, onFollowed };
      link?.endFeed?.();
      link = own;
      void carrier.closed.then(() => {
        if (link === own) own.endFeed?.();
        if (link === own) link = undefined;
        onFollowed();
      });
      built.once('session', (session) => {
        session.setLocalWindowSize(4 * WINDOW_BYTES);
        carrier.watch(session, () => settings.get().links.silence_seconds * 1000);
      });
      built.emit('connection', carrier.stream);
    });
  };
}
