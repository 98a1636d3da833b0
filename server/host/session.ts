import type { HookCall } from '../../hook/endpoint.ts';
import { NO_OPINION, promptReply, refusedPrompt, refusesPrompt } from '../../hook/replies.ts';
import { isNotification, NOT_WOKEN } from '../claude/notifications.ts';
import { exactCopy } from '../claude/terminal/typing.ts';
import { type Activity, createActivity } from './activity.ts';
import { createDesks, type Desks } from './desks.ts';
import { Envelope } from './envelope.ts';
import { createKeyboard, type Keyboard } from './input/keyboard.ts';
import { createMenus, type Menus } from './input/menus.ts';
import { followOpeningPrompt } from './input/opening-prompt.ts';
import { followRunningTurn } from './input/running-turn.ts';
import { createTypist, type Typing } from './input/typist.ts';
import type { Journal } from './journal.ts';
import type { HostState, Origin } from './protocol.ts';
import type { Terminal } from './terminal.ts';
import { createWaits, type WaitKind, type Waits } from './waits.ts';

/** One Claude Code process, as its hooks, its screen and its keyboard show it. */
export type HostedSession = {
  keyboard: Keyboard;
  activity: Activity;
  waits: Waits;
  menus: Menus;
  desks: Desks;
  hook(call: HookCall): void;
  /** Keeps a text for the model until the next prompt. */
  note(text: string): void;
  type(typing: Typing): Promise<void>;
  /** Stops the running turn. A message that is being typed is first let in, so that Esc cannot cut it. */
  interrupt(): void;
  /** For the e-stop. Until the next turn, a task's end or a scheduled prompt starts none unless the daemon lets it. */
  halt(): void;
  view(): HostState;
};

const WAITS: Record<string, WaitKind> = {
  PreToolUse: 'gate',
  PermissionRequest: 'request',
  PostToolUse: 'result',
  PostToolUseFailure: 'result',
  Elicitation: 'form',
};

/** A frame may arrive in several writes. */
const FRAME_MS = 30;
const DESK_CLOCK_MS = 5000;
/** A dialog that opens this soon after a key, with no prompt or message in between, was opened by it. */
const OPENING_MS = 3000;
const FAILURES = {
  no_key: "No key in Claude Code's keybindings.json sends a prompt. Bind one to chat:submit, then retry.",
  unconfirmed: 'Claude Code took it and has not begun on it. It may yet, so look at the Terminal tab before you retry.',
};

const roughly = (at: number): number => Math.floor(at / DESK_CLOCK_MS) * DESK_CLOCK_MS;

export function hostSession(terminal: Terminal, journal: Journal, onView: (view: HostState) => void): HostedSession {
  let next: { at: number; timer: NodeJS.Timeout } | null = null;
  let lastSent = '';
  let stopsAfterTyping = false;
  let isHalted = false;
  let promptAt = 0;
  let dialogKeyAt: number | undefined;
  let note: string | undefined;
  let stoppedTurn: string | undefined;
  let dialog: { at: number; isOwn: boolean } | null = null;

  function lookAgain(ms: number): void {
    const at = Date.now() + ms;
    if (next && next.at <= at) return;
    clearTimeout(next?.timer);
    next = { at, timer: setTimeout(look, ms + 1) };
  }

  const keyboard = createKeyboard(terminal, {
    onDialogKey(key) {
      dialogKeyAt = Date.now();
      waits.keyed(key);
      menus.keyed(key);
      lookAgain(FRAME_MS);
    },
    onInterrupt: () => opening.escaping('person'),
    onShellLine(text) {
      journal.add({ type: 'shell', text });
      if (turn.id() === null) opening.submittedShellLine(text);
    },
    onBareEnter: () => waits.showForm(),
  });
  const turn = followRunningTurn();
  const opening = followOpeningPrompt({ terminal, keyboard, onCleared: () => lookAgain(0) });
  const onEscape = (): void => opening.escaping('daemon');
  const activity = createActivity({ terminal, keyboard, lookAgain, onInterrupted, onEscape });
  const typist = createTypist({ terminal, keyboard, isReady, isIdle: () => view().phase === 'idle', onKeysFree });
  const waits = createWaits({ journal, terminal, keyboard, lookAgain, isTyping: typist.isAtKeys });
  const menus = createMenus({ terminal, keyboard, journal, lookAgain });
  const desks = createDesks(terminal, () => lookAgain(0));
  terminal.onDrawn(() => lookAgain(FRAME_MS));

  function onInterrupted(): void {
    turn.ended();
    journal.add(opening.interrupted());
  }

  function view(): HostState {
    const waiting = waits.open().some(({ inSubagent, kind }) => !inSubagent && (kind === 'gate' || kind === 'form'));
    const deskAt = desks.count() > 0 ? roughly(keyboard.deskAt()) : null;
    const { retry } = terminal.screen();
    const { phase, draft } = activity.look(waiting);
    return {
      phase,
      draft,
      typing: typist.current(),
      deskAt,
      dialogKeyAt,
      steers: true,
      retry,
      dialog: dialogUse(phase),
    };
  }

  function dialogUse(phase: HostState['phase']): HostState['dialog'] {
    const [now, keyAt] = [Date.now(), keyboard.pressedAt()];
    if (typist.isAtKeys()) promptAt = now;
    const isOwn = keyAt > Math.max(promptAt, now - OPENING_MS);
    dialog = phase === 'dialog' ? (dialog ?? { at: now, isOwn }) : null;
    return dialog && { ...dialog, usedAt: dialog.isOwn || keyAt >= dialog.at ? roughly(keyAt) : 0 };
  }

  function interrupt(): void {
    stopsAfterTyping = typist.isAtKeys();
    if (!stopsAfterTyping) activity.interrupt();
  }

  function onKeysFree(): void {
    lookAgain(0);
    if (stopsAfterTyping) interrupt();
  }

  function isReady({ into }: Typing): boolean {
    const { phase, draft } = view();
    if (draft || opening.isClearing()) return false;
    return into === undefined
      ? phase === 'idle'
      : phase === 'busy' && (turn.id() ?? into) === into && !turn.mayOpenDialog();
  }

  function look(): void {
    clearTimeout(next?.timer);
    next = null;
    menus.look();
    opening.look();
    // No hook has told of this turn, so nothing else would report its end.
    if (turn.id() === null && opening.wasPutBack()) onInterrupted();
    const hasBox = terminal.screen().box !== null;
    waits.look(hasBox);
    const hidden = waits.open().find(({ kind, inSubagent }) => kind === 'form' || (kind === 'request' && inSubagent));
    desks.announce(hasBox && hidden ? (hidden.kind === 'form' ? 'form' : 'subagent') : null);
    const now = view();
    if (JSON.stringify(now) !== lastSent) onView(now);
    lastSent = JSON.stringify(now);
  }

  function prompted(call: HookCall, { prompt = '', prompt_id }: Envelope, runningTurn: string | null): void {
    promptAt = Date.now();
    menus.prompted();
    const isTask = isNotification(prompt);
    const typed = typist.submitted(prompt);
    const origin: Origin =
      typed && !typed.isAltered ? { message: typed.message } : !isTask && keyboard.submitted(prompt) ? 'desk' : 'other';
    if (prompt_id === runningTurn) opening.joined(prompt, origin);
    else opening.submitted(prompt, origin);
    if (!isTask) keyboard.emptied();
    // The daemon must know that the session is busy before it hears that the message arrived.
    look();
    const isJoining = prompt_id === runningTurn;
    const copy = typed && (typed.exact || typed.isAltered) && exactCopy(typed.exact ?? typed.text, prompt);

    function letIn(reply: object): void {
      if (!isJoining || origin !== 'other') isHalted = false;
      const isNews = isTask && origin === 'other';
      const context = isNews ? '' : [note, copy].filter(Boolean).join('\n\n');
      if (!isNews) note = undefined;
      call.respond(context ? promptReply(context) : reply);
    }

    // The daemon may refuse a prompt that nobody typed, or have something to add about a task, such as who stopped it.
    if (origin === 'other' && (isTask || !(typed || isJoining))) {
      const followsHalt = (isHalted && !isJoining) || undefined;
      const respond = (reply: object): void => (refusesPrompt(reply) ? call.respond(reply) : letIn(reply));
      const unanswered = followsHalt ? refusedPrompt(NOT_WOKEN) : NO_OPINION;
      waits.add('result', { ...call, respond }, false, { origin, followsHalt }, unanswered);
    } else {
      journal.add({ type: 'hook', payload: call.payload, origin });
      letIn(NO_OPINION);
    }
  }

  return {
    note(text) {
      note = text;
    },
    keyboard,
    activity,
    waits,
    menus,
    desks,
    view,
    hook(call) {
      const envelope = Envelope.parse(call.payload);
      const { hook_event_name: name, agent_id, background_tasks = [] } = envelope;
      const inSubagent = agent_id !== undefined;
      if (name === 'UserPromptSubmit' && opening.wasPutBack()) onInterrupted();
      const runningTurn = turn.id();
      const gatedAt = turn.gatedAt(envelope);
      turn.hook(envelope);
      if (name === 'SessionStart') activity.started();
      if (!inSubagent && (name === 'UserPromptSubmit' || name === 'PreToolUse')) activity.turnRuns();
      if (!inSubagent && (name === 'Stop' || name === 'StopFailure')) activity.turnStopped(background_tasks.length);
      lookAgain(FRAME_MS);
      // A hook that runs in the background can still be about the turn before.
      if (
        !inSubagent &&
        (runningTurn === null ? envelope.prompt_id !== stoppedTurn : envelope.prompt_id === runningTurn)
      )
        opening.wasRead();
      if (!inSubagent && (name === 'Stop' || name === 'StopFailure')) {
        stoppedTurn = envelope.prompt_id;
        opening.turnStopped();
      }
      if (name === 'UserPromptSubmit') return prompted(call, envelope, runningTurn);
      const more = { wasKeyed: gatedAt === undefined ? undefined : keyboard.dialogKeyAt() >= gatedAt };
      const kind = WAITS[name];
      if (kind) return waits.add(kind, call, inSubagent, more);
      journal.add({ type: 'hook', payload: call.payload, ...more });
      call.respond(NO_OPINION);
    },
    async type(typing) {
      const result = await typist.type(typing);
      look();
      const outcome =
        result === 'no_key' || result === 'unconfirmed'
          ? ({ result: 'failed', reason: FAILURES[result] } as const)
          : { result };
      journal.add({ type: 'typed', message: typing.message, ...outcome });
    },
    interrupt,
    halt() {
      isHalted = true;
      activity.interrupt();
    },
  };
}
