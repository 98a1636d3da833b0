import { setTimeout as sleep } from 'node:timers/promises';
import { isNotification } from '../../claude/notifications.ts';
import { isDamagedPrompt, isPutBack, isSamePrompt } from '../../claude/terminal/typing.ts';
import type { Terminal } from '../terminal.ts';
import { emptyBox, fillBox, until } from './box.ts';
import type { Keyboard } from './keyboard.ts';

export type Typing = { message: string; text: string; command: boolean; exact?: string; into?: string };
/** `no_key`: the user's key bindings leave no key that submits a prompt. `unconfirmed`: it left the box, and no hook came. */
type Result = 'delivered' | 'later' | 'failed' | 'no_key' | 'unconfirmed';

/** Types one message at a time, and finds out whether it arrived. */
export type Typist = {
  type(typing: Typing): Promise<Result>;
  /** The message whose result is not known yet. */
  current(): string | null;
  /** Whether keys are being pressed for it, or may yet be. */
  isAtKeys(): boolean;
  /** Notes a submitted prompt, and names the message that it is. One that only resembles it is `isAltered`. */
  submitted(prompt: string): (Typing & { isAltered?: boolean }) | null;
};

type TypistDeps = {
  terminal: Terminal;
  keyboard: Keyboard;
  isReady(typing: Typing): boolean;
  isIdle(): boolean;
  onKeysFree(): void;
};
/** `wasOvertaken`: another prompt, such as a task's notification, was submitted while this one was typed. */
type Job = Typing & { entered: boolean; heard: 'same' | 'altered' | null; wasOvertaken: boolean; isAtKeys: boolean };

const TIMEOUT_MS = 10_000;
/** More time for each character: Claude Code takes in many lines slowly. */
const CHAR_MS = 4;
const LONG_CHARS = 10_000;
/** Claude Code wants a second Enter for a prompt from which it has stripped invisible characters. */
const SECOND_ENTER_MS = 2000;
/** A local command fires no hook. One that becomes a prompt does, within this time of leaving the box. */
const COMMAND_MS = 1000;
/** Claude Code queues a prompt for the running turn once its hooks have returned. The turn is held back until then. */
const QUEUE_MS = 300;
/** Keys at the desk may not have been drawn yet. */
const DESK_GAP_MS = 500;
const QUEUED_POLL_MS = 100;

export function createTypist({ terminal, keyboard, isReady, isIdle, onKeysFree }: TypistDeps): Typist {
  let job: Job | null = null;
  /** Those that were entered and given up on. Claude Code may have queued them, and submit them after later ones. */
  let overdue: Typing[] = [];
  const box = (): string | null => terminal.screen().box;

  async function deliver(typing: Job, submit: string): Promise<Result | 'queued'> {
    // Text that no person typed is a prompt which Esc, or a hook that refused it, has put back.
    if (!(await emptyBox(terminal))) return 'failed';
    if (!isReady(typing)) return 'later';
    keyboard.untouch();
    if (!(await fillBox(terminal, typing.text))) return 'failed';
    const heard = (): boolean => typing.heard === 'same';
    // After a command the box may not be empty: a draft that the desk had stashed comes back.
    const gone = (): boolean => heard() || (typing.command && !box()?.startsWith('/'));
    const isTaken = (): boolean => gone() || (typing.heard !== null && box() === '');
    const isQueued = (): boolean => typing.entered && typing.wasOvertaken && !typing.into && box() === '';
    const timeout = TIMEOUT_MS + CHAR_MS * typing.text.length;
    // Enter is pressed only with text in the box: in a dialog it would pick an option.
    // A long text is first let in whole, since an Enter that queues up behind it can be lost.
    const isLong = typing.text.length > LONG_CHARS;
    await until(() => (isLong ? isPutBack(typing.text, box() ?? '') : Boolean(box())), timeout);
    for (const ms of [SECOND_ENTER_MS, timeout]) {
      if (box() && !box()?.startsWith('!')) {
        typing.entered = true;
        terminal.process.write(submit);
      }
      if (!typing.entered || (await until(() => isTaken() || isQueued(), ms))) break;
    }
    if (typing.entered && typing.command && gone()) await until(heard, COMMAND_MS);
    if (typing.into && heard()) await sleep(QUEUE_MS);
    if (typing.entered && isTaken()) return 'delivered';
    if (isQueued()) return 'queued';
    if (typing.entered) overdue.push(typing);
    const hasLeft = typing.entered && !box();
    await emptyBox(terminal);
    return heard() ? 'delivered' : hasLeft ? 'unconfirmed' : 'failed';
  }

  /** Claude Code submits a prompt that was entered during the hooks of another only once that one's turn has ended. */
  async function awaitTurn(typing: Job): Promise<Result> {
    for (let idleMs = 0; typing.heard === null && idleMs < TIMEOUT_MS; idleMs = isIdle() ? idleMs + QUEUED_POLL_MS : 0)
      await sleep(QUEUED_POLL_MS);
    if (typing.heard !== null) return 'delivered';
    overdue.push(typing);
    return box() ? 'failed' : 'unconfirmed';
  }

  return {
    async type(typing) {
      if (job || !isReady(typing) || box() === null || Date.now() - keyboard.pressedAt() < DESK_GAP_MS) return 'later';
      if (terminal.keys.isSettling()) return 'later';
      const submit = terminal.keys.current().keyFor('submit');
      if (submit === null) return 'no_key';
      overdue = overdue.filter(({ message }) => message !== typing.message);
      const begun: Job = { ...typing, entered: false, heard: null, wasOvertaken: false, isAtKeys: true };
      job = begun;
      const release = keyboard.hold();
      try {
        const result = await deliver(begun, submit).finally(() => {
          begun.isAtKeys = false;
          release();
          onKeysFree();
        });
        return result === 'queued' ? await awaitTurn(begun) : result;
      } finally {
        job = null;
      }
    },
    current: () => job?.message ?? null,
    isAtKeys: () => job?.isAtKeys ?? false,
    submitted(prompt) {
      const isJob = job?.entered && job.heard !== 'same' && isSamePrompt(job.text, prompt);
      const late = isJob ? undefined : overdue.find(({ text }) => isSamePrompt(text, prompt));
      // After a prompt of someone else's, the same words could be theirs too.
      overdue = isJob || late || isNotification(prompt) ? overdue.filter((one) => one !== late) : [];
      if (job && !isJob) job.wasOvertaken = true;
      if (late) return late;
      if (!job?.entered || job.heard === 'same') return null;
      if (isSamePrompt(job.text, prompt)) job.heard = 'same';
      else if (job.isAtKeys && !isNotification(prompt) && (job.command || isDamagedPrompt(job.text, prompt)))
        job.heard = 'altered';
      else return null;
      return job.heard === 'same' ? job : job.command ? null : { ...job, isAltered: true };
    },
  };
}
