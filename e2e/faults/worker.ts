import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OWNER, type World } from '../harness/start-world.ts';
import type { Remote } from '../machines/linked.ts';
import { atDesk } from './answering.ts';
import type { Chance } from './chance.ts';
import type { Ledger } from './ledger.ts';
import { MARK_PROGRAM, scriptTurn } from './script.ts';

export type Worker = Awaited<ReturnType<typeof startWorker>>;

/** Well above the longest fault, the gate's deadline and the bot's longest pause together. */
const STUCK_MS = 240_000;

/** Make every one before the first session starts: a running Claude Code rewrites the list of trusted folders. */
export function makeWorkplace(world: World, name: string): string {
  const folder = world.makeProject(name);
  fs.writeFileSync(path.join(folder, 'mark'), MARK_PROGRAM, { mode: 0o755 });
  fs.mkdirSync(path.join(folder, 'ran'));
  return folder;
}

/** A person who keeps one session at work: sends messages from the app and the chat, and resumes it when it has died. */
export async function startWorker(world: World, ledger: Ledger, chance: Chance, folder: string, remote?: Remote) {
  const name = path.basename(folder);
  const inChat = remote ? `${remote.name}/${name}` : name;
  const home = remote?.world ?? world;
  const handle = await (remote ?? world).session({ name, cwd: folder });
  const { id } = handle;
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

  function newMessage(via: 'app' | 'chat') {
    const mark = `m${ledger.messages.size + 1}x`;
    ledger.messages.set(mark, { session: name, via, accepted: via === 'chat', reachedModel: false });
    scriptTurn({ world: home, ledger, chance, session: { name, folder } }, mark);
    ledger.reach('message', name, `${mark} by ${via}`);
    return mark;
  }

  /** As the app does: the same key again until there is an answer. */
  async function sendFromApp(): Promise<string> {
    const mark = newMessage('app');
    for (; ; await sleep(300)) {
      const { status } = await call('POST', '/messages', { text: `Task ${mark}`, key: mark });
      ledger.messages.get(mark).accepted = status === 200;
      if (status !== 0) return mark;
    }
  }

  /** A reply to one of the bot's messages goes to that message's session. */
  async function send(): Promise<void> {
    const replyTo = phone.messages().findLast(({ text }) => text.startsWith(`${inChat}\nFinished`));
    if (chance.odds(0.25) && replyTo) written.add(phone.send(`Task ${newMessage('chat')}`, { replyTo }).id);
    else await sendFromApp();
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

  /** Waits until the session is idle with nothing queued. */
  async function rest(): Promise<void> {
    for (let since = Date.now(); ; await sleep(250)) {
      chooseSession();
      const { status, body: session } = await call('GET');
      if (status !== 200 || (session.offlineSince && Date.now() - since <= STUCK_MS)) continue;
      if (session.status === 'idle' && session.queued === 0 && !session.offlineSince) return;
      const isStuck = Date.now() - since > STUCK_MS;
      if (isStuck) {
        ledger.violate(
          `${name} is stuck: ${session.status}, ${session.queued} queued.\n${await handle.screen().catch(String)}`,
        );
        since = Date.now();
      }
      if (isStuck || session.status === 'ended') await call('POST', '/restart');
      // An Esc that lost its race can put a prompt back in the box.
      else if (session.hold?.includes('draft')) await atDesk(home, id, () => '\x15');
    }
  }

  return {
    id,
    name,
    folder,
    handle,
    rest,
    async work(isOver: () => boolean) {
      while (!isOver()) {
        for (let left = chance.pick([1, 1, 2]); left > 0; left--) await send();
        await sleep(chance.between(100, 1000));
        await rest();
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
