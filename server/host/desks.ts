import type { FromHost } from './protocol.ts';
import type { Terminal } from './terminal.ts';
import type { Wire } from './wire.ts';

/** The terminals attached by `aipager session`. */
export type Desks = {
  attach(desk: Wire<FromHost>, cols: number, rows: number): Promise<void>;
  resize(cols: number, rows: number): void;
  count(): number;
  reportExit(status: number): void;
  /** Shows or removes a line over the top row, for a request that has no dialog while its hook waits. */
  announce(request: keyof typeof BANNERS | null): void;
};

/** A desk that has stopped reading is dropped, and can attach again. */
const BACKLOG_BYTES = 8 << 20;
const BANNERS = {
  subagent: 'A subagent is asking. Answer in the app, or run: aipager approve',
  form: 'An MCP server asks for input. Answer in the app, or press Enter to answer here',
};

export function createDesks(terminal: Terminal, onChange: () => void): Desks {
  const desks = new Set<Wire<FromHost>>();
  let banner = '';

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
      desk.send({ type: 'output', data: terminal.repaint() + banner });
      desks.add(desk);
      desk.socket.on('close', () => {
        desks.delete(desk);
        onChange();
      });
    },
    resize,
    count: () => desks.size,
    reportExit(status) {
      for (const desk of desks) desk.send({ type: 'exited', status });
    },
    announce(request) {
      const before = banner;
      banner = request ? `\x1b7\x1b[H\x1b[7m\x1b[2K ${BANNERS[request]} \x1b[0m\x1b8` : '';
      if (banner) show(before ? banner : `\x07${banner}`);
      else if (before) show(terminal.repaint());
    },
  };
}
