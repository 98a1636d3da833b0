import http from 'node:http';
import { json } from 'node:stream/consumers';

/** One running hook command. */
export type HookCall = {
  payload: unknown;
  respond(body: object): void;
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
        respond,
        onAbandoned: (listener) => void response.on('close', () => response.writableEnded || listener()),
      });
    } catch {
      response.writeHead(400).end();
    }
  });
  return server.listen(socket);
}
