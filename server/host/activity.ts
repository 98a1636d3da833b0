import { setTimeout as sleep } from 'node:timers/promises';
import type { Keyboard } from './input/keyboard.ts';
import type { HostState } from './protocol.ts';
import type { Terminal } from './terminal.ts';

/** What Claude is doing, from its hooks where they tell and from its screen where they don't. */
export type Activity = {
  started(): void;
  hasStarted(): boolean;
  turnRuns(): void;
  turnStopped(backgroundTasks: number): void;
  /** Presses Esc if there is something to stop. */
  interrupt(): void;
  /** Looks at the screen. `waiting`: a hook of the main turn has had no reply yet. */
  look(waiting: boolean): Pick<HostState, 'phase' | 'draft'>;
};

type ActivityDeps = {
  terminal: Terminal;
  keyboard: Keyboard;
  onInterrupted(): void;
  /** Called just before Esc is pressed. */
  onEscape(): void;
  lookAgain(ms: number): void;
};

/** How long Claude must look idle before a turn with no Stop counts as interrupted. */
const QUIET_MS = 700;
/** The same, where it has drawn nothing since its last hook. A long prompt can keep it from drawing for seconds. */
const UNDRAWN_MS = 10_000;
/** A second Esc within about a second opens the rewind dialog. */
const ESCAPE_GAP_MS = 1200;
/** The screen is briefly without its box while it starts and when it is redrawn. */
const DIALOG_MS = 250;

export function createActivity({ terminal, keyboard, onInterrupted, onEscape, lookAgain }: ActivityDeps): Activity {
  let started = false;
  let turnAt: number | null = null;
  let background = 0;
  let escapeAt = 0;
  let dueEscape: NodeJS.Timeout | undefined;
  let phase: HostState['phase'] = 'starting';
  let hasDrawn = true;
  const since = { quiet: 0, boxless: 0 };
  terminal.onDrawn(() => {
    if (!hasDrawn) since.quiet = 0;
    hasDrawn = true;
  });

  /** Whether a condition has held for so long. If it may yet, arranges another look. */
  function lasted(name: keyof typeof since, holds: boolean, ms: number): boolean {
    since[name] = holds ? since[name] || Date.now() : 0;
    const left = since[name] + ms - Date.now();
    if (holds && left > 0) lookAgain(left);
    return holds && left <= 0;
  }

  function interrupt(): void {
    clearTimeout(dueEscape);
    if (!started || (turnAt === null && phase !== 'busy' && phase !== 'dialog')) return;
    const tooSoon = escapeAt + ESCAPE_GAP_MS - Date.now();
    if (tooSoon <= 0) {
      escapeAt = Date.now();
      onEscape();
      void pressEscape(terminal);
    } else if (turnAt !== null && turnAt > escapeAt) dueEscape = setTimeout(interrupt, tooSoon);
  }

  function endTurn(): void {
    turnAt = null;
    clearTimeout(dueEscape);
  }

  return {
    started() {
      started = true;
    },
    hasStarted: () => started,
    turnRuns() {
      turnAt = Date.now();
      since.quiet = 0;
      hasDrawn = false;
    },
    turnStopped(backgroundTasks) {
      endTurn();
      background = backgroundTasks;
    },
    interrupt,
    look(waiting) {
      const { box, spinner, blank } = terminal.screen();
      // The title also spins for background agents, so after an Esc only the spinner line tells.
      const escaped = turnAt !== null && Math.max(escapeAt, keyboard.escapeAt()) > turnAt;
      const titleTells = turnAt === null ? background === 0 : !escaped;
      const works = terminal.spinning() && (spinner || titleTells);
      const isQuiet = turnAt !== null && box !== null && !works && !spinner && !waiting;
      if (lasted('quiet', isQuiet, hasDrawn ? QUIET_MS : UNDRAWN_MS)) {
        endTurn();
        if (terminal.spinning()) background = Math.max(background, 1);
        onInterrupted();
      }
      if (lasted('boxless', box === null && !blank, started ? DIALOG_MS : 4 * DIALOG_MS)) phase = 'dialog';
      else if (!started) phase = 'starting';
      else if (box !== null) phase = turnAt !== null || works ? 'busy' : 'idle';
      // A prompt's hook can come in the middle of a frame.
      else if (turnAt !== null && phase === 'idle') phase = 'busy';
      return { phase, draft: Boolean(box) && keyboard.touched() };
    },
  };
}

/** Presses whichever key stops a turn or closes a dialog. In vim's insert mode it takes two of Esc. */
async function pressEscape({ process, screen, keys }: Terminal): Promise<void> {
  const { inserting, box } = screen();
  // Ctrl+C works under the old bindings and the new.
  const key = (keys.isSettling() ? null : keys.current().keyFor(box === null ? 'cancel' : 'stop')) ?? '\x03';
  process.write(key);
  if (!inserting || key !== '\x1b') return;
  for (let waited = 0; waited < 5000 && screen().inserting; waited += 10) await sleep(10);
  process.write('\x1b');
}
