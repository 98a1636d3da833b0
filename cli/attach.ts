import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { findPaths } from '../server/config/paths.ts';
import { Refusal } from '../server/contract/errors.ts';
import type { NewSession, Session, TakeOver } from '../server/contract/sessions.ts';
import { connectHost } from '../server/host/client/socket.ts';
import { hostPathsOf } from '../server/host/paths.ts';
import { startInBackground } from './background.ts';
import { callDaemon, daemonStatus, ifRunning } from './daemon.ts';
import { say } from './output.ts';
import { offeringTakeOver } from './take-over.ts';

type SessionTarget = Pick<NewSession, 'name' | 'resume' | 'worktree' | 'base' | 'skipHooks' | keyof TakeOver> & {
  id?: string;
  args?: string[];
};

/** Ctrl+], as a control character and as the two extended keyboard protocols send it. */
const DETACH_KEYS = ['\x1d', '\x1b[93;5u', '\x1b[27;5;93~'];
/** Undoes what Claude Code switches on: keyboard protocols, mouse, focus and paste reports, and the alternate screen. */
const RESET_TERMINAL =
  '\x1b[<u\x1b[>4m\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[?2031l\x1b[?1049l\x1b[?25h\x1b[0m';

const terminalSize = (): { cols: number; rows: number } => ({
  cols: process.stdout.columns || 100,
  rows: process.stdout.rows || 40,
});

export async function ensureDaemon(): Promise<void> {
  if (await daemonStatus()) return;
  await startInBackground();
  say('Started aipager in the background.');
}

/** Finds or starts a session, and puts its terminal on this one until it ends or the person detaches. */
export async function attachSession({ args = [], ...target }: SessionTarget): Promise<void> {
  await ensureDaemon();
  const env = Object.fromEntries(Object.entries(process.env).map(([name, value]) => [name, value ?? '']));
  const { session, started } = await offeringTakeOver(target, (how) =>
    callDaemon('POST /control/desk', { body: { ...target, ...how, args, env, cwd: process.cwd(), ...terminalSize() } }),
  );
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    return say(`${session.name} ${started ? 'has started' : 'is running'}. Attach to it from a terminal.`);
  say(`Attaching to ${session.name}. Ctrl+] detaches and leaves it running.`);
  let current: Session | null = session;
  // A restart from the phone replaces the host, and the desk follows it.
  while (current && !current.ended) {
    if ((await attach(session.id)) === 'detached')
      return say(`Detached. Come back with: aipager session ${JSON.stringify(current.name)}`);
    await sleep(100);
    current = await ifRunning(callDaemon('GET /api/sessions/:id', { params: { id: session.id } }));
  }
  if (!current?.ended?.failed)
    return say(`${session.name} has ended. Continue it with: aipager resume ${JSON.stringify(session.name)}`);
  const { events } = await callDaemon('GET /api/sessions/:id/events', { params: { id: session.id } });
  const lastLines = events
    .flatMap((event) => (event.type === 'notice' && event.level === 'error' ? [event.detail] : []))
    .at(-1);
  throw new Refusal('failed', [lastLines, current.ended.reason].filter(Boolean).join('\n'));
}

async function attach(id: string): Promise<'detached' | 'closed'> {
  const { stdin, stdout } = process;
  const link = await connectHost(hostPathsOf(findPaths(), id).control, (message) => {
    if (message.type === 'output') stdout.write(message.data);
  });
  if (!link) return 'closed';
  let detached = false;
  const onResize = (): void => link.send({ type: 'resize', ...terminalSize() });
  const onInput = (data: string): void => {
    const key = DETACH_KEYS.find((sequence) => data.includes(sequence));
    const keys = key ? data.slice(0, data.indexOf(key)) : data;
    if (keys) link.send({ type: 'input', data: keys });
    detached ||= key !== undefined;
    if (detached) link.socket.destroySoon();
  };
  stdin.setRawMode(true).setEncoding('utf8').on('data', onInput).resume();
  stdout.on('resize', onResize);
  link.send({ type: 'desk', ...terminalSize() });
  await once(link.socket, 'close').catch(() => null);
  stdout.off('resize', onResize).write(RESET_TERMINAL);
  stdin.setRawMode(false).off('data', onInput).pause();
  return detached ? 'detached' : 'closed';
}
