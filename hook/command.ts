import { shellQuote } from '../server/config/shell-quote.ts';
import { REPLY_END } from './line-endpoint.ts';

/** A request may wait for a person all week. Claude Code's default would end it after ten minutes. */
export const WEEK_SECONDS = 7 * 24 * 60 * 60;

/**
 * The hooks that we install. Those that decide nothing and whose order does not matter run in the background.
 * Without `onFailure`, a hook that cannot be reached would let the call, or a prompt of unknown author, through.
 */
const EVENTS = {
  SessionStart: {},
  UserPromptSubmit: { onFailure: 'block' },
  PreToolUse: { onFailure: 'block', timeout: WEEK_SECONDS },
  PermissionRequest: { timeout: WEEK_SECONDS },
  Elicitation: { timeout: WEEK_SECONDS },
  PostToolUse: {},
  PostToolUseFailure: {},
  PostToolBatch: { async: true },
  MessageDisplay: { async: true },
  SubagentStart: {},
  SubagentStop: { async: true },
  Stop: {},
  StopFailure: {},
};

/** These run at each step of a turn, so they go through socat where there is one. It starts in less than half of curl's time. */
const FREQUENT = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'PostToolBatch', 'MessageDisplay'];

export type Target = { curl: string; socket: string };
export type LineTarget = { socat: string; socket: string };

/** The shell command that posts its input to the host. `-q` and `--noproxy` keep the user's curl set-up out of it. */
export function postCommand({ curl, socket }: Target, route: 'hook' | 'status'): string {
  return `${shellQuote(curl)} -q -sS --fail --noproxy '*' -H Expect: --unix-socket ${shellQuote(socket)} --data-binary @- http://host/${route}`;
}

/** socat gives a meaning to most punctuation in an address. */
const PLAIN_PATH = /^[\p{L}\p{N}/._@+-]+$/u;

/** Null unless the machine has socat, and socat can name the socket. */
export const lineTarget = (socat: string | undefined, socket: string): LineTarget | null =>
  socat && PLAIN_PATH.test(socket) ? { socat, socket } : null;

/** `-t` is how long socat waits for the reply once its input has ended. */
const socatCommand = ({ socat, socket }: LineTarget): string =>
  `${shellQuote(socat)} -t ${WEEK_SECONDS} - ${shellQuote(`UNIX-CONNECT:${socket},shut-none`)}`;

/**
 * socat succeeds when the host dies in the middle of a call, and Claude Code takes an empty or cut reply for no
 * objection. So the shell passes on only a reply that has its end.
 */
export const gateLineCommand = (target: LineTarget): string =>
  `reply=$(${socatCommand(target)}); case $reply in *'${REPLY_END}') printf %s "$reply";; *) echo 'aipager could not check this call.' >&2; exit 2;; esac`;

/** The `hooks` section of a session's settings file. */
export function hookSettings(target: Target, lines: LineTarget | null = null): Record<string, object[]> {
  function commandFor(event: string): string {
    if (!lines || !FREQUENT.includes(event)) return `exec ${postCommand(target, 'hook')}`;
    return event === 'PreToolUse' ? gateLineCommand(lines) : `exec ${socatCommand(lines)}`;
  }
  return Object.fromEntries(
    Object.entries(EVENTS).map(([event, options]) => [
      event,
      [{ hooks: [{ type: 'command', command: commandFor(event), ...options }] }],
    ]),
  );
}
