import type { FromHost } from './protocol.ts';
import type { Terminal } from './terminal.ts';
import type { Wire } from './wire.ts';

/** The terminals attached by `aipager session`. */
export type Desks = {
  attach(desk: Wire<FromHost>, cols: number, rows: number): Promise<void>;
  resize(cols: number, rows: number): void;
  count(): number;
  /** Shows or removes a line over the top row: a subagent's request has no dialog of its own. */
  announceRequest(waits: boolean): void;
};

/** A desk that has stopped reading is dropped, and can attach again. */
const BACKLOG_BYTES = 8 << 20;
const BANNER =
  '\x1b7\x1b[H\x1b[7m\x1b[2K A subagent is asking. Answer in the app, or run: aipager approve \x1b[0m\x1b8';

export function createDesks(terminal: Terminal, onChange: () => void): Desks {
  const desks = new Set<Wire<FromHost>>();
  let announcing = false;

  function show(data: string): void {
    for (const desk of desks) {
      if (desk.socket.writableLength > BACKLOG_BYTES) desk.socket.destroy();
      else desk.send({ type: 'output', data });
    }
  }
  const resize = (cols: number, rows: number): void => terminal.resize(Math.max(cols, 20), Math.max(rows, 8));

  terminal.process.onData(show);
  // An attached terminal answers for itself.
  terminal.onAnswer((data) => desks.size === 0 && terminal.process.write(data));

  return {
    async attach(desk, cols, rows) {
      await terminal.flushed();
      if (desk.socket.destroyed) return;
      resize(cols, rows);
      desk.send({ type: 'output', data: terminal.repaint() + (announcing ? BANNER : '') });
      desks.add(desk);
      desk.socket.on('close', () => {
        desks.delete(desk);
        onChange();
      });
    },
    resize,
    count: () => desks.size,
    announceRequest(waits) {
      if (waits) show(announcing ? BANNER : `\x07${BANNER}`);
      else if (announcing) show(terminal.repaint());
      announcing = waits;
    },
  };
}
