import type { ApiRetry } from '../../contract/sessions.ts';
import { framedMenu, type Menu, plainMenu } from './menus.ts';
import { plainBox, plainParts, SCREEN_READER_BANNER } from './screen-reader.ts';

/** One row of the terminal. `typed` leaves out dim text, which is how Claude Code draws hints and suggestions. */
export type Row = { text: string; typed: string };

export type Screen = {
  /** What is in the input box, with `!` in front in shell mode; null while the box is not on screen. */
  box: string | null;
  /** A turn shows: by the line that moves above the box, or while text streams, by the hint below it. */
  spinner: boolean;
  /** The box is in vim's insert mode, where Esc only leaves that mode. */
  inserting: boolean;
  /** The choices that are shown in place of the box. */
  menu: Menu | null;
  /** The last thing above the box is the notice that a hook refused a prompt. */
  refused: boolean;
  /** The first line of the prompt that this notice quotes, if it quotes one. */
  refusedPrompt: string;
  /** A request to the model has failed, and is being tried again. No hook or record tells of that. */
  retry: ApiRetry | null;
  blank: boolean;
};

/** Whatever the model or a command prints is indented, so it cannot draw one of these. */
const RULE = /^─{3}/;
const PROMPT = /^[❯>!](\s|$)/;
/** The top of a box whose text is too long for it, so that its first line and prompt have scrolled away. */
const SCROLLED = /^─{3} ↑ \d+ more /;
/** The first line of a box. Claude Code's other lines that begin so have a plain space. */
const FIRST_LINE = /^[❯>!]\u00a0/;
const INDENTED = /^( {2}|\s*$)/;
const REFUSAL = /^(\S|warning:) UserPromptSubmit operation blocked by hook/;
const SPINNER = /^[·✢✳✶✻✽*] \S.*…( \(.*)?\s*$/;
const RETRY = /^[·✢✳✶✻✽*] (.*?) · retrying.* · attempt (\d+)\/(\d+)/is;
const PLAIN_RETRY = /^(?!you: |claude: )(.*?) · retrying.* · attempt (\d+)\/(\d+)$/im;
/** It names whichever key stops a turn, and a narrow terminal cuts it short. */
const STOP_HINT = /· +\S+( \S+)? to( interrupt|…| i\w*…)|esc to interrupt/;
/** The box of a subagent that someone is looking into: what is typed there does not reach the session. */
const OTHER_RECIPIENT = /^❯\sMessage @/;

/**
 * Reads Claude Code's screen. Esc, a Yes at the desk and local commands fire no hook, so it is the only witness.
 * `cursor` is the row that has it.
 */
export function readScreen(rows: Row[], cursor: number): Screen {
  const lines = rows.map(({ text }) => text);
  const isTall = hasTallBox(lines, cursor);
  const top = isTall
    ? -1
    : lines.findLastIndex((line, at) => SCROLLED.test(line) || (RULE.test(line) && PROMPT.test(lines[at + 1] ?? '')));
  const bottom = lines.findIndex((line, at) => at > top && RULE.test(line));
  const hasBox = (isTall || top >= 0) && bottom > top && !OTHER_RECIPIENT.test(lines[top + 1] ?? '');
  const footer = hasBox ? lines.slice(bottom + 1).join('\n') : '';
  const above = hasBox && !isTall ? lines.slice(0, top) : [];
  const last = above.slice(above.findLastIndex((line) => /^\S/.test(line))).join('\n');
  const retry = retryOf(RETRY.exec(last.replace(/\s+/g, ' ')));
  return {
    box: hasBox ? boxText(rows.slice(top + 1, bottom)) : null,
    spinner: lines.some((line) => SPINNER.test(line)) || retry !== null || STOP_HINT.test(footer),
    inserting: footer.includes('-- INSERT --'),
    menu: hasBox ? null : framedMenu(lines),
    ...refusalOf(last),
    retry,
    blank: lines.every((line) => line.trim() === ''),
  };
}

/**
 * Outside full-screen mode the box does not scroll, so a long text pushes its top off the screen. A dialog below a long
 * reply looks much the same, but has the cursor below its rule. While that reply is redrawn the cursor is in it, and
 * the dialog is known by its menu and the empty line above its rule.
 */
function hasTallBox(lines: string[], cursor: number): boolean {
  const rule = lines.findIndex((line, at) => !INDENTED.test(line) && !(at === 0 && FIRST_LINE.test(line)));
  if (!RULE.test(lines[rule] ?? '') || cursor >= rule) return false;
  return cursor === rule - 1 || lines[rule - 1]?.trim() !== '' || framedMenu(lines) === null;
}

/** As `readScreen`, in screen-reader mode. */
export function readPlainScreen(rows: Row[], cursor: number): Screen {
  const lines = rows.map(({ text }) => text);
  const { box = null, above = [] } = plainBox(lines, cursor) ?? {};
  const { footer, last } = plainParts(above);
  const inserting = footer.includes('-- INSERT --');
  const spinner = STOP_HINT.test(footer);
  return {
    box,
    spinner,
    inserting,
    menu: box === null ? plainMenu(lines, cursor) : null,
    ...refusalOf(last),
    // Vim's insert mode takes the place of the hint.
    retry: spinner || inserting ? retryOf(PLAIN_RETRY.exec(last)) : null,
    blank: lines.every((line) => line.trim() === '' || SCREEN_READER_BANNER.test(line)),
  };
}

function retryOf(match: RegExpExecArray | null): ApiRetry | null {
  const [, error, attempt, of] = match ?? [];
  return error ? { error, attempt: Number(attempt), of: Number(of) } : null;
}

function refusalOf(last: string): Pick<Screen, 'refused' | 'refusedPrompt'> {
  const refused = REFUSAL.test(last.replace(/\s+/g, ' '));
  return { refused, refusedPrompt: (refused && /^ *Original prompt: (.*)/m.exec(last)?.[1]?.trim()) || '' };
}

function boxText(rows: Row[]): string {
  const mode = rows[0]?.text.startsWith('!') ? '!' : '';
  const words = rows.map(({ typed }) => typed.slice(2).trimEnd()).join('\n');
  return mode + words;
}

/** What a key does to the permission dialog on a screen: `accept`, or a digit. Null where it picks neither Yes nor No. */
export function answerOf(screen: string, key: string): 'yes' | 'no' | null {
  const options = [...screen.matchAll(/^ +(❯ )?(\d)\. (Yes|No)\b/gm)];
  return yesOrNo(options.findLast(([, selected, number]) => (key === 'accept' ? selected : key === number))?.[3]);
}

export const yesOrNo = (label = ''): 'yes' | 'no' | null =>
  /^Yes\b/.test(label) ? 'yes' : /^No\b/.test(label) ? 'no' : null;

/** Claude Code's window title starts with a spinner while it, or one of its background agents, works. */
export function titleSpins(title: string): boolean {
  return /^[◐◑◒◓\u2800-\u28ff]/.test(title);
}

/** How much of a call's command, file name or address the dialog on this screen shows. It tells waiting calls apart. */
export function shownInDialog(screen: string, input: Record<string, unknown>): number {
  const squeezed = (text: string): string => text.replace(/^> |[\s│]/gm, '');
  const { command, file_path: file, url } = input;
  const subject = command ?? (typeof file === 'string' ? file.split('/').at(-1) : url);
  const wanted = typeof subject === 'string' ? squeezed(subject).slice(0, 200) : '';
  return squeezed(screen.split(/^─{3}|^Permission Required: /m).at(-1) ?? '').includes(wanted) ? wanted.length : 0;
}
