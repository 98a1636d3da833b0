import { once } from 'node:events';
import net from 'node:net';
import { expect, type World } from '../harness/world.ts';

/** A connection that sends only what it is given, and keeps what it hears. */
export async function connectRaw(world: World, sent = '') {
  const socket = net.connect(world.port, '127.0.0.1').on('error', () => {});
  const connection = { socket, heard: '' };
  socket.on('data', (data) => (connection.heard += data));
  await once(socket, 'connect');
  socket.write(sent);
  return connection;
}

/** The head of a POST whose body has yet to come. */
export const postHead = (route: string, type: string, bytes: number, initData = ''): string =>
  `POST ${route} HTTP/1.1\r\nHost: aipager\r\nAuthorization: tma ${initData}\r\nContent-Type: ${type}\r\nContent-Length: ${bytes}\r\n\r\n`;

/** Does something so many times, a few at once. */
export async function repeat<Result>(times: number, work: (at: number) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (let from = 0; from < times; from += 50)
    results.push(
      ...(await Promise.all(Array.from({ length: Math.min(50, times - from) }, (_, at) => work(from + at)))),
    );
  return results;
}

export const refusal = (status: number, words: string | number) => ({
  status,
  body: { error: { message: expect.stringContaining(String(words)) } },
});
