import { explain } from '../../server/bot/connection.ts';
import { failureOf, forGrammy, openTelegram, type Telegram } from '../../server/bot/telegram.ts';
import { readToken } from '../../server/config/token.ts';
import { type Finding, failed, note, ok, type Patient } from './finding.ts';

const PATIENCE_MS = 20_000;
/** Long enough for a rival, whose poll ours ends, to poll again and end ours. */
const LISTEN_SECONDS = 4;

type Question = (api: Telegram['api'], signal: ReturnType<typeof forGrammy>) => Promise<Finding>;

async function ask({ paths, config }: Patient, question: Question): Promise<Finding> {
  const token = readToken(paths);
  if (!token) return note('No bot is set up. Run `aipager setup` to reach aipager from Telegram.');
  const { api } = await openTelegram(token, config.telegram.api_root);
  return question(api, forGrammy(AbortSignal.timeout(PATIENCE_MS))).catch((error: unknown) =>
    failed(explain(failureOf(error), config.telegram.api_root)),
  );
}

export function botToken(patient: Patient): Promise<Finding> {
  return ask(patient, async (api, signal) => ok(`Telegram knows it as @${(await api.getMe(signal)).username}.`));
}

/** Whether messages get through: no second poller, no webhook, nobody who has blocked the bot. */
export async function polling(patient: Patient): Promise<Finding> {
  // A poll of ours would be the second poller.
  const seen = patient.daemon?.bot;
  if (seen && (!seen.ok || readToken(patient.paths))) return seen.ok ? ok(seen.detail) : failed(seen.detail);
  return ask(patient, async (api, signal) => {
    if ((await api.getWebhookInfo(signal)).url) {
      return note('Another program has set a webhook on this bot, which aipager will remove. Give each its own bot.');
    }
    // With no offset, nothing that waits is confirmed.
    await api.getUpdates({ timeout: LISTEN_SECONDS, limit: 1 }, signal);
    return ok('No other program polls with this token.');
  });
}
