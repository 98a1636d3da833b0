import type { Http2Session } from 'node:http2';
import { Duplex, type Readable, type Writable } from 'node:stream';

/** The bytes of one link: the standard streams of an `ssh`, or the socket of an `aipager link`. */
export type Pipe = { input: Readable; output: Writable; close(): void };

/** An HTTP/2 session on a pipe. */
export type Carrier = {
  stream: Duplex;
  /** Pings the session from now on, and ends the link once nothing at all has come for `silenceMs`. */
  watch(session: Http2Session, silenceMs: () => number): void;
  /** When bytes last came. */
  heardAt(): number;
  close(): void;
  closed: Promise<void>;
};

/** Silence is counted in ticks and not by the clock, so that a stall of this process is not held against the other. */
export const TICKS = 3;

export function pipeOfSocket(socket: Duplex): Pipe {
  socket.on('error', () => socket.destroy());
  return { input: socket, output: socket, close: () => socket.destroy() };
}

/** Waits for the next bytes, and leaves them in the pipe. False if it ends first. */
export async function isSpokenOn({ input }: Pipe): Promise<boolean> {
  try {
    for await (const chunk of input.iterator({ destroyOnReturn: false })) {
      input.unshift(chunk);
      return true;
    }
  } catch {
    // A pipe that breaks has ended.
  }
  return false;
}

export function carry({ input, output, close: closePipe }: Pipe): Carrier {
  let heardAt = Date.now();
  let silentTicks = 0;
  let timer: NodeJS.Timeout | undefined;
  const stream = new Duplex({
    read: () => void input.resume(),
    // A failed write is followed by the end of the input.
    write: (chunk, _, done) => void output.write(chunk, () => done()),
  });
  const close = (): void => void stream.destroy();
  const closed = new Promise<void>((resolve) => stream.on('error', close).once('close', resolve));
  void closed.then(() => {
    clearTimeout(timer);
    closePipe();
  });
  input.on('data', (chunk) => {
    heardAt = Date.now();
    silentTicks = 0;
    if (!stream.push(chunk)) input.pause();
  });
  input.once('end', close).once('close', close);
  if (input.destroyed) close();

  return {
    stream,
    watch(session, silenceMs) {
      session.on('error', close).once('close', close);
      void closed.then(() => session.destroy());
      function tick(): void {
        if (silentTicks++ >= TICKS || session.destroyed) return void close();
        session.ping(() => {});
        timer = setTimeout(tick, silenceMs() / TICKS).unref();
      }
      tick();
    },
    heardAt: () => heardAt,
    close,
    closed,
  };
}
