import { randomBytes } from 'node:crypto';
import * as z from 'zod/mini';
import type { HookCall } from '../../hook/endpoint.ts';
import { gateReply, NO_OPINION } from '../../hook/replies.ts';
import { pickedOption } from '../claude/terminal/menus.ts';
import { answerOf, shownInDialog, yesOrNo } from '../claude/terminal/screen.ts';
import type { DialogKey, Keyboard } from './input/keyboard.ts';
import type { Journal } from './journal.ts';
import type { NumberedEvent, Origin, WaitEnd } from './protocol.ts';
import type { Terminal } from './terminal.ts';

/** A `form` is an MCP server's. Claude Code draws it only once its hook has returned with no answer. */
export type WaitKind = 'gate' | 'request' | 'result' | 'form';
type DeskAnswer = Extract<WaitEnd, 'desk_yes' | 'desk_no'>;

/** The hook calls that wait for the daemon, each of which ends exactly once. */
export type Waits = {
  /** `unanswered` is the reply to a result that the daemon does not answer in time. */
  add(
    kind: WaitKind,
    call: HookCall,
    inSubagent: boolean,
    more: { origin?: Origin; wasKeyed?: boolean; followsHalt?: boolean },
    unanswered?: object,
  ): void;
  reply(id: string, body: object): void;
  hold(id: string): void;
  /** Notes a key that is about to reach a dialog. */
  keyed(key: DialogKey): void;
  /** Lets Claude Code show the oldest form that waits. Says whether there was one. */
  showForm(): boolean;
  /** Follows the screen: a request whose dialog has left it was answered there. */
  look(hasBox: boolean): void;
  open(): Wait[];
};

export type Wait = {
  id: string;
  kind: WaitKind;
  call: HookCall;
  inSubagent: boolean;
  numbered: NumberedEvent;
  at: number;
  deadline?: NodeJS.Timeout;
  /** It has been put to a person, so the daemon needs to know how it ends. */
  asked: boolean;
  /** A dialog that can be its own has been on screen. */
  shown: boolean;
  /** The last answer that was keyed in its dialog. Claude may have ignored it. */
  keyed?: DeskAnswer;
  reply?: object;
};

type WaitsDeps = {
  journal: Journal;
  terminal: Terminal;
  keyboard: Keyboard;
  isTyping(): boolean;
  lookAgain(ms: number): void;
};

const GATE_MS = 30_000;
/** A result is held only so that the daemon can add a receipt, a note or a message. */
const RESULT_MS = 2000;
/** Time for a key to take effect: on the screen, or as the end of the hook's command. */
const KEY_MS = 400;

/** How long a reply waits for the screen to show whether a Yes or a No was taken. */
const ANSWER_MS = 2000;

const WithInput = z.object({ tool_input: z.record(z.string(), z.unknown()) });

const NO_DAEMON =
  'aipager is not running, so this call could not be checked and was denied. Tell the user to run `aipager start`.';

export const newWaitId = (): string => randomBytes(12).toString('hex');

export function createWaits({ journal, terminal, keyboard, isTyping, lookAgain }: WaitsDeps): Waits {
  const waits = new Map<string, Wait>();
  let boxSince = 0;
  /** When a key last answered one of the main turn's requests. */
  let claimedAt = 0;
  /** When a No was pressed while the main turn had no request, so that it can only be a subagent's. */
  let strayNoAt = 0;

  function end(wait: Wait, how: WaitEnd, body?: object): void {
    if (!waits.delete(wait.id)) return;
    clearTimeout(wait.deadline);
    if (body) wait.call.respond(body);
    if (wait.asked || (wait.kind === 'gate' && how !== 'replied')) journal.add({ type: 'settled', wait: wait.id, how });
  }

  /** Passes the daemon's replies on, except those that have to be kept back for now. */
  function release(): void {
    for (const wait of waits.values()) {
      // A reply to the gate can raise a dialog, which the typist's Enter would answer. A result is held so that a
      // message for the running turn reaches the model with it.
      if (!wait.reply || (wait.kind !== 'request' && isTyping())) continue;
      // A key pressed just now may have answered the dialog first, and then this reply would be ignored.
      const keyDelay = wait.keyed ? ANSWER_MS : KEY_MS;
      const unsettled = wait.kind === 'request' && wait.shown ? keyboard.pressedAt() + keyDelay - Date.now() : 0;
      if (unsettled > 0) lookAgain(unsettled);
      else if (boxSince === 0 || !answeredOnScreen(wait)) end(wait, 'replied', wait.reply);
    }
  }

  function reply(id: string, body: object): void {
    const wait = waits.get(id);
    if (!wait) return;
    clearTimeout(wait.deadline);
    wait.reply = body;
    release();
  }

  /** A background subagent's dialog stays hidden while its hook waits, so only the main turn's are on the screen. */
  const inDialogs = (): Wait[] =>
    [...waits.values()].filter(({ kind, inSubagent }) => kind === 'request' && !inSubagent);

  /** The one whose dialog is on screen, where the screen tells. Parallel calls are not shown in the order of their hooks. */
  function onScreen(): Wait | undefined {
    const screen = terminal.text();
    const fits = inDialogs().map((wait) => ({
      wait,
      fit: shownInDialog(screen, WithInput.safeParse(wait.call.payload).data?.tool_input ?? {}),
    }));
    const [best, next] = fits.sort((a, b) => b.fit - a.fit);
    return best && best.fit > (next?.fit ?? 0) ? best.wait : undefined;
  }

  function answerBy({ intent, keystroke, unseen }: DialogKey): 'yes' | 'no' | null {
    if (intent === 'cancel') return 'no';
    const { menu } = terminal.screen();
    if (menu?.typed === undefined) return answerOf(terminal.text(), intent ?? keystroke);
    return keystroke === 'enter' ? yesOrNo(pickedOption(menu, unseen)?.label) : null;
  }

  const answeredOnScreen = (wait: Wait): boolean => wait.shown && keyboard.pressedAt() > wait.at;

  return {
    add(kind, call, inSubagent, more, unanswered = NO_OPINION) {
      const id = newWaitId();
      const numbered = journal.add({ type: 'hook', payload: call.payload, wait: id, ...more });
      const wait: Wait = {
        id,
        kind,
        call,
        inSubagent,
        numbered,
        at: Date.now(),
        asked: kind === 'request' || kind === 'form',
        shown: false,
      };
      waits.set(id, wait);
      if (kind === 'gate')
        wait.deadline = setTimeout(() => end(wait, 'timeout', gateReply('deny', NO_DAEMON)), GATE_MS);
      if (kind === 'result') wait.deadline = setTimeout(reply, RESULT_MS, id, unanswered);
      call.onAbandoned(() => {
        const keyAt = inSubagent ? strayNoAt : keyboard.pressedAt();
        const byKey = keyAt > Math.max(wait.at, claimedAt, Date.now() - 5 * KEY_MS);
        // A No ends the hook's command, but so does Claude's death just after a Yes.
        end(wait, wait.keyed ?? (byKey && kind !== 'form' ? 'desk_no' : 'abandoned'));
        lookAgain(0);
      });
    },
    reply,
    hold(id) {
      const wait = waits.get(id);
      if (!wait) return;
      clearTimeout(wait.deadline);
      wait.asked = true;
    },
    showForm() {
      const form = [...waits.values()].find(({ kind, reply }) => kind === 'form' && !reply);
      if (form) end(form, 'desk_yes', NO_OPINION);
      lookAgain(0);
      return form !== undefined;
    },
    keyed(key) {
      const answer = answerBy(key);
      if (!answer) return;
      const how = `desk_${answer}` as const;
      const wait = onScreen() ?? inDialogs().find(({ keyed, reply }) => !keyed && !reply) ?? inDialogs().at(-1);
      if (!wait && how === 'desk_no') strayNoAt = keyboard.pressedAt();
      if (!wait) return;
      claimedAt = keyboard.pressedAt();
      wait.keyed = how;
      // The call may run before the screen confirms the answer, and this host may be killed in between.
      journal.spool({ type: 'settled', wait: wait.id, how });
    },
    look(hasBox) {
      boxSince = hasBox ? boxSince || Date.now() : 0;
      const showing = !hasBox && inDialogs().some(({ keyed }) => keyed) ? onScreen() : undefined;
      for (const wait of inDialogs()) {
        wait.shown ||= !hasBox;
        // Between the dialogs of parallel calls the box does not come back.
        if (wait.keyed && showing && showing !== wait) end(wait, wait.keyed, NO_OPINION);
        if (!hasBox || !answeredOnScreen(wait)) continue;
        const left = boxSince + KEY_MS - Date.now();
        if (left > 0) lookAgain(left);
        else end(wait, wait.keyed ?? 'desk_yes', NO_OPINION);
      }
      release();
    },
    open: () => [...waits.values()],
  };
}
