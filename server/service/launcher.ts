import path from 'node:path';
import { realPath } from '../config/paths.ts';
import { shellQuote } from '../config/shell-quote.ts';

/** The variables that decide where aipager and Claude Code keep their files. */
const PATH_VARIABLES = ['AIPAGER_HOME', 'XDG_CONFIG_HOME', 'XDG_STATE_HOME', 'XDG_DATA_HOME', 'CLAUDE_CONFIG_DIR'];
/** A proxy's address may hold a password. Only its user can read the script. */
const PROXY_VARIABLE = /^(?:https?|all|no)_proxy$/i;
/** Shells that take `-l -c` and read single quotes as sh does. */
const LOGIN_SHELLS = ['sh', 'bash', 'zsh', 'dash', 'ksh', 'fish'];

/** The command that runs the launcher in the user's login shell, so the daemon gets what their profile exports. */
export function loginCommand(launcher: string, shell = ''): string[] {
  const usable = path.isAbsolute(shell) && LOGIN_SHELLS.includes(path.basename(shell));
  return [usable ? shell : '/bin/sh', '-l', '-c', `exec /bin/sh ${shellQuote(launcher)}`];
}

/** This Node, by a link on PATH if there is one: that outlives an upgrade, and the versioned file behind it does not. */
export function lastingNode(env: NodeJS.ProcessEnv): string {
  const links = (env.PATH ?? '').split(':').map((folder) => path.join(folder, 'node'));
  return links.find((file) => path.isAbsolute(file) && realPath(file) === process.execPath) ?? process.execPath;
}

/**
 * The script that starts the daemon. It restores the installing shell's PATH, because a login shell does not read
 * the rc files in which version managers and `claude` usually add themselves.
 */
export function launcherScript(entry: string, env: NodeJS.ProcessEnv): string {
  const folders = [...new Set(env.PATH?.split(':'))].filter((folder) => path.isAbsolute(folder));
  const kept = PATH_VARIABLES.map((name) => {
    const value = env[name];
    return value ? `export ${name}=${shellQuote(path.resolve(value))}` : `unset ${name}`;
  });
  const proxies = Object.entries(env).flatMap(([name, value]) =>
    value && PROXY_VARIABLE.test(name) ? `export ${name}=${shellQuote(value)}` : [],
  );
  return [
    '# Written by `aipager service install`. Run that again when Node, your tools or your proxy move.',
    `export PATH=${shellQuote(folders.join(':'))}:"$PATH"`,
    ...kept,
    ...proxies,
    `node=${shellQuote(lastingNode(env))}`,
    '[ -x "$node" ] || node=node',
    `exec "$node" ${shellQuote(entry)} start`,
    '',
  ].join('\n');
}
