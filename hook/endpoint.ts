import http from 'node:http';
import { json } from 'node:stream/consumers';

/** One running hook command. */
export type HookCall = {
  payload: unknown;
  /** The path and query that it was posted to. */
  url?: string;
  respond(body: object): void;
  /** Sends a few bytes ahead of the response, for a hook that gives up on a silent server. */
  keepAlive?(): void;
  /** Claude Code ended the command before it had a response. */
  onAbandoned(listener: () => void): void;
};

export type HookListeners = { hook(call: HookCall): void; status(payload: unknown): void };

/** Serves a session's hooks. Any failure is an HTTP error, on which the gate's hook blocks the call. */
export function serveHooks(socket: string, listeners: HookListeners): http.Server {
  const server = http.createServer({ requestTimeout: 0 }, async (request, response) => {
    const respond = (body: object): void => void response.end(JSON.stringify(body));
    try {
      const payload = await json(request);
      if (request.url === '/status') {
        listeners.status(payload);
        return respond({});
      }
      listeners.hook({
        payload,
        url: request.url,
        respond,
        keepAlive: () => void response.write('\r'.repeat(8)),
        onAbandoned(listener) {
          if (response.closed) setImmediate(listener);
          else response.on('close', () => response.writableEnded || listener());
        },
      });
    } catch {
      response.writeHead(400).end();
    }
  });
  return server.listen(socket);
}
