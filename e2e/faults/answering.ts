import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectHost } from '../../server/host/client/socket.ts';
import { hostPathsOf } from '../../server/host/paths.ts';
import { OWNER, type World } from '../harness/start-world.ts';
import { chanceOf } from './chance.ts';
import { type Answer, callMark, type Decision, type Ledger } from './ledger.ts';

const WAYS = ['app', 'chat', 'desk'] as const;
/** How long an answer may take to close its request before the person tries again. */
const PATIENCE_MS = 5000;

/** Reads a session's screen and presses keys, over the socket that `aipager session` uses. It needs no daemon. */
export async function atDesk(world: World, sessionId: string, keysFor: (screen: string) => string | undefined) {
  const link = await connectHost(hostPathsOf(world.paths, sessionId).control, (message) => {
    if (message.type !== 'screen') return;
    const data = keysFor(message.text);
    if (data) link.send({ type: 'input', data });
    link.socket.destroySoon();
  }).catch(() => null);
  link?.send({ type: 'screen' });
  if (link) await once(link.socket, 'close').catch(() => null);
}

export type Answering = ReturnType<typeof startAnswering>;

/** A person who answers every request, from the app, the chat or the desk, until it has gone from the app. */
export function startAnswering(
  world: World,
  remote: World | undefined,
  ledger: Ledger,
  seed: number,
  isPending: (id: string) => boolean,
) {
  const chance = chanceOf(seed, 'answers');
  const attended = new Set<string>();
  let raced: (() => void) | undefined;

  const chatCard = ({ id }) =>
    world.telegram
      .messages(OWNER.id)
      .findLast(({ buttons }) => buttons.some((button) => button.callback_data === `allow:${id}`));
  const hasDialog = (screen: string, { input }) =>
    screen.includes('esc to cancel') && screen.slice(screen.lastIndexOf('\n───')).includes(callMark(input));

  function note(card, via: Answer['via'], decision: Decision): Answer {
    ledger.answers.push({ session: card.sessionName, request: card.id, via, decision, accepted: false });
    ledger.reach('answer', card.sessionName, `${callMark(card.input)} ${decision} by ${via}`);
    return ledger.answers.at(-1);
  }

  const ways = {
    async app(card, decision: Decision) {
      const answer = note(card, 'app', decision);
      const reply = await world.api().call('POST', `/api/approvals/${card.id}`, { decision });
      answer.accepted = reply.status === 200;
    },
    async chat(card, decision: Decision, message = chatCard(card)) {
      if (!message) return;
      const answer = note(card, 'chat', decision);
      const popUp = await world.telegram.user(OWNER).press(message, `${decision}:${card.id}`);
      answer.accepted = /^(✅|🚫)/.test(popUp);
    },
    desk: (card, decision: Decision) =>
      atDesk(card.machine ? remote : world, card.sessionId, (screen) => {
        if (!hasDialog(screen, card)) return;
        note(card, 'desk', decision).screen = screen;
        return decision === 'allow' ? '\r' : '\x1b';
      }),
  };

  async function waitWhile(holds: () => boolean, ms: number): Promise<void> {
    for (const end = Date.now() + ms; Date.now() < end && holds(); ) await sleep(50);
  }

  /** All three answer within a moment, and they disagree. */
  async function race(card): Promise<void> {
    let isUp = false;
    await atDesk(card.machine ? remote : world, card.sessionId, (screen) => {
      isUp = hasDialog(screen, card);
      return undefined;
    });
    const done = raced;
    if (!isUp || !done) return;
    raced = undefined;
    const message = chatCard(card);
    const decisions = chance.shuffled(['allow', 'deny', chance.pick(['allow', 'deny'])] as Decision[]);
    for (const [at, way] of WAYS.entries())
      void sleep(chance.between(0, 150))
        .then(() => ways[way](card, decisions[at], message))
        .catch(() => null);
    await sleep(150);
    done();
  }

  async function attend(card): Promise<void> {
    ledger.reach('request', card.sessionName, `${callMark(card.input)} ${card.id}`);
    const isOpen = () => isPending(card.id);
    for (await sleep(chance.between(0, 600)); isOpen(); await waitWhile(isOpen, PATIENCE_MS)) {
      // A subagent's request has no dialog.
      const mayRace = () => raced !== undefined && !card.agent;
      const way = chance.pick(card.agent ? WAYS.slice(0, 2) : WAYS);
      if (mayRace() || way === 'chat') await waitWhile(() => isOpen() && !chatCard(card), PATIENCE_MS);
      else if (way === 'desk') await sleep(500);
      if (mayRace() && isOpen() && chatCard(card)) await race(card);
      else void ways[way](card, chance.odds(0.7) ? 'allow' : 'deny').catch(() => null);
    }
    attended.delete(card.id);
  }

  return {
    onRequest(card) {
      if (attended.has(card.id)) return;
      attended.add(card.id);
      void attend(card);
    },
    /** Resolves once a request has been answered from everywhere at once. */
    race: () =>
      new Promise<void>((resolve) => {
        raced = resolve;
      }),
  };
}
