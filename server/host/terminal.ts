import { SerializeAddon } from '@xterm/addon-serialize';
import xterm from '@xterm/headless';
import pty from 'node-pty';
import { SESSION_MARK } from '../claude/group-witness.ts';
import { type Row, readPlainScreen, readScreen, type Screen, titleSpins } from '../claude/terminal/screen.ts';
import { SCREEN_READER_BANNER } from '../claude/terminal/screen-reader.ts';
import { followKeybindings, type KeyMap } from './input/key-map.ts';
import type { HostSpec } from './protocol.ts';

/** Claude Code on a pseudo-terminal, and a copy of what it has drawn. */
export type Terminal = {
  process: pty.IPty;
  keys: KeyMap;
  screen(): Screen;
  /** A status line can hide vim's mode from the screen, and is told of it instead. */
  noteVimMode(mode: string | undefined): void;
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

const BANNER_ROWS = 10;

export function openTerminal({ id, program, args, cwd, env, cols, rows }: HostSpec): Terminal {
  // First, so that the rest is set up while Claude Code loads.
  const child = pty.spawn(program, args, {
    name: 'xterm-256color',
    cols,
    rows,
    cwd,
    env: { ...env, [SESSION_MARK]: id },
  });
  const copy = new xterm.Terminal({ cols, rows, scrollback: 200, allowProposedApi: true });
  const serializer = new SerializeAddon();
  copy.loadAddon(serializer);
  let title = '';
  let showsVimMode = false;
  let reportedVimMode: string | undefined;
  /** Known by its banner, or by the frame of the box, before anything that the model wrote is drawn. */
  let layout: 'framed' | 'plain' | undefined;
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

  function hasBanner(): boolean {
    const { normal } = copy.buffer;
    const top = Array.from({ length: Math.min(normal.length, BANNER_ROWS) }, (_, y) => normal.getLine(y));
    return top.some((line) => SCREEN_READER_BANNER.test(line?.translateToString(true) ?? ''));
  }

  function readNow(): Screen {
    if (!layout && hasBanner()) layout = 'plain';
    const screen = (layout === 'plain' ? readPlainScreen : readScreen)(visibleRows(), copy.buffer.active.cursorY);
    if (screen.box !== null) layout ??= 'framed';
    showsVimMode ||= screen.inserting;
    return showsVimMode ? screen : { ...screen, inserting: screen.box !== null && reportedVimMode === 'INSERT' };
  }

  function screen(): Screen {
    read ??= readNow();
    return read;
  }
  copy.onWriteParsed(() => layout || screen());

  return {
    process: child,
    keys: followKeybindings(env, cwd),
    screen,
    noteVimMode(mode) {
      reportedVimMode = mode;
      forget();
    },
    usesVim: () => showsVimMode || reportedVimMode !== undefined,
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
