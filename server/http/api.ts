import Fastify, {
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
  type FastifySerializerCompiler,
} from 'fastify';
import { createSerializerCompiler, validatorCompiler, type ZodTypeProvider } from 'fastify-type-provider-zod';
import type { Logger } from 'pino';
import * as z from 'zod';
import { type ErrorReply, Refusal } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import type { Actor } from '../contract/rights.ts';
import type { Route } from '../contract/route.ts';
import type { Redactor } from '../guards/redactor.ts';
import { refusalFor } from './errors.ts';
import type { Caller, Handlers } from './handlers.ts';

/** Names the actor of a request, or throws the refusal. It runs before the body is read. */
export type Identify = (request: FastifyRequest, key: string, route?: Route) => { actor: Actor; caller: Caller };

/** The handler for a call that concerns a linked machine, or nothing. `machine` is the one that the query names. */
export type Reroute = (
  key: string,
  params: unknown,
  machine: string | undefined,
) => ((call: never) => unknown) | undefined;

const UPLOAD = 'POST /api/sessions/:id/attachments';
/** Enough for the largest upload on a slow phone connection. */
const REQUEST_MS = 5 * 60_000;
const JSON_HEADERS = { 'content-type': 'application/json; charset=utf-8', 'cache-control': 'no-store' };

const TextParams = z.record(z.string(), z.string().min(1));

type ApiDeps<Table extends Record<string, Route>> = {
  log: Logger;
  redactor: Redactor;
  table: Table;
  handlers: Handlers<Table>;
  identify: Identify;
  /** On a hub. Without it, the server has only its own machine. */
  reroute?: Reroute;
};

/** A server for a table of routes: sign-in, validation, errors and the leak detector, each in one place. */
export function buildApi<Table extends Record<string, Route>>(deps: ApiDeps<Table>): FastifyInstance {
  const { log, redactor, table, handlers, identify, reroute } = deps;
  // A reply is redacted after it is validated, since a redaction may break its format.
  const replacer = (key: string, value: unknown): unknown => (key === '' ? redactor.redactValue(value) : value);
  const serializerCompiler: FastifySerializerCompiler<z.ZodType> = (route) =>
    createSerializerCompiler(table[`${route.method} ${route.url}`]?.unredacted ? {} : { replacer })(route);
  const app = Fastify({
    bodyLimit: LIMITS.bodyBytes,
    requestTimeout: REQUEST_MS,
    forceCloseConnections: true,
    frameworkErrors: refuse,
    // Given here, they keep Fastify from loading its own, which are larger than the rest of it. Its types know only those.
    schemaController: {
      compilersFactory: {
        buildValidator: () => validatorCompiler as never,
        buildSerializer: () => serializerCompiler as never,
      },
    },
  });
  const identities = new WeakMap<FastifyRequest, ReturnType<Identify> & { machine?: string }>();

  function refuse(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
    const refusal = refusalFor(error, `${request.method} ${request.routeOptions.url}` === UPLOAD);
    if (refusal !== error && refusal.status >= 500)
      log.error({ err: error, route: request.routeOptions.url }, 'a request failed');
    // With a secret replaced, it would no longer be what was meant.
    const meant = refusal.meant?.filter((text) => redactor.redact(text) === text);
    const body: ErrorReply = {
      error: { code: refusal.code, message: redactor.redact(refusal.message.slice(0, LIMITS.previewChars)), meant },
    };
    // Fastify would hang up, and a client that is still sending would see a broken pipe instead of the refusal.
    if (refusal.code === 'too_large') reply.removeHeader('connection');
    reply.code(refusal.status).headers(JSON_HEADERS).send(JSON.stringify(body));
  }

  function notFound(request: FastifyRequest): never {
    if (request.url.startsWith('/api')) identify(request, '');
    throw new Refusal('not_found', 'There is no such route.');
  }

  // Scripts often send the JSON header on a request that has no body.
  const parseJson = app.getDefaultJsonParser('error', 'error');
  app.addContentTypeParser('application/json', { parseAs: 'string' }, (request, body, done) =>
    body.length === 0 ? done(null, undefined) : parseJson(request, String(body), done),
  );
  app.addContentTypeParser('application/octet-stream', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
  app.setErrorHandler(refuse);
  app.setNotFoundHandler(notFound);
  // Otherwise the body would be read first, and held for as long as an anonymous client takes to send it.
  app.addHook('onRequest', (request, _, done) => (request.is404 ? notFound(request) : done()));

  for (const [key, route] of Object.entries(table)) {
    const [method = '', url = ''] = key.split(' ');
    const handle = handlers[key];
    if (!handle) throw new Error(`${key} has no handler.`);
    const { params = TextParams, query, body, reply } = route;
    app.withTypeProvider<ZodTypeProvider>().route({
      method,
      url,
      bodyLimit: key === UPLOAD ? LIMITS.uploadBytes : LIMITS.bodyBytes,
      schema: { params, ...(query && { querystring: query }), ...(body && { body }), response: { 200: reply } },
      onRequest(request, _, done) {
        // Read here, since validation drops it from the query.
        const machine = Reflect.get(Object(request.query), 'machine')?.toString() || undefined;
        identities.set(request, { ...identify(request, key, route), machine });
        done();
      },
      preValidation(request, _, done) {
        request.body ??= {};
        done();
      },
      async handler(request, response) {
        const { params, query, body } = request;
        response.headers(JSON_HEADERS);
        const { machine, ...identity } = identities.get(request) ?? {};
        return Reflect.apply(reroute?.(key, params, machine) ?? handle, undefined, [
          { ...identity, params, query, body },
        ]);
      },
    });
  }
  return app;
}
