import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OWNER, type World } from '../harness/start-world.ts';
import type { Remote } from '../machines/linked.ts';
import { atDesk } from './answering.ts';
import type { Chance } from './chance.ts';
import { callMark, type Ledger } from './ledger.ts';
import { MARK_PROGRAM, scriptTurn } from './script.ts';

export type Worker = Awaited<ReturnType<typeof startWorker>>;

/** Well above the longest fault, the gate's deadline and the bot's longest pause together. */
export const STUCK_MS = 240_000;
/** How long a server runs before it is stopped, which is long enough for a few faults. */
const SERVER_MS = 8000;
/** No limit of the run lasts this long. A 429 that names no reset is waited out for a minute or more. */
const LONG_WAIT_MS = 45_000;

/** Make every one before the first session starts: a running Claude Code rewrites the list of trusted folders. */
export function makeWorkplace(world: World, name: string): string {
  const folder = world.makeProject(name);
  fs.writeFileSync(path.join(folder, 'mark'), MARK_PROGRAM, { mode: 0o755 });
  for (const marks of ['ran', 'ended']) fs.mkdirSync(path.join(folder, marks));
  return folder;
}

/** A person who keeps one session at work: sends messages from the app and the chat, and resumes it when it has died. */
export async function startWorker(world: World, ledger: Ledger, chance: Chance, folder: string, remote?: Remote) {
  const name = path.basename(folder);
  const inChat = remote ? `${remote.name}/${name}` : name;
  const home = remote?.world ?? world;
  const { id } = await (remote ?? world).session({ name, cwd: folder });
  const phone = world.telegram.user(OWNER);
  const written = new Set<number>();
  let answeredAt = Date.now();

  /** The status is 0 when the daemon gave no answer. */
  async function call(method: string, route = '', body?: object) {
    const reply = await world
      .api()
      .call(method, `/api/sessions/${id}${route}`, body)
      .catch(() => null);
    if (reply) answeredAt = Date.now();
    if (Date.now() - answeredAt > STUCK_MS) throw new Error(`The daemon has gone.\n${world.daemon().printed}`);
    return reply ?? { status: 0, body: null };
  }

  function newMessage(via: 'app' | 'chat', isCorrection: boolean) {
    const mark = `m${ledger.messages.size + 1}x`;
    ledger.messages.set(mark, {
      session: name,
      via,
      isCorrection,
      sentAt: Date.now(),
      accepted: via === 'chat',
      reachedModel: false,
    });
    scriptTurn({ world: home, ledger, chance, session: { name, folder } }, mark);
    ledger.reach('message', name, `${mark} by ${via}${isCorrection ? ', a correction' : ''}`);
    return mark;
  }

  /** As the app does: the same key again until there is an answer. */
  async function sendFromApp(steer = false): Promise<string> {
    const mark = newMessage('app', steer);
    for (; ; await sleep(300)) {
      const { status, body } = await call('POST', '/messages', { text: `Task ${mark}`, key: mark, steer });
      ledger.messages.get(mark).accepted = status === 200;
      if (body?.error) ledger.trace(`${name}: ${mark} is refused: ${status} ${body.error.message}`);
      if (status !== 0) return mark;
    }
  }

  /** A reply to one of the bot's messages goes to that message's session, and joins its turn if one runs. */
  async function send(steer: boolean): Promise<void> {
    const replyTo = phone.messages().findLast(({ text }) => text.startsWith(`${inChat}\nFinished`));
    if (chance.odds(0.25) && replyTo) written.add(phone.send(`Task ${newMessage('chat', true)}`, { replyTo }).id);
    else await sendFromApp(steer);
  }

  /** The bot asks which session is meant when a fault kept it from noting the message that was replied to. */
  function chooseSession(): void {
    for (const question of phone.messages()) {
      const { replyTo } = question;
      if (!question.buttons.some(({ text }) => text.startsWith(`${inChat} `)) || !written.delete(replyTo)) continue;
      // A tap that a crash swallowed leaves the buttons there.
      void phone.tap(question, `${inChat} `).then(
        () => written.add(replyTo),
        () => written.add(replyTo),
      );
    }
  }

  const hadBare429 = () =>
    ledger.modelRequests.findLast(({ session, refusal }) => session === name && refusal)?.refusal === 429;

  /** Stops the servers that have run for this long. */
  async function stopServers(ms: number): Promise<void> {
    const { status, body } = await call('GET', '/tasks');
    for (const task of status === 200 ? body.tasks : []) {
      const shell = task.kind === 'shell' && task.state === 'running' && ledger.shells.get(callMark(task.title));
      if (!shell || shell.exitCode !== undefined || Date.now() - shell.at < ms) continue;
      shell.isStopped = true;
      ledger.trace(`${name}: stop ${callMark(task.title)}`);
      await call('POST', `/tasks/${task.id}/stop`);
    }
  }

  /** Waits until the session is idle, with nothing queued and no limit to wait out. */
  async function rest(): Promise<void> {
    for (let since = Date.now(); ; await sleep(250)) {
      chooseSession();
      const { status, body: session } = await call('GET');
      if (status !== 200 || (session.offlineSince && Date.now() - since <= STUCK_MS)) continue;
      if (session.status === 'idle' && session.queued === 0 && !session.pausedUntil && !session.offlineSince) return;
      const isStuck = Date.now() - since > STUCK_MS;
      if (isStuck) {
        let screen = '';
        await atDesk(home, id, (text) => {
          screen = text;
          return undefined;
        });
        ledger.violate(`${name} is stuck: ${session.status}, ${session.queued} queued.\n${screen}`);
        since = Date.now();
      }
      if (isStuck || session.status === 'ended') await call('POST', '/restart');
      else if (session.pausedUntil > Date.now() + LONG_WAIT_MS && hadBare429()) await call('POST', '/limit/retry');
      // An Esc that lost its race can put a prompt back in the box.
      else if (session.hold?.includes('draft')) await atDesk(home, id, () => '\x15');
    }
  }

  return {
    id,
    name,
    folder,
    home,
    rest,
    stopServers,
    async work(isOver: () => boolean) {
      while (!isOver()) {
        await send(false);
        if (chance.odds(0.2)) await send(false);
        await sleep(chance.between(100, 1000));
        if (chance.odds(0.3)) await send(true);
        await rest();
        await stopServers(SERVER_MS);
      }
    },
    /** After the faults: the session must take a message and finish its turn. */
    async proveAlive() {
      await rest();
      const mark = await sendFromApp();
      await rest();
      if (!ledger.messages.get(mark).reachedModel) ledger.violate(`${name} took no message after the faults.`);
    },
  };
}
