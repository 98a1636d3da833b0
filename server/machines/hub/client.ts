import type { ClientHttp2Stream, OutgoingHttpHeaders } from 'node:http2';
import * as z from 'zod';
import { ERROR_CODES, orNull, Refusal } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Reply, Route, Sent } from '../../contract/route.ts';
import { type Carrier, carry, type Pipe } from '../link/pipe.ts';
import { type CallRoutes, callRoutes, HEADERS, STREAMS, WINDOW_BYTES } from '../link/protocol.ts';
import { parseFromMachine } from './person-ids.ts';

export type CallInput = { params?: object; query?: object; body?: unknown };

/** Calls a route on a machine. Its refusal is thrown as it is. */
export type Call = <Key extends keyof CallRoutes>(
  key: Key,
  actor: Actor | null,
  input: Sent<Key, CallRoutes[Key]> & CallInput,
) => Promise<Reply<CallRoutes[Key]>>;

/** The hub's end of one link. */
export type Client = Pick<Carrier, 'heardAt' | 'close' | 'closed'> & {
  call(key: string, actor: Actor | null, input: CallInput): Promise<unknown>;
  /** Gives `receive` each line of the feed, until the returned function is called. If the feed ends, so does the link. */
  follow(body: object, receive: (line: string) => void): () => void;
  dial(actor: Actor, sessionId: string, port: number): Promise<ClientHttp2Stream>;
  /** Later calls carry this time of the machine's. */
  noteBeat(at: number): void;
  /** The round trip, in milliseconds. */
  ping(): Promise<number>;
};

const TABLE: Record<string, Route> = callRoutes;
const Failure = z.object({ error: z.object({ code: z.enum(ERROR_CODES).catch('failed'), message: z.string() }) });
const NEWLINE = 10;

export async function openClient(name: string, pipe: Pipe, silenceMs: () => number): Promise<Client> {
  const { connect, constants } = await import('node:http2');
  const carrier = carry(pipe);
  const session = connect('http://machine', {
    createConnection: () => carrier.stream,
    settings: { enablePush: false, initialWindowSize: WINDOW_BYTES },
    maxSessionMemory: (4 * LIMITS.linkMessageBytes) / 2 ** 20,
  });
  session.once('connect', () => session.setLocalWindowSize(4 * WINDOW_BYTES));
  carrier.watch(session, silenceMs);
  let beat = 0;

  const lost = (): Refusal =>
    new Refusal('unavailable', `${name} went offline before it answered, so this may not have reached it.`);

  function request(method: string, path: string, actor: Actor | null, more?: OutgoingHttpHeaders): ClientHttp2Stream {
    if (session.destroyed || session.closed) throw lost();
    const who = actor && { [HEADERS.person]: actor.id, [HEADERS.via]: actor.via };
    const headers = { ':method': method, ':path': path, [HEADERS.beat]: beat, ...who, ...more };
    return session.request(headers, { endStream: false }).on('error', () => {});
  }

  const statusOf = (stream: ClientHttp2Stream): Promise<number> =>
    new Promise((resolve, reject) =>
      stream.once('response', (headers) => resolve(headers[':status'] ?? 0)).once('close', () => reject(lost())),
    );

  /** A reply that was cut short is no JSON. */
  async function jsonOf(stream: ClientHttp2Stream): Promise<unknown> {
    const chunks: Buffer[] = [];
    let bytes = 0;
    try {
      for await (const chunk of stream) {
        bytes += chunk.length;
        if (bytes > LIMITS.linkMessageBytes) break;
        chunks.push(chunk);
      }
      return parseFromMachine(Buffer.concat(chunks).toString());
    } catch {
      throw bytes > LIMITS.linkMessageBytes ? new Refusal('too_large', `${name} sent too large a reply.`) : lost();
    }
  }

  function parsed<Value>(schema: z.ZodType<Value>, json: unknown): Value {
    const result = schema.safeParse(json);
    if (result.success) return result.data;
    throw new Refusal('failed', `${name} sent a reply that this aipager cannot read. Update both to one version.`);
  }

  async function requireSuccess(stream: ClientHttp2Stream): Promise<void> {
    if ((await statusOf(stream)) === 200) return;
    const { code, message } = parsed(Failure, await jsonOf(stream)).error;
    // The app would take these for the end of its own sign-in.
    const isAboutSignIn = ['unauthorized', 'expired', 'device_unpaired'].includes(code);
    throw new Refusal(isAboutSignIn ? 'forbidden' : code, message);
  }

  return {
    heardAt: carrier.heardAt,
    close: carrier.close,
    closed: carrier.closed,
    noteBeat: (at) => (beat = at),
    ping: () => new Promise((resolve, reject) => session.ping((error, ms) => (error ? reject(lost()) : resolve(ms)))),
    async call(key, actor, { params = {}, query = {}, body }) {
      const [method = '', pattern = ''] = key.split(' ');
      const path = pattern.replace(/:(\w+)/g, (_, part) => encodeURIComponent(Reflect.get(params, part)));
      const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined));
      const isFile = body instanceof Uint8Array;
      const bytes = isFile ? body : Buffer.from(method === 'GET' ? '' : JSON.stringify(body ?? {}));
      const type = isFile ? 'application/octet-stream' : 'application/json';
      const stream = request(method, `${path}?${search}`, actor, {
        'content-type': type,
        'content-length': bytes.length,
      });
      await requireSuccess(stream.end(bytes));
      return parsed(TABLE[key]?.reply ?? z.never(), await jsonOf(stream));
    },
    follow(body, receive) {
      const stream = orNull(() => request('POST', STREAMS.feed, null).end(JSON.stringify(body)));
      let begun: Buffer[] = [];
      let bytes = 0;
      function read(chunk: Buffer): void {
        let from = 0;
        for (let end = chunk.indexOf(NEWLINE); end >= 0; from = end + 1, end = chunk.indexOf(NEWLINE, from)) {
          const line = Buffer.concat([...begun, chunk.subarray(from, end)]).toString();
          [begun, bytes] = [[], 0];
          if (!carrier.stream.destroyed && !stream?.closed) receive(line);
        }
        begun.push(chunk.subarray(from));
        bytes += chunk.length - from;
        if (bytes > LIMITS.linkMessageBytes) carrier.close();
      }
      stream?.on('data', read).on('close', carrier.close);
      return () => stream?.off('close', carrier.close).close(constants.NGHTTP2_CANCEL);
    },
    async dial(actor, sessionId, port) {
      const stream = request('POST', `${STREAMS.dial}?${new URLSearchParams({ sessionId, port: `${port}` })}`, actor);
      await requireSuccess(stream);
      return stream;
    },
  };
}
