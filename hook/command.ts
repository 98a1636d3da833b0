import { shellQuote } from '../server/config/shell-quote.ts';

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

export type Target = { curl: string; socket: string };

/** The shell command that posts its input to the host. `-q` and `--noproxy` keep the user's curl set-up out of it. */
export function postCommand({ curl, socket }: Target, route: 'hook' | 'status'): string {
  return `${shellQuote(curl)} -q -sS --fail --noproxy '*' -H Expect: --unix-socket ${shellQuote(socket)} --data-binary @- http://host/${route}`;
}

/** The `hooks` section of a session's settings file. */
export function hookSettings(target: Target): Record<string, object[]> {
  const command = `exec ${postCommand(target, 'hook')}`;
  return Object.fromEntries(
    Object.entries(EVENTS).map(([event, options]) => [event, [{ hooks: [{ type: 'command', command, ...options }] }]]),
  );
}
