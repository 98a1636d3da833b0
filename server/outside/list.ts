import fs from 'node:fs';
import { isOwner, requireOwner } from '../access/owner.ts';
import type { Rights } from '../access/rights.ts';
import { describeTranscript, findTranscript } from '../claude/records/history.ts';
import { usualTranscriptOf } from '../claude/records/running.ts';
import { orNull, Refusal } from '../contract/errors.ts';
import type { OutsideSession } from '../contract/outside.ts';
import { outsideId } from '../contract/outside-id.ts';
import type { Actor } from '../contract/rights.ts';
import type { TimelineEvent } from '../contract/timeline.ts';
import type { Redactor } from '../guards/redactor.ts';
import type { HooksDriver } from '../host/outside/driver.ts';
import type { RunningClaude } from '../host/outside/running.ts';
import { cannotBeEnded, type SoleWriter } from '../sessions/lifecycle/sole-writer.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { readTimeline } from './timeline.ts';

/** The sessions that run outside aipager, for an owner. Nothing of them is stored. */
export type OutsideList = {
  list(actor: Actor): Promise<OutsideSession[]>;
  events(actor: Actor, conversationId: string, before?: number): { events: TimelineEvent[]; more: boolean };
  /** For an app that has just connected; undefined for anyone but an owner. Changes are announced from then on. */
  count(actor: Actor): number | undefined;
  /** For the chat, which checks its reader itself. */
  glance(): Pick<OutsideSession, 'cwd' | 'status' | 'hasHooks'>[];
  stop(): void;
};

type OutsideListDeps = Pick<Infrastructure, 'bus' | 'log'> & {
  rights: Rights;
  redactor: Redactor;
  soleWriter: Pick<SoleWriter, 'outside' | 'holderOf'>;
  driver: Pick<HooksDriver, 'can' | 'hasHooks'>;
  /** Whether a new session could resume a conversation from this configuration folder. */
  isResumable(claudeHome: string): boolean;
  /** Whether an app is open. */
  isWatched(): boolean;
};

/** A process that is killed changes no file, so watching Claude Code's folder would not do. */
const LOOK_MS = 1000;
const NOTHING_SAID = 'Nothing has been said in it yet, so there is nothing to go on with.';

const writtenAt = (file: string | undefined): number => Math.round(orNull(() => fs.statSync(file ?? '').mtimeMs) ?? 0);

export function createOutsideList(deps: OutsideListDeps): OutsideList {
  const { bus, log, rights, redactor, soleWriter, driver } = deps;
  let transcripts = new Map<string, string>();
  let timer: NodeJS.Timeout | undefined;
  let announced = '';

  /** One for each conversation, with where its transcript is now. */
  function look(): (RunningClaude & { transcript?: string })[] {
    const distinct = new Map(soleWriter.outside().map((claude) => [claude.conversationId, claude]));
    const found = [...distinct.values()].map((claude) => {
      const { claudeHome, conversationId } = claude;
      const lastKnown = transcripts.get(conversationId) ?? usualTranscriptOf(claude);
      return { ...claude, transcript: findTranscript(claudeHome, conversationId, lastKnown) };
    });
    transcripts = new Map(
      found.flatMap(({ conversationId, transcript }) => (transcript ? [[conversationId, transcript]] : [])),
    );
    return found;
  }

  const stateOf = (found: ReturnType<typeof look>): string =>
    JSON.stringify(found.map((one) => [one, writtenAt(one.transcript), soleWriter.holderOf(one.conversationId)?.id]));

  function announceChange(): void {
    timer = deps.isWatched() ? setTimeout(announceChange, LOOK_MS).unref() : undefined;
    try {
      const found = timer ? look() : null;
      const state = found ? stateOf(found) : announced;
      if (found && state !== announced) bus.publish({ type: 'changed', topic: 'outside', count: found.length });
      announced = state;
    } catch (error) {
      log.error({ err: error }, 'could not list the sessions outside');
    }
  }

  function lookAndFollow(): ReturnType<typeof look> {
    const found = look();
    const state = stateOf(found);
    // Another app may still have the earlier state, and this one has a later one than any that was announced.
    announced = !timer || state === announced ? state : '';
    timer ??= setTimeout(announceChange, LOOK_MS).unref();
    return found;
  }

  function whyNotTakeOver(claude: RunningClaude, title: string | undefined): string | null {
    const elsewhere = `It uses the configuration folder ${claude.claudeHome}. In a shell with that CLAUDE_CONFIG_DIR, run \`aipager resume ${claude.conversationId}\`.`;
    if (title === undefined) return NOTHING_SAID;
    return cannotBeEnded(claude) ?? (deps.isResumable(claude.claudeHome) ? null : elsewhere);
  }

  async function describe(claude: ReturnType<typeof look>[number]): Promise<OutsideSession> {
    const { conversationId, cwd, status, runsIn, pid, hasBackgroundCommand, transcript, statusAt } = claude;
    const title = transcript ? (await describeTranscript(transcript, 0).catch(() => null))?.title : undefined;
    return {
      ...{ conversationId, cwd, status, runsIn, pid, hasBackgroundCommand, sessionId: outsideId(conversationId) },
      title: title ?? null,
      can: driver.can(claude),
      hasHooks: driver.hasHooks(claude),
      cannotTakeOver: whyNotTakeOver(claude, title),
      alsoIn: soleWriter.holderOf(conversationId)?.name ?? null,
      updatedAt: Math.max(statusAt, writtenAt(transcript)),
    };
  }

  return {
    list(actor) {
      requireOwner(rights, actor);
      return Promise.all(
        lookAndFollow()
          .sort((a, b) => b.startedAt - a.startedAt)
          .map(describe),
      );
    },
    events(actor, conversationId, before) {
      requireOwner(rights, actor);
      const claude = look().find((one) => one.conversationId === conversationId);
      if (!claude) throw new Refusal('not_found', 'That conversation is not running outside aipager.');
      if (!claude.transcript) return { events: [], more: false };
      return readTimeline({ ...claude, transcript: claude.transcript }, redactor.redact, before);
    },
    count: (actor) => (isOwner(rights, actor) ? lookAndFollow().length : undefined),
    glance: () =>
      look().map((claude) => ({ cwd: claude.cwd, status: claude.status, hasHooks: driver.hasHooks(claude) })),
    stop: () => clearTimeout(timer),
  };
}
