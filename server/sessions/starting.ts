import { randomBytes } from 'node:crypto';
import { type Flags, readFlags } from '../claude/flags.ts';
import { lastSaid, type Said, type Transcript, transcripts } from '../claude/history.ts';
import { claudeHome } from '../claude/launch.ts';
import { Refusal } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import type { Actor } from '../contract/rights.ts';
import type { Conversation, NewSession } from '../contract/sessions.ts';
import { requireAutonomy, requirePlace, sameName } from './admission.ts';
import { EVERYONE } from './authors.ts';
import type { Folders } from './folders.ts';
import type { Desk, Launcher } from './launcher.ts';
import type { Lifecycle } from './lifecycle.ts';
import type { Parts } from './parts.ts';
import { clip } from './preview.ts';
import { blankRecord, type SessionRecord } from './records.ts';
import { checkLength, type Sending } from './sending.ts';

export type DeskRequest = Pick<NewSession, 'name' | 'cwd' | 'resume'> & Desk & { id?: string; args: string[] };

/** Each function that starts a session returns its id. */
export type Starting = {
  start(actor: Actor, request: NewSession): Promise<string>;
  /** For `aipager session` and `resume`: the session that is meant, started if it does not run. */
  atDesk(actor: Actor, request: DeskRequest): Promise<{ id: string; started: boolean }>;
  conversations(actor: Actor, search?: string): Promise<Conversation[]>;
};

const IMPORTED = 30;

type Helpers = { folders: Folders; launcher: Launcher; lifecycle: Lifecycle; sending: Sending };

const startKeyOf = ({ id }: Actor, { key }: NewSession): string | undefined => key && `${id} ${key}`;

function settingsOf({ name, model, level, autoAllow }: SessionRecord): Conversation['session'] {
  return { name, model: model ?? undefined, level: level ?? undefined, autoAllow: autoAllow ?? undefined };
}

export function createStarting(parts: Parts & Helpers): Starting {
  const { rights, guards, redactor, records, timeline, authors, folders, launcher, lifecycle, sending } = parts;
  const holderOf = (conversation?: string): SessionRecord | undefined =>
    records.all().findLast((record) => conversation && record.conversation?.id === conversation);

  /** Conversations from outside aipager have no known author, so they are for those who may work anywhere. */
  async function transcriptOf(actor: Actor, id: string, env: NodeJS.ProcessEnv): Promise<Transcript> {
    rights.require(actor, 'start_anywhere');
    for await (const found of transcripts(claudeHome(env), id)) return found;
    throw new Refusal('not_found', 'Claude Code has no such conversation on this machine. Pick one from the list.');
  }

  function showEarlier(id: string, said: Said[]): void {
    for (const [at, { by, text: whole }] of said.entries()) {
      const text = clip(whole, redactor.redact);
      const message = {
        messageId: `earlier-${at}`,
        author: null,
        state: 'delivered',
        command: false,
        earlier: true,
      } as const;
      timeline.put(
        id,
        `earlier:${at}`,
        by === 'user' ? { type: 'message', text, ...message, attachments: [] } : { type: 'reply', text, final: true },
      );
    }
    timeline.notice(id, 'info', 'Resumed from an earlier Claude Code conversation.');
  }

  async function create(actor: Actor, request: NewSession, desk?: Desk, flags?: Flags): Promise<string> {
    const { name, level = null, autoAllow = null, model = null } = request;
    const earlier = request.resume ? await transcriptOf(actor, request.resume, desk?.env ?? process.env) : null;
    const said = earlier ? await lastSaid(earlier.file, IMPORTED) : [];
    const record: SessionRecord = {
      ...blankRecord(),
      // Claude Code finds a conversation only from the folder that it began in.
      ...{ id: randomBytes(6).toString('hex'), name, cwd: folders.workspace(actor, earlier?.cwd ?? request.cwd) },
      ...{ level, autoAllow, model, args: flags?.lasting ?? [], startedAtDesk: desk !== undefined },
      conversation: earlier && { id: earlier.id, transcript: earlier.file },
      createdBy: { id: actor.id, name: actor.name },
      startKey: startKeyOf(actor, request),
    };
    requirePlace(records, record);
    const launch = await launcher.prepare(record, desk);
    requirePlace(records, record);
    const { id, cwd } = launch(record, [...(flags?.opening ?? []), ...(earlier ? [`--resume=${earlier.id}`] : [])]);
    authors.join(id, EVERYONE, { authors: [actor], atDesk: false });
    if (earlier) showEarlier(id, said);
    guards.audit.record({ actor, action: 'session.started', sessionId: id, detail: { name, cwd, level, autoAllow } });
    return id;
  }

  async function start(actor: Actor, request: NewSession, desk?: Desk, flags?: Flags): Promise<string> {
    const { name, prompt = '', level, autoAllow, model, key } = request;
    rights.require(actor, 'start');
    if (prompt.trim()) rights.require(actor, 'message');
    checkLength(prompt);
    requireAutonomy(parts, actor, request);
    const startKey = startKeyOf(actor, request);
    const repeated = startKey ? records.all().find((record) => record.startKey === startKey) : undefined;
    const holder = repeated ? undefined : holderOf(request.resume);
    if (holder && !holder.ended) {
      rights.require(actor, 'view', holder.cwd);
      throw new Refusal('conflict', `That conversation is already running, as ${holder.name}.`);
    }
    const change = holder && {
      name,
      level: level ?? holder.level,
      autoAllow: autoAllow ?? holder.autoAllow,
      model: model ?? holder.model,
      startKey: startKey ?? holder.startKey,
    };
    if (holder) await lifecycle.restart(actor, holder.id, { desk, change });
    const id = (repeated ?? holder)?.id ?? (await create(actor, request, desk, flags));
    if (prompt.trim()) sending.send(actor, id, { text: prompt, key });
    return id;
  }

  return {
    start: (actor, request) => start(actor, request),
    async atDesk(actor, { id, name, cwd, resume, args, ...desk }) {
      const flags = readFlags(args);
      const named = records.live().find((record) => sameName(record.name, name));
      const meant = id ? records.get(id) : resume ? holderOf(resume) : named;
      if (!meant)
        return {
          id: await start(actor, { name, cwd, resume, model: flags.model, prompt: flags.prompt }, desk, flags),
          started: true,
        };
      if (args.length > 0) {
        throw new Refusal(
          'conflict',
          `${meant.name} already exists, so it takes no new flags. Leave them out, or pick another name.`,
        );
      }
      if (meant.ended) await lifecycle.restart(actor, meant.id, { desk });
      return { id: meant.id, started: meant.ended !== null };
    },
    async conversations(actor, search = '') {
      rights.require(actor, 'start_anywhere');
      const words = search.toLowerCase().split(/\s+/);
      const found: Conversation[] = [];
      for await (const { file: _, ...conversation } of transcripts(claudeHome(process.env))) {
        const text = redactor.redact(`${conversation.title} ${conversation.cwd} ${conversation.id}`).toLowerCase();
        const holder = holderOf(conversation.id);
        const isOffered = rights.can(actor, 'start', conversation.cwd) && holder?.ended !== null;
        if (!isOffered || !words.every((word) => text.includes(word))) continue;
        if (found.push({ ...conversation, session: holder && settingsOf(holder) }) === LIMITS.conversationsListed)
          break;
      }
      return found;
    },
  };
}
