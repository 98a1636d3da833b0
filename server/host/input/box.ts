import { setTimeout as sleep } from 'node:timers/promises';
import { isPutBack, pasteBatches } from '../../claude/terminal/typing.ts';
import type { Terminal } from '../terminal.ts';

const MODE_MS = 10_000;
/** On a small terminal, text in the box can push the name of vim's mode off the screen. */
const HIDDEN_MODE_MS = 1000;
const TAIL_CHARS = 4000;

export async function until(holds: () => boolean, ms: number): Promise<boolean> {
  for (let waited = 0; waited < ms && !holds(); waited += 10) await sleep(10);
  return holds();
}

/** In vim's normal mode each paste lands before the last character of the one before. */
async function leaveNormalMode({ screen, usesVim, process }: Terminal): Promise<void> {
  if (!usesVim() || screen().inserting) return;
  const before = screen().box;
  process.write('A');
  // If vim mode has been switched off since, the key is a letter, and is cleared next.
  await until(() => screen().inserting || screen().box !== before, before ? HIDDEN_MODE_MS : MODE_MS);
}

/** Pastes a prompt, each batch once the box has taken the one before. Its last space closes a completion list. */
export async function fillBox(terminal: Terminal, text: string): Promise<boolean> {
  const box = (): string | null => terminal.screen().box;
  const batches = pasteBatches(`${text} `);
  let tail = '';
  for (const batch of batches) {
    if (!(await until(() => box() !== null, MODE_MS))) return false;
    const before = terminal.screen();
    tail = (tail + batch.text).slice(-TAIL_CHARS);
    terminal.process.write(batch.keys);
    // Lines that repeat leave the box looking the same.
    const isTaken = (): boolean =>
      box() !== before.box || (terminal.screen() !== before && isPutBack(tail, box() ?? ''));
    if (batch !== batches.at(-1)) await until(isTaken, MODE_MS);
  }
  return true;
}

/** Leaves the input box empty and ready for text. False when that did not work. */
export async function emptyBox(terminal: Terminal): Promise<boolean> {
  const box = (): string | null => terminal.screen().box;
  if (box() !== null) await leaveNormalMode(terminal);
  const { keyFor } = terminal.keys.current();
  // To the start of the line, and then the line break. Ctrl+C would be shorter, but twice it quits.
  const deletion = `${keyFor('deleteLine') ?? ''}${keyFor('deleteCharacter') ?? ''}`;
  for (let idle = 0; idle < 5 && box(); ) {
    const before = box();
    terminal.process.write(deletion.repeat(20));
    // The box is missing for a moment while a whole screen is redrawn.
    idle = (await until(() => box() !== before && box() !== null, 400)) ? 0 : idle + 1;
  }
  return box() === '';
}
