import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../server/config/paths.ts';
import { shellQuote } from '../../server/config/shell-quote.ts';
import { orNull } from '../../server/contract/errors.ts';
import { fishQuote } from './scripts.ts';

export const SHELLS = ['bash', 'zsh', 'fish'] as const;
export type Shell = (typeof SHELLS)[number];

export type Account = { home: string; env: NodeJS.ProcessEnv; platform: NodeJS.Platform };

/** A login bash reads the first of these that exists, and no `.bashrc`. */
const BASH_PROFILES = ['.bash_profile', '.bash_login', '.profile'];

export const loginShell = (env: NodeJS.ProcessEnv): Shell | undefined =>
  SHELLS.find((shell) => shell === path.basename(env.SHELL ?? ''));

/** The user's own build, where this is their login shell. */
export const programOf = (shell: Shell, env: NodeJS.ProcessEnv): string =>
  (loginShell(env) === shell && env.SHELL) || shell;

/** `.zshenv` often sets ZDOTDIR without exporting it, so zsh is asked. */
function zshFolder({ home, env }: Account): string {
  const ask = ['-c', 'printf "\\n%s" "$ZDOTDIR"'];
  const options = { env, cwd: home, timeout: 10_000, stdio: 'pipe' } as const;
  const answer = orNull(() =>
    String(execFileSync(programOf('zsh', env), ask, options))
      .split('\n')
      .at(-1),
  );
  return path.resolve(home, answer ?? env.ZDOTDIR ?? '');
}

/** Terminals on macOS start login shells, and so does SSH. */
function bashFiles({ home, platform }: Account): string[] {
  const profile = BASH_PROFILES.map((name) => path.join(home, name)).find(fs.existsSync);
  const readsBashrc = profile && /^[^#\n]*\.bashrc/m.test(orNull(() => fs.readFileSync(profile, 'utf8')) ?? '');
  const forLogin = profile ?? (platform === 'darwin' && path.join(home, '.bash_profile'));
  return [path.join(home, '.bashrc'), ...(forLogin && !readsBashrc ? [forLogin] : [])];
}

const fishFile = (config: string): string => path.join(config, 'fish/config.fish');

/** The files that get our line. It goes last, after the user's own definitions, which rules out fish's `conf.d`. */
export function startupFiles(shell: Shell, account: Account): string[] {
  if (shell === 'bash') return bashFiles(account);
  if (shell === 'zsh') return [path.join(zshFolder(account), '.zshrc')];
  return [fishFile(account.env.XDG_CONFIG_HOME || path.join(account.home, '.config'))];
}

/** As `startupFiles`, and those that an earlier install may have picked. */
export function possibleFiles(shell: Shell, account: Account): string[] {
  const usual = { bash: BASH_PROFILES, zsh: ['.zshrc'], fish: [fishFile('.config')] }[shell];
  return [...new Set([...startupFiles(shell, account), ...usual.map((name) => path.join(account.home, name))])];
}

export const scriptOf = (shell: Shell, folder: string): string =>
  path.join(folder, shell === 'fish' ? 'claude.fish' : 'claude.sh');

/** Does nothing where the script is missing, as on another machine that shares the file, and in sh, which reads `.profile`. */
export function sourceCommand(shell: Shell, folder: string, home: string): string {
  const quote = shell === 'fish' ? fishQuote : shellQuote;
  const file = scriptOf(shell, folder);
  const script = isWithin(file, home) ? `~/${quote(path.relative(home, file))}` : quote(file);
  if (shell === 'fish') return `if test -r ${script}; source ${script}; end`;
  const isBash = shell === 'bash' ? `[ -n "\${BASH_VERSION-}" ] && ` : '';
  return `if ${isBash}[ -r ${script} ]; then . ${script}; fi`;
}
