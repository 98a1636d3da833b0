import net from 'node:net';
import type { HookCall } from './endpoint.ts';

/** Ends every reply. It is white space to a JSON reader, and `JSON.stringify` never writes it. */
export const REPLY_END = '\t';

/** The last characters of a payload. The hook's side stays open after them, so that its closing means it was ended. */
const MAY_BE_WHOLE = /[}\n]$/;

/**
 * Serves the hooks that come through socat: one line of JSON each way, on a connection of its own. Any failure closes
 * the connection with no reply, on which the gate's hook blocks the call.
 */
export function serveHookLines(socket: string, hook: (call: HookCall) => void): net.Server {
  return net.createServer((connection) => receive(connection, hook)).listen(socket);
}

function receive(connection: net.Socket, hook: (call: HookCall) => void): void {
  let received = '';
  let isAnswered = false;

  function respond(body: object): void {
    isAnswered = true;
    connection.end(JSON.stringify(body) + REPLY_END);
  }

  function read(piece: string): void {
    received += piece;
    if (!MAY_BE_WHOLE.test(piece)) return;
    let payload: unknown;
    try {
      payload = JSON.parse(received);
    } catch {
      if (piece.endsWith('\n')) connection.destroy();
      return;
    }
    received = '';
    connection.off('data', read);
    try {
      hook({
        payload,
        respond,
        onAbandoned: (listener) => void connection.on('close', () => isAnswered || listener()),
      });
    } catch {
      connection.destroy();
    }
  }

  connection
    .setEncoding('utf8')
    .on('data', read)
    .on('error', () => connection.destroy());
}
