import { shellQuote } from '../server/config/shell-quote.ts';
import { WEEK_SECONDS } from './command.ts';
import { gateReply, stopping } from './replies.ts';

export const SCRIPT_NAME = 'aipager-outside-hook.sh';

/** The user-level hooks, each with the word that tells the script how to wait. None blocks when it fails. */
const EVENTS = {
  UserPromptSubmit: ['tell', {}],
  PreToolUse: ['gate', {}],
  PermissionRequest: ['ask', { timeout: WEEK_SECONDS }],
  Stop: ['tell', { async: true }],
  StopFailure: ['tell', { async: true }],
} as const;

/**
 * The entry for each event in the user's settings. With the script gone it does nothing. It still reads its input,
 * since Claude Code reports a hook that leaves before that.
 */
export function outsideHookEntries(script: string): Record<string, object> {
  const file = shellQuote(script);
  return Object.fromEntries(
    Object.entries(EVENTS).map(([event, [word, options]]) => {
      const command = `[ -z "$AIPAGER_SESSION" ] && [ -r ${file} ] && exec /bin/sh ${file} ${word}; cat >/dev/null`;
      return [event, { hooks: [{ type: 'command', command, ...options }] }];
    }),
  );
}

const STOPPED = "aipager's emergency stop is engaged, so nothing runs. Lift it with `aipager estop resume`.";
const UNCHECKED = 'aipager does not answer, so its deny rules do not apply for now. See `aipager doctor`.';

/** `silent` marks a daemon that has not answered. The daemon removes it as soon as it hears a hook again. */
export type ScriptPlaces = { socket: string; estop: string; silent: string };

/** It needs nothing of aipager's package, so that it stays harmless when that is uninstalled. */
export function outsideHookScript({ socket, estop, silent }: ScriptPlaces): string {
  const denial = stopping(gateReply('deny', STOPPED), STOPPED);
  return `# Written by \`aipager outside on\`, and removed by \`aipager outside off\`.
socket=${shellQuote(socket)} estop=${shellQuote(estop)} silent=${shellQuote(silent)}
post() {
  curl -q -sN --fail --noproxy '*' -H Expect: --unix-socket "$socket" --data-binary @- "$@" "http://aipager/hook?pid=$PPID"
}
exec 2>/dev/null

if [ "$1" = gate ] && { [ -e "$estop" ] || [ -L "$estop" ]; } && ! grep -q '"engaged": *false' "$estop"; then
  cat >/dev/null
  printf '%s\\n' ${shellQuote(JSON.stringify(denial))}
elif ! [ -S "$socket" ] || ! [ -O "$socket" ]; then
  cat >/dev/null
elif [ "$1" = ask ]; then
  # While a person is asked, the daemon sends carriage returns. When they stop, the terminal gets the request.
  post --speed-limit 1 --speed-time 10 | tr -d '\\r'
else
  seconds=5
  [ -e "$silent" ] && seconds=0.5
  post --max-time $seconds
  if [ $? = 28 ] && ! [ -e "$silent" ]; then
    touch "$silent"
    printf '%s\\n' ${shellQuote(JSON.stringify({ systemMessage: UNCHECKED }))}
  fi
fi
exit 0
`;
}
