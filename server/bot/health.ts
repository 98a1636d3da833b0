import type { Health } from '../contract/control.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { type Audience, isGroup } from './audience.ts';
import type { ClosedChats } from './closed-chats.ts';
import { explainFailure, type Poller } from './connection.ts';
import type { Sender } from './outbound/sender.ts';

type HealthDeps = Pick<Infrastructure, 'settings'> & { audience: Audience; closedChats: Pick<ClosedChats, 'of'> };

const LOSS_SHOWN_MS = 60 * 60_000;

function closedChat(audience: Audience, chatId: number, detail: string, bot: string): string {
  if (isGroup(chatId))
    return `The bot cannot write in group ${chatId}. Add it there again, or run \`aipager groups unlink ${chatId}\`.`;
  const name = audience.actor(chatId)?.name;
  return /blocked/i.test(detail)
    ? `${name} has blocked the bot, so their messages wait. They can unblock it at https://t.me/${bot}.`
    : `The bot cannot write to ${name} until they open https://t.me/${bot} and press Start.`;
}

/** What `status` and `doctor` say about the bot: the first thing that is wrong, with its fix. */
export function healthOf(
  deps: HealthDeps,
  poller: Poller | undefined,
  sender: Pick<Sender, 'stalls' | 'lastLoss'>,
): Health {
  const { audience, settings, closedChats } = deps;
  if (!poller) return { ok: true, detail: 'No bot is set up. Run `aipager setup` to reach aipager from Telegram.' };
  const health = poller.health();
  const { username: bot, botId = 0 } = poller.connection() ?? {};
  if (!health.ok || !bot) return health;
  if (audience.members().length === 0)
    return { ok: true, detail: `${health.detail} Nobody is paired yet: run \`aipager setup\`.` };
  const closed = closedChats.of(botId).filter(({ chatId }) => audience.mayRead(chatId));
  if (closed.length > 0)
    return {
      ok: false,
      detail: closed.map(({ chatId, detail }) => closedChat(audience, chatId, detail, bot)).join(' '),
    };
  const [chatId, stall] = [...sender.stalls()].find(([id]) => audience.mayRead(id)) ?? [];
  if (chatId === undefined || !stall) {
    const loss = sender.lastLoss();
    if (!loss || Date.now() - loss.at > LOSS_SHOWN_MS) return health;
    return {
      ok: false,
      detail: `Telegram refused ${loss.what} (${loss.detail}). The app has all that the chat lacks.`,
    };
  }
  const { failure } = stall;
  const { api_root } = settings.get().telegram;
  const detail =
    failure.kind === 'closed' ? closedChat(audience, chatId, failure.detail, bot) : explainFailure(failure, api_root);
  return { ok: false, detail };
}
