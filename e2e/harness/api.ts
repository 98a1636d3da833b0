import { once } from 'node:events';
import WebSocket from 'ws';
import { until } from './until.ts';

export type Person = { id: number; name: string };
export type Api = ReturnType<typeof apiClient>;

/** The HTTP API, called as a script would. `get`, `post`, `patch` and `delete` throw on a refusal; `call` never does. */
export function apiClient(url: () => string, initData: () => string, headers: Record<string, string> = {}) {
  async function call(method: string, path: string, body?: unknown) {
    const isFile = body instanceof Uint8Array;
    const response = await fetch(new URL(path, url()), {
      method,
      headers: {
        authorization: `tma ${initData()}`,
        'content-type': isFile ? 'application/octet-stream' : 'application/json',
        ...headers,
      },
      body: isFile ? body : JSON.stringify(body),
    });
    return { status: response.status, body: await response.json() };
  }

  const checked = (method: string) => async (path: string, body?: unknown) => {
    const reply = await call(method, path, body);
    if (reply.status !== 200) throw new Error(`${method} ${path}: ${reply.status} ${JSON.stringify(reply.body)}`);
    return reply.body;
  };

  /** The live socket. With `auth` null it sends no first frame. */
  async function live(auth: object | null = {}) {
    const socket = new WebSocket(new URL('/api/live', url().replace('http', 'ws')), { headers });
    const frames = [];
    socket.on('message', (data) => frames.push(JSON.parse(String(data))));
    socket.on('error', () => {});
    const closed = new Promise<{ code: number; reason: string }>((resolve) =>
      socket.on('close', (code, reason) => resolve({ code, reason: String(reason) })),
    );
    await once(socket, 'open');
    const send = (frame: object) => socket.send(JSON.stringify(frame));
    if (auth) send({ type: 'auth', initData: initData(), device: headers['x-aipager-device'], ...auth });
    const frame = (match: (frame) => unknown) => until(`a frame where ${match}`, () => frames.find(match));
    return { socket, frames, closed, send, frame };
  }

  return { call, live, get: checked('GET'), post: checked('POST'), patch: checked('PATCH'), delete: checked('DELETE') };
}
