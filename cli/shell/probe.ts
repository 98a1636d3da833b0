import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readCommandLine } from '../../server/claude/command-line.ts';
import { SESSION_MARK } from '../../server/claude/group-witness.ts';
import { PROBE } from './protocol.ts';
import { programOf, type Shell } from './shells.ts';

const TIMEOUT_MS = 15_000;
/** Harmless if it reaches the real program instead. */
const HARMLESS = '--version';

/** Types `claude` into a new shell with the user's own startup files. Null if it would start a session, or else why not. */
export async function probeShell(shell: Shell, env = process.env): Promise<string | null> {
  const flags = process.platform === 'darwin' ? ['-l', '-i'] : ['-i'];
  // Detached, since an interactive shell would take over this terminal.
  const child = spawn(programOf(shell, env), [...flags, '-c', `claude ${HARMLESS}`], {
    env: { ...env, [PROBE]: '1', [SESSION_MARK]: undefined },
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
  });
  let printed = '';
  child.stdout.on('data', (data) => {
    printed += data;
  });
  // An agent that a startup file leaves running keeps the pipe open, so the wait for its end is short.
  child.on('exit', () => setTimeout(() => child.stdout.destroy(), 200).unref());
  const hasEnded = await once(child, 'close', { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);
  child.kill('SIGKILL');
  const args = printed.split(`${PROBE}\n`)[1]?.split('\n').slice(0, -1);
  if (!args && !hasEnded) return `${shell} did not start, or its startup files did not finish, so it was not tried.`;
  if (!args)
    return `In ${shell}, \`claude\` does not reach aipager. An alias or a function of yours names the program by its path, or is defined after aipager's line: \`type claude\` shows it. Have it run plain \`claude\`, above that line.`;
  const line = await readCommandLine(
    args.filter((arg) => arg !== HARMLESS),
    async () => false,
  );
  return line.kind === 'ungated'
    ? `In ${shell}, your own alias or function makes \`claude\` run without aipager. ${line.reason}`
    : null;
}
