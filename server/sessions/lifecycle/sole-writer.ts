import { isOwner } from '../../access/owner.ts';
import type { Rights } from '../../access/rights.ts';
import type { AgentDriver } from '../../claude/driver.ts';
import type { AgentEvent } from '../../claude/events.ts';
import { Refusal } from '../../contract/errors.ts';
import type { OutsideSession } from '../../contract/outside.ts';
import type { Actor } from '../../contract/rights.ts';
import type { TakeOver } from '../../contract/sessions.ts';
import type { Audit } from '../../guards/audit/audit.ts';
import { endClaude } from '../../host/outside/ending.ts';
import type { Running, RunningClaude } from '../../host/outside/running.ts';
import type { Records, SessionRecord } from '../records.ts';

/** A session that is about to open a conversation. `claudeHome` is that of the desk's shell. */
export type Opening = { id: string; conversationId: string | undefined; claudeHome?: string };

/** Two Claude Codes on one conversation both append to its transcript, and neither knows what the other did. */
export type SoleWriter = {
  /** The Claude Codes that aipager did not start. */
  outside(claudeHome?: string): RunningClaude[];
  /** The live session that has this conversation, or is opening it. */
  holderOf(conversationId: string): SessionRecord | undefined;
  /** Refuses while another process has the conversation, unless `how` lets it be ended. Ends nothing. */
  require(actor: Actor, opening: Opening, how?: TakeOver): void;
  /** As `require`, and then ends those processes. Says whether there was one. */
  takeOver(actor: Actor, opening: Opening, how: TakeOver): Promise<boolean>;
  /** For a session that was launched with flags, whose record has no conversation until Claude Code reports it. */
  claim(opening: Opening): void;
  /** Why a session must not keep the conversation that it has opened by itself, as from Claude Code's own list. */
  whyNotKept(id: string, event: AgentEvent<'conversation.started'>): string | undefined;
};

type SoleWriterDeps = {
  rights: Rights;
  audit: Audit;
  agent: Pick<AgentDriver, 'state'>;
  records: Records;
  running: Running;
};

const PLACES: Record<OutsideSession['runsIn'], string> = {
  terminal: 'in a terminal',
  editor: 'in an editor',
  script: 'in a script',
  background: 'in the background',
};

/** What ending it would cut short, or null. */
function workOf({ status, hasBackgroundCommand }: RunningClaude): string | null {
  if (status === 'idle') return hasBackgroundCommand ? 'has a command running in the background' : null;
  return { working: 'is working', waiting: 'waits for an answer', unknown: 'may be working' }[status];
}

export function cannotBeEnded({ isSure, runsIn }: RunningClaude): string | null {
  if (runsIn === 'background') return 'Claude Code keeps it running by itself. Stop it with `claude agents` first.';
  return isSure ? null : 'Its process cannot be made sure of, as in a container. Close it there first.';
}

export function createSoleWriter({ rights, audit, agent, records, running }: SoleWriterDeps): SoleWriter {
  const claims = new Map<string, string | undefined>();

  const outside: SoleWriter['outside'] = (claudeHome) =>
    running.all(claudeHome).filter(({ hostedAs }) => !hostedAs || !records.find(hostedAs));

  const holders = (conversationId: string): SessionRecord[] =>
    records.live().filter(({ id, conversation }) => (conversation?.id ?? claims.get(id)) === conversationId);

  /** Returns the processes that may be ended. */
  function rivalsOf(actor: Actor, { id, conversationId, claudeHome }: Opening, how: TakeOver = {}): RunningClaude[] {
    if (!conversationId) return [];
    const twin = holders(conversationId).find((other) => other.id !== id);
    if (twin) throw new Refusal('conflict', `That conversation is already running, as ${twin.name}.`);
    const rivals = outside(claudeHome).filter((claude) => claude.conversationId === conversationId);
    const rival = rivals.find(cannotBeEnded) ?? rivals.find(workOf) ?? rivals[0];
    if (!rival) return [];
    const runs = `That conversation is running outside aipager, ${PLACES[rival.runsIn]}`;
    if (!isOwner(rights, actor))
      throw new Refusal(how.takeOver ? 'forbidden' : 'conflict', `${runs}. Only an owner can take over.`);
    const obstacle = cannotBeEnded(rival);
    if (obstacle) throw new Refusal('conflict', `${runs}. ${obstacle}`);
    const work = workOf(rival);
    if (work && !(how.takeOver && how.interrupt))
      throw new Refusal('busy_outside', `${runs}, and ${work}. Take over cuts that short, and goes on here.`);
    if (!how.takeOver) throw new Refusal('running_outside', `${runs}. Take over ends it there, and goes on here.`);
    return rivals;
  }

  return {
    outside,
    holderOf: (conversationId) => holders(conversationId)[0],
    require: (actor, opening, how) => void rivalsOf(actor, opening, how),
    async takeOver(actor, opening, how) {
      const rivals = rivalsOf(actor, opening, how);
      // All are signalled before anything is awaited, so that none has had time to begin a turn.
      const ended = Promise.all(rivals.map(endClaude));
      for (const { conversationId, cwd, pid, status } of rivals) {
        const detail = { conversationId, cwd, pid, status };
        audit.record({ actor, action: 'session.taken_over', sessionId: opening.id, detail });
      }
      if ((await ended).every(Boolean)) return rivals.length > 0;
      throw new Refusal('unavailable', 'The Claude Code outside did not end, so nothing was started. Close it there.');
    },
    claim: ({ id, conversationId }) => void claims.set(id, conversationId),
    whyNotKept(id, { id: conversationId, after }) {
      claims.delete(id);
      if (after) return undefined;
      const writers = running.all().filter((claude) => claude.conversationId === conversationId);
      // The event may be from a backlog, and the other process may have come since.
      const own = writers.find(({ hostedAs }) => hostedAs === id);
      const since = own?.since ?? (agent.state(id) ? Date.now() : records.get(id).launch.at);
      const first = writers.find((claude) => claude.hostedAs !== id && claude.since < since);
      if (!first) return undefined;
      const twin = records.find(first.hostedAs ?? '');
      return twin
        ? `It was ended, since the conversation that it opened is already running, as ${twin.name}.`
        : `It was ended, since the conversation that it opened is running outside aipager, ${PLACES[first.runsIn]}. Resume offers to take over.`;
    },
  };
}
