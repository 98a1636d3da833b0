import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { LinkFailure } from './failure.ts';
import { GREETING_MS, type Greeting, readGreeting } from './greeting.ts';
import { greetingLine } from './opening.ts';
import type { Pipe } from './pipe.ts';
import { explainSshEnd } from './ssh-failures.ts';

export type Target = { destination: string; command?: string };
export type Dialled = { pipe: Pipe; theirs: Greeting };

/**
 * Keys, ports and jump hosts are left to the user's configuration. These overrule it: nobody is there to prompt, the
 * far end gets no agent, display or port of ours, and ending a link must not end the user's own shared connection.
 */
const OPTIONS = [
  'BatchMode=yes',
  'RequestTTY=no',
  'RemoteCommand=none',
  'ForwardAgent=no',
  'ForwardX11=no',
  'GSSAPIDelegateCredentials=no',
  'ClearAllForwardings=yes',
  'ControlMaster=no',
  'LogLevel=ERROR',
  'ConnectTimeout=10',
  // This ends an `ssh` that a killed daemon has left on a dead network.
  'ServerAliveInterval=60',
];
const KEPT_CHARS = 8000;
const EXIT_MS = 3000;

/** Runs `aipager link` with these arguments at the destination, and exchanges greetings. Throws a `LinkFailure`. */
export async function dial(target: Target, args: string[], own: Greeting, signal?: AbortSignal): Promise<Dialled> {
  const { destination, command = 'aipager' } = target;
  const remote = [command, 'link', ...args].join(' ');
  const ssh = spawn('ssh', [...OPTIONS.flatMap((option) => ['-o', option]), '--', destination, remote]);
  let stderr = '';
  let isMissing = false;
  ssh.stderr.on('data', (data) => (stderr = (stderr + data).slice(-KEPT_CHARS)));
  ssh.stdin.on('error', () => {});
  ssh.on('error', () => (isMissing = ssh.pid === undefined));
  const ended = new Promise<number | null>((resolve) => ssh.once('close', resolve));
  const pipe: Pipe = {
    input: ssh.stdout,
    output: ssh.stdin,
    close() {
      ssh.kill();
      for (const stream of [ssh.stdin, ssh.stdout]) stream.destroy();
    },
  };
  const deadline = setTimeout(pipe.close, GREETING_MS);
  signal?.addEventListener('abort', pipe.close);
  try {
    ssh.stdin.write(greetingLine(own));
    const theirs = await readGreeting(pipe).catch((error: unknown) => {
      const { kind, message } = LinkFailure.of(error);
      throw new LinkFailure(kind, `${destination}: ${message}`);
    });
    if (theirs) return { pipe, theirs };
    const code = await Promise.race([ended, sleep(EXIT_MS, null, { ref: false })]);
    if (isMissing) throw new LinkFailure('failed', "There is no `ssh` on aipager's PATH. Install the OpenSSH client.");
    throw explainSshEnd({ destination, code, stderr });
  } catch (error) {
    pipe.close();
    throw error;
  } finally {
    clearTimeout(deadline);
    signal?.removeEventListener('abort', pipe.close);
  }
}
