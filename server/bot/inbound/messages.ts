import type { Logger } from 'pino';
import { messageOf, Refusal } from '../../contract/errors.ts';
import { COMMANDS, type CommandName, UNPAIRED_COMMANDS } from '../actions.ts';
import { bold, clip, rich } from '../render/rich.ts';
import { type ChatContext, type ChatContextDeps, createChatContext } from './chat-context.ts';
import type { Commands } from './commands.ts';
import type { Downloader, HandleMessage } from './inbox.ts';
import { commandOf } from './incoming.ts';
import { createMachineLines } from './machine-lines.ts';
import type { HandlePrompt } from './prompts.ts';
import type { HandleVoice } from './voice.ts';

type MessageHandlerDeps = ChatContextDeps & {
  log: Logger;
  commands: Commands;
  handlePrompt: HandlePrompt;
  handleVoice: HandleVoice;
};

export const PAIRING_REQUIRED = 'Device pairing is on, and a chat cannot prove its device. Use the app: /app';

const isCommand = (name: string): name is CommandName => name === 'start' || Object.hasOwn(COMMANDS, name);

/** What to tell a person about a failure. Only a refusal is worded for them; the rest goes to the log. */
export function refusalText(log: Logger, error: unknown): string {
  if (error instanceof Refusal) return error.message;
  log.error(`A chat action failed: ${messageOf(error)}`);
  return 'That failed. "aipager logs" on the machine has the cause.';
}

function confirmSwitch({ actor, sessions, respond }: ChatContext, sessionId: string): void {
  const name = sessions().find(({ id }) => id === sessionId)?.name;
  if (!name) throw new Refusal('not_found', 'There is no such session here. /status lists them.');
  const body = rich(`${actor.name}, your messages now go to `, bold(name), '.');
  respond({ body, silent: true }, sessionId, { addressedBy: actor.id });
}

/** Acts on a member's message, and tells them when it cannot. */
export function createMessageHandler(deps: MessageHandlerDeps): HandleMessage {
  const { audience, outbox, sessions, log, commands, handlePrompt } = deps;
  const placeInLines = createMachineLines();

  async function act(context: ChatContext, downloader: Downloader): Promise<void> {
    const { text, voice, isSpoken, switchTo } = context.incoming;
    const command = voice || isSpoken ? null : commandOf(text);
    if (audience.requiresPairing() && !UNPAIRED_COMMANDS.includes(command?.name ?? ''))
      throw new Refusal('forbidden', PAIRING_REQUIRED);
    if (switchTo) return confirmSwitch(context, switchTo);
    if (voice) return deps.handleVoice(context, voice, downloader);
    if (!command) return handlePrompt(context, downloader);
    if (!isCommand(command.name)) {
      const hint = "see /help. Claude's own slash commands are in the app.";
      throw new Refusal('bad_input', `/${clip(command.name, 32)} is not one of my commands: ${hint}`);
    }
    if (command.name === 'later') return handlePrompt(context, downloader, command.rest);
    if (context.incoming.files.length > 0 && !['estop', 'new'].includes(command.name))
      throw new Refusal('bad_input', `/${command.name} takes no file, so nothing was done.`);
    await commands[command.name](context, command.rest, downloader);
  }

  return async (incoming, downloader, stepAside) => {
    // Asked again here, since a stored message may be handled long after it came.
    const actor = audience.actor(incoming.from.id);
    if (!actor || !audience.mayRead(incoming.chatId)) return;
    const place = placeInLines(incoming.chatId, actor.id, stepAside);
    const context = createChatContext(
      { audience, outbox, sessions },
      actor,
      incoming,
      downloader.telegram.botId,
      place,
    );
    try {
      await act(context, downloader);
    } catch (error) {
      downloader.signal.throwIfAborted();
      context.respond(clip(refusalText(log, error), 1000));
    } finally {
      place.leave();
    }
  };
}
