import path from 'node:path';
import { TOOL_WORDS } from '../../server/claude/command-line.ts';
import { SESSION_MARK } from '../../server/claude/group-witness.ts';
import { shellQuote } from '../../server/config/shell-quote.ts';
import { PROBE, RUN_REAL_PROGRAM } from './protocol.ts';

const HEADER = '# Written by `aipager shell install`, and removed by `aipager shell uninstall`.';

/** In single quotes fish also reads backslashes. */
export const fishQuote = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;

type ShimPlaces = { folder: string; node: string; entry: string };

/**
 * The program `bin/claude`, which all three shells call. It ends in `exec`, so the real program gets the terminal, the
 * signals and the exit code as if it had been typed.
 */
export function shimScript({ folder, node, entry }: ShimPlaces): string {
  const plain = 'aipager: this runs as plain Claude Code, since aipager or its Node is gone.';
  const gone = `${plain} Run \`aipager shell install\` again, or remove ${folder}.`;
  return `#!/bin/sh
${HEADER}
if [ -n "$${PROBE}" ]; then printf '%s\\n' '' ${PROBE} "$@" ${PROBE}; exit; fi
aipager_bin=${shellQuote(`${path.join(folder, 'bin')}:`)}
# A function of the user's own finds this file on PATH, and may have put more in front.
while :; do
  case ":$PATH" in
    *":$aipager_bin"*) PATH=\${PATH%%"$aipager_bin"*}\${PATH#*"$aipager_bin"} ;;
    *) break ;;
  esac
done
aipager_resumes=
for aipager_word; do
  case $aipager_word in --continue | --resume* | -[cr]* | -[a-z]*[cr]*) aipager_resumes=1 ;; esac
done
# With no terminal there is nothing to host or to say, unless it would be a second writer.
[ -t 2 ] || { [ -t 0 ] && [ -t 1 ]; } || [ -n "$aipager_resumes" ] || exec claude "$@"
case $1 in ${TOOL_WORDS.join('|')}) exec claude "$@" ;; esac
aipager_node=${shellQuote(node)}
[ -x "$aipager_node" ] || aipager_node=$(command -v node)
if [ -n "$aipager_node" ] && [ -r ${shellQuote(entry)} ]; then
  "$aipager_node" ${shellQuote(entry)} "$@"
  aipager_status=$?
  [ "$aipager_status" = ${RUN_REAL_PROGRAM} ] || exit "$aipager_status"
elif [ -t 2 ]; then
  printf '%s\\n' ${shellQuote(gone)} >&2
fi
exec claude "$@"
`;
}

/**
 * For bash and zsh. An alias is expanded before a function is looked for, so it keeps working. A function of the user's
 * own is kept under another name, and finds the shim when it runs `claude`. `function` keeps an alias out of the definition.
 */
export function shScript(folder: string): string {
  const bin = shellQuote(path.join(folder, 'bin'));
  return `${HEADER}
case $- in *i*) ;; *) return 0 ;; esac
[ -z "\${${SESSION_MARK}-}" ] || return 0
if typeset -f 'claude' >/dev/null 2>&1; then
  _aipager_own=$(typeset -f 'claude')
  case $_aipager_own in
    *_aipager_own_claude*) ;;
    *) eval "function _aipager_own_\${_aipager_own}" ;;
  esac
  unset _aipager_own
fi
function claude {
  if typeset -f _aipager_own_claude >/dev/null 2>&1; then
    PATH=${bin}:$PATH _aipager_own_claude "$@"
  elif [ -x ${bin}/claude ]; then
    ${bin}/claude "$@"
  else
    command claude "$@"
  fi
}
`;
}

/** In fish an alias is a function too. */
export function fishScript(folder: string): string {
  const bin = fishQuote(path.join(folder, 'bin'));
  return `${HEADER}
if status is-interactive; and not set -q ${SESSION_MARK}
    if functions -q claude; and not functions claude | string match -q '*_aipager_own_claude*'
        functions -e _aipager_own_claude
        functions -c claude _aipager_own_claude
    end
    function claude --description 'Claude Code under aipager'
        if functions -q _aipager_own_claude
            set -lx PATH ${bin} $PATH
            _aipager_own_claude $argv
        else if test -x ${bin}/claude
            ${bin}/claude $argv
        else
            command claude $argv
        end
    end
end
`;
}
