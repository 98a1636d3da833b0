import { SerializeAddon } from '@xterm/addon-serialize';
import xterm from '@xterm/headless';
import pty from 'node-pty';
import { type Row, readScreen, type Screen, titleSpins } from '../claude/screen.ts';
import { SESSION_MARK } from './processes.ts';
import type { HostSpec } from './protocol.ts';

/** Claude Code on a pseudo-terminal, and a copy of what it has drawn. */
export type Terminal = {
  process: pty.IPty;
  screen(): Screen;
  /** Whether the box has been seen in vim's insert mode, in which it starts. Normal mode has no sign of its own. */
  usesVim(): boolean;
  spinning(): boolean;
  text(): string;
  /** What draws the present screen, with its modes, on a terminal that has just attached. */
  repaint(): string;
  resize(cols: number, rows: number): void;
  /** Called when the copy has taken in new output. */
  onDrawn(listener: () => void): void;
  /** Called with the copy's answers to Claude's questions about its terminal. */
  onAnswer(listener: (data: string) => void): void;
  flushed(): Promise<void>;
};

/** The cursor's visibility and the mouse's encoding, which the serialiser leaves out. */
const UNSERIALISED_MODES = [25, 1006];

export function openTerminal({ id, program, args, cwd, env, cols, rows }: HostSpec): Terminal {
  const copy = new xterm.Terminal({ cols, rows, scrollback: 200, allowProposedApi: true });
  const serializer = new SerializeAddon();
  copy.loadAddon(serializer);
  let title = '';
  let vim = false;
  /** Kept until something is drawn. */
  let read: Screen | null = null;
  const forget = (): void => {
    read = null;
  };
  copy.onWriteParsed(forget);
  copy.onResize(forget);
  copy.onTitleChange((text) => {
    title = text;
  });
  const modes = new Map<unknown, string>();
  for (const final of ['h', 'l']) {
    copy.parser.registerCsiHandler({ prefix: '?', final }, (params) => {
      for (const mode of UNSERIALISED_MODES) if (params.includes(mode)) modes.set(mode, `\x1b[?${mode}${final}`);
      return false;
    });
  }

  const child = pty.spawn(program, args, {
    name: 'xterm-256color',
    cols,
    rows,
    cwd,
    env: { ...env, [SESSION_MARK]: id },
  });
  child.onData((data) => copy.write(data));

  function visibleRows(): Row[] {
    const buffer = copy.buffer.active;
    const cell = buffer.getNullCell();
    return Array.from({ length: copy.rows }, (_, y) => {
      const line = buffer.getLine(buffer.baseY + y);
      return {
        text: line?.translateToString(true) ?? '',
        get typed() {
          const cells = Array.from({ length: copy.cols }, (_, x) => {
            line?.getCell(x, cell);
            // The drawn cursor sits on a hint's first letter, which is then inverse and not dim.
            const hint = cell.isDim() || (cell.isInverse() && line?.getCell(x + 1)?.isDim());
            return hint ? ' ' : cell.getChars() || ' ';
          });
          return cells.join('');
        },
      };
    });
  }

  return {
    process: child,
    screen() {
      read ??= readScreen(visibleRows());
      vim ||= read.inserting;
      return read;
    },
    usesVim: () => vim,
    spinning: () => titleSpins(title),
    text: () =>
      visibleRows()
        .map(({ text }) => text.trimEnd())
        .join('\n')
        .trimEnd(),
    repaint: () => `\x1b[H\x1b[2J${serializer.serialize()}${[...modes.values()].join('')}`,
    resize(newCols, newRows) {
      copy.resize(newCols, newRows);
      child.resize(newCols, newRows);
    },
    onDrawn: (listener) => void copy.onWriteParsed(listener),
    onAnswer: (listener) => void copy.onData(listener),
    flushed: () => new Promise((resolve) => copy.write('', resolve)),
  };
}
