import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { findPaths } from '../server/config/paths.ts';
import { Refusal } from '../server/contract/errors.ts';
import type { Session } from '../server/contract/sessions.ts';
import { connectHost, type Link } from '../server/host/link.ts';
import { placesOf } from '../server/host/places.ts';
import { startInBackground } from './background.ts';
import { callDaemon, ifRunning } from './daemon.ts';
import { say } from './output.ts';

type Wanted = { name: string; id?: string; resume?: string; args?: string[] };

/** Ctrl+], as a control character and as the two extended keyboard protocols send it. */
const DETACH = ['\x1d', '\x1b[93;5u', '\x1b[27;5;93~'];
/** Undoes what Claude Code switches on: keyboard protocols, mouse, focus and paste reports, and the alternate screen. */
const RESTORE =
  '\x1b[<u\x1b[>4m\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[?2031l\x1b[?1049l\x1b[?25h\x1b[0m';

const size = (): { cols: number; rows: number } => ({
  cols: process.stdout.columns || 100,
  rows: process.stdout.rows || 40,
});

export async function ensureDaemon(): Promise<void> {
  if (await ifRunning(callDaemon('GET /control/status'))) return;
  await startInBackground();
  say('Started aipager in the background.');
}

/** Finds or starts a session, and puts its terminal on this one until it ends or the person detaches. */
export async function sitDown({ args = [], ...wanted }: Wanted): Promise<void> {
  await ensureDaemon();
  const env = Object.fromEntries(Object.entries(process.env).map(([name, value]) => [name, value ?? '']));
  const { session, started } = await callDaemon('POST /control/desk', {
    body: { ...wanted, args, env, cwd: process.cwd(), ...size() },
  });
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    return say(`${session.name} ${started ? 'has started' : 'is running'}. Attach to it from a terminal.`);
  }
  say(`Attaching to ${session.name}. Ctrl+] detaches and leaves it running.`);
  let now: Session | null = session;
  // A restart from the phone replaces the host, and the desk follows it.
  while (now && !now.ended) {
    if ((await attach(session.id)) === 'detached')
      return say(`Detached. Come back with: aipager session ${JSON.stringify(now.name)}`);
    await sleep(100);
    now = await ifRunning(callDaemon('GET /api/sessions/:id', { params: { id: session.id } }));
  }
  if (!now?.ended?.failed)
    return say(`${session.name} has ended. Continue it with: aipager resume ${JSON.stringify(session.name)}`);
  const { events } = await callDaemon('GET /api/sessions/:id/events', { params: { id: session.id } });
  const lastLines = events
    .flatMap((event) => (event.type === 'notice' && event.level === 'error' ? [event.detail] : []))
    .at(-1);
  throw new Refusal('failed', [lastLines, now.ended.reason].filter(Boolean).join('\n'));
}

async function attach(id: string): Promise<'detached' | 'closed'> {
  const { stdin, stdout } = process;
  const link: Link | null = await connectHost(placesOf(findPaths(), id).control, (message) => {
    if (message.type === 'output') stdout.write(message.data);
  });
  if (!link) return 'closed';
  let detached = false;
  const resized = (): void => link.send({ type: 'resize', ...size() });
  const typed = (data: string): void => {
    const key = DETACH.find((sequence) => data.includes(sequence));
    const keys = key ? data.slice(0, data.indexOf(key)) : data;
    if (keys) link.send({ type: 'input', data: keys });
    detached ||= key !== undefined;
    if (detached) link.socket.destroySoon();
  };
  stdin.setRawMode(true).setEncoding('utf8').on('data', typed).resume();
  stdout.on('resize', resized);
  link.send({ type: 'desk', ...size() });
  await once(link.socket, 'close').catch(() => null);
  stdout.off('resize', resized).write(RESTORE);
  stdin.setRawMode(false).off('data', typed).pause();
  return detached ? 'detached' : 'closed';
}
