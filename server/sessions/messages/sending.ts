import type { Rights } from '../../access/rights.ts';
import type { AgentDriver } from '../../claude/driver.ts';
import { allCommands, HARMLESS_COMMANDS, isHarmless, SLASH_COMMAND } from '../../claude/slash-commands.ts';
import { asPlainMessage, withoutKeystrokes } from '../../claude/terminal/typing.ts';
import type { Paths } from '../../config/paths.ts';
import { Refusal } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Actor } from '../../contract/rights.ts';
import type { NewCommand, NewMessage, SlashCommand } from '../../contract/sessions.ts';
import { claudeHomeOf } from '../lifecycle/choices.ts';
import type { Records, SessionRecord } from '../records.ts';
import type { Pictures } from '../timeline/pictures.ts';
import type { Timeline } from '../timeline/timeline.ts';
import type { Troubles } from '../trouble.ts';
import { type Authors, turnKey } from '../turns/authors.ts';
import type { Usage } from '../usage.ts';
import { findAttachment, storeAttachment } from './attachments.ts';
import type { Draft, Message, Messages } from './messages.ts';
import type { Queue } from './queue.ts';
import type { Steering } from './steering.ts';

export type Accepted = Pick<Message, 'id' | 'state'>;

/** What people do to a session's queue. */
export type Sending = {
  /** Stores the message. It is typed when the session is ready. */
  send(actor: Actor, id: string, message: NewMessage, marks?: Pick<Draft, 'quotesOthers' | 'id'>): Accepted;
  command(actor: Actor, id: string, command: NewCommand): Accepted;
  commands(actor: Actor, id: string): SlashCommand[];
  withdraw(actor: Actor, id: string, messageId: string): void;
  retry(actor: Actor, id: string, messageId: string): void;
  attach(actor: Actor, id: string, name: string, content: Uint8Array): { id: string; name: string };
  /** Puts a removed message back. */
  restore(actor: Actor, id: string, messageId: string): void;
  /** Sends the prompt of a turn that failed or was cut short again, once, with its author's rights. */
  retryTurn(actor: Actor, id: string, turnId: string): Accepted;
};

export function checkLength(text: string): void {
  if (text.length <= LIMITS.messageChars) return;
  throw new Refusal('too_large', `A message may have ${LIMITS.messageChars} characters. Attach it as a file.`);
}

type SendingDeps = {
  paths: Paths;
  rights: Rights;
  agent: AgentDriver;
  timeline: Timeline;
  steering: Steering;
  troubles: Pick<Troubles, 'clear'>;
  usage: Pick<Usage, 'holdReason'>;
  records: Records;
  authors: Authors;
  messages: Messages;
  queue: Queue;
  pictures: Pick<Pictures, 'ofFiles'>;
};

const AGAIN = 'The last turn did not finish. Go on with it.';
const GO_ON = { text: AGAIN, typed: AGAIN, command: false, attachments: [] };

export function createSending(deps: SendingDeps): Sending {
  const { paths, rights, agent, records, timeline, authors, messages, queue, steering, troubles } = deps;

  function writable(actor: Actor, id: string): SessionRecord {
    authors.requireWriter(id, actor);
    return records.get(id);
  }

  function requireRoom({ id, name, ended }: SessionRecord): void {
    if (ended) throw new Refusal('conflict', `${name} has ended. Resume it, then send this again.`);
    if (messages.waiting(id) < LIMITS.queuedPerSession) return;
    throw new Refusal('too_fast', `${LIMITS.queuedPerSession} messages are already queued. Wait, or remove some.`);
  }

  function enqueue(
    record: SessionRecord,
    author: Actor,
    { key: clientKey, interrupt, steer }: Pick<NewMessage, 'key' | 'interrupt' | 'steer'>,
    content: Omit<Draft, 'key' | 'author'>,
    place: 'soon' | 'last' = 'last',
  ): Accepted {
    const key = clientKey ? `${author.id} ${clientKey}` : null;
    const earlier = key && messages.withKey(record.id, key);
    if (earlier) return { id: earlier.id, state: earlier.state };
    requireRoom(record);
    const meant: Pick<Draft, 'interrupts' | 'steer'> = interrupt ? { interrupts: true } : steer ? { steer: true } : {};
    const joins = steer && steering.steerers(record.id).includes(author.id);
    const { id, state } = messages.add(
      record.id,
      { ...content, ...meant, author, key },
      interrupt ? 'first' : joins ? 'soon' : place,
    );
    if (interrupt) agent.interrupt(record.id);
    queue.tryAdvance(record.id);
    return { id, state };
  }

  function requeue(id: string, messageId: string): void {
    requireRoom(records.get(id));
    messages.set(id, messageId, 'queued');
    messages.change(id, messageId, { sentWith: undefined, interrupts: undefined, steer: undefined });
    queue.tryAdvance(id);
  }

  function changeableMessage(actor: Actor, id: string, messageId: string): Message {
    writable(actor, id);
    const message = messages.find(id, messageId);
    if (!message) throw new Refusal('not_found', 'There is no such message.');
    if (messages.entry(id, messageId)?.author?.id !== actor.id) rights.require(actor, 'manage_sessions');
    return message;
  }

  return {
    send(actor, id, message, marks) {
      const record = writable(actor, id);
      checkLength(message.text);
      const files = (message.attachments ?? []).map((attachment) => findAttachment(paths, id, attachment));
      const typed = asPlainMessage([message.text, ...files.map(({ file }) => `Attached file: ${file}`)].join('\n'));
      if (!/[^\s\p{Default_Ignorable_Code_Point}]/u.test(typed))
        throw new Refusal('bad_input', 'The message is empty.');
      const attachments = files.map(({ name }) => name);
      const pictures = deps.pictures.ofFiles(
        id,
        files.map(({ file }) => file),
      );
      return enqueue(record, actor, message, {
        text: message.text,
        typed,
        command: false,
        attachments,
        pictures,
        ...marks,
      });
    },
    command(actor, id, { command, ...how }) {
      const record = writable(actor, id);
      const typed = withoutKeystrokes(command);
      if (!SLASH_COMMAND.test(typed))
        throw new Refusal('bad_input', 'A command starts with a slash, as /compact does.');
      if (!isHarmless(typed)) rights.require(actor, 'commands');
      return enqueue(record, actor, how, { text: command, typed, command: true, attachments: [] });
    },
    commands(actor, id) {
      const record = writable(actor, id);
      return rights.can(actor, 'commands')
        ? allCommands(record.checkout, claudeHomeOf(record), record.args)
        : HARMLESS_COMMANDS;
    },
    withdraw(actor, id, messageId) {
      const { state } = changeableMessage(actor, id, messageId);
      if (state === 'typing' || state === 'delivered') throw new Refusal('conflict', 'It has already been sent.');
      messages.set(id, messageId, 'removed');
      troubles.clear(id, { messageId });
    },
    retry(actor, id, messageId) {
      const { state } = changeableMessage(actor, id, messageId);
      if (state === 'removed') throw new Refusal('conflict', 'It was removed. Restore it, or write it again.');
      if (state !== 'failed') return;
      requeue(id, messageId);
      troubles.clear(id, { messageId });
    },
    attach(actor, id, name, content) {
      requireRoom(writable(actor, id));
      const stored = storeAttachment(paths, id, name, content);
      return { id: stored.id, name: stored.name };
    },
    restore(actor, id, messageId) {
      if (changeableMessage(actor, id, messageId).state === 'removed') requeue(id, messageId);
    },
    retryTurn(actor, id, turnId) {
      const record = writable(actor, id);
      const turn = timeline.find(id, turnKey(turnId), 'turn');
      if (!turn) throw new Refusal('not_found', 'There is no such turn.');
      if (turn.outcome === 'done') throw new Refusal('conflict', 'That turn has finished. Send a new message.');
      if (deps.usage.holdReason(id))
        throw new Refusal(
          'conflict',
          "Work goes on by itself after the usage limit's reset. Use Try now to try sooner.",
        );
      const { promptId = '' } = turn;
      const [stored, prompt] = [messages.find(id, promptId), messages.entry(id, promptId)];
      if (stored && stored.state !== 'delivered')
        throw new Refusal('conflict', 'Its message never reached Claude. Retry the message.');
      // A prompt from the desk is stored only as a preview, and Claude still has it.
      const again =
        stored && prompt?.author
          ? { ...prompt, typed: stored.typed, author: prompt.author }
          : { ...GO_ON, author: actor };
      if (again.author.id !== actor.id) rights.require(actor, 'manage_sessions');
      const { text, typed, command, attachments, author } = again;
      const { quotesOthers, pictures } = prompt ?? {};
      const accepted = enqueue(
        record,
        author,
        { key: `retry ${turnId}` },
        { text, typed, command, attachments, pictures, quotesOthers },
        'soon',
      );
      troubles.clear(id, { turnId });
      return accepted;
    },
  };
}
