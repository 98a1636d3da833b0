import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../contract/errors.ts';
import type { Actor } from '../contract/rights.ts';
import type { SessionChange } from '../contract/sessions.ts';
import { killProcesses } from '../host/processes.ts';
import { managed, requireAutonomy, requireFreeName, requirePlace } from './admission.ts';
import { EVERYONE } from './authors.ts';
import type { Folders } from './folders.ts';
import type { Heard } from './hosts.ts';
import type { Desk, Launcher } from './launcher.ts';
import type { Parts } from './parts.ts';
import type { SessionRecord } from './records.ts';

/** What happens to a session after its start. */
export type Lifecycle = {
  change(actor: Actor, id: string, change: SessionChange): Promise<void>;
  end(actor: Actor, id: string): Promise<void>;
  /** Ends the process, if it runs, and starts another on the same conversation. */
  restart(actor: Actor, id: string, how?: { desk?: Desk; change?: Partial<SessionRecord> }): Promise<void>;
};

type Exit = Extract<Heard, { type: 'exit' | 'lost' }>;

const PATIENCE_MS = 20_000;
const SCREEN_LINES = 15;

export function createLifecycle(parts: Parts & { launcher: Launcher; folders: Folders }): Lifecycle {
  const { bus, guards, redactor, records, timeline, hosts, authors, launcher } = parts;
  /** Sessions that were told to end, with the reason to show; null for one that will start again. */
  const leaving = new Map<string, string | null>();
  const busy = new Set<string>();
  const untrusted = new Set<string>();

  async function stopProcess(id: string, reason: string | null): Promise<void> {
    if (!records.get(id).ended) leaving.set(id, reason);
    hosts.send(id, { type: 'end' });
    const gone = await Promise.race([hosts.gone(id).then(() => true), sleep(PATIENCE_MS, false, { ref: false })]);
    if (gone) return void leaving.delete(id);
    leaving.set(id, reason ?? 'It did not stop in time to be restarted.');
    killProcesses(id);
    throw new Refusal(
      'unavailable',
      "The session's host does not answer. Claude and its commands were ended; try again.",
    );
  }

  async function alone(id: string, work: () => Promise<void>): Promise<void> {
    if (busy.has(id)) throw new Refusal('conflict', 'The session is already ending or restarting. Wait a moment.');
    busy.add(id);
    await work().finally(() => busy.delete(id));
  }

  function endingOf(id: string, exit: Exit): NonNullable<SessionRecord['ended']> {
    const asked = leaving.get(id);
    if (asked) return { reason: asked, failed: false };
    if (exit.type === 'lost')
      return { reason: 'Its process is gone: it was killed, or the machine restarted.', failed: true };
    if (untrusted.has(id)) return { reason: 'The folder was not trusted.', failed: false };
    if (exit.asked || (exit.code === 0 && exit.signal === 0))
      return { reason: 'Claude Code was closed.', failed: false };
    const how = exit.signal ? `was killed by signal ${exit.signal}` : `stopped with exit code ${exit.code}`;
    return { reason: `Claude Code ${how}.`, failed: true };
  }

  function exited(id: string, exit: Exit): void {
    // With no host, nothing else would end what Claude has left running.
    if (exit.type === 'lost') killProcesses(id);
    if (leaving.get(id) === null) return;
    const ended = endingOf(id, exit);
    leaving.delete(id);
    untrusted.delete(id);
    const { launch } = records.update(id, { ended, activity: null, updatedAt: Date.now() });
    const lines = exit.type === 'exit' && ended.failed ? exit.screen.split('\n').filter((line) => line.trim()) : [];
    const cols = Math.max(0, ...lines.map((line) => line.length));
    const detail =
      redactor.redactScreen(lines.join('\n'), cols).split('\n').slice(-SCREEN_LINES).join('\n') || undefined;
    timeline.notice(id, ended.failed ? 'error' : 'info', ended.reason, detail);
    const trouble = { sessionId: id, authors: authors.of(id, EVERYONE).authors, text: ended.reason, detail };
    if (ended.failed) bus.publish({ type: 'trouble', key: `${id} exit ${launch.at}`, ...trouble });
  }

  hosts.listen((id, heard) => {
    if (heard.type === 'exit' || heard.type === 'lost') exited(id, heard);
    else if (heard.type === 'connected' && leaving.has(id)) hosts.send(id, { type: 'end' });
    else if (heard.type === 'trust') untrusted.add(id);
    else if (heard.type === 'hook') untrusted.delete(id);
  });

  const restart: Lifecycle['restart'] = async (actor, id, { desk, change } = {}) => {
    const planned = (): SessionRecord => ({ ...managed(parts, actor, id), ...change });
    parts.folders.requireStart(actor, planned().cwd);
    requirePlace(records, planned());
    await alone(id, async () => {
      const wasLive = !records.get(id).ended;
      const launch = await launcher.prepare(planned(), desk);
      await stopProcess(id, null);
      try {
        const record = planned();
        requirePlace(records, record);
        // Claude Code writes no transcript before the first prompt, and cannot resume without one.
        const { conversation } = record;
        launch(record, conversation && fs.existsSync(conversation.transcript) ? [`--resume=${conversation.id}`] : []);
      } catch (error) {
        if (!records.get(id).ended) hosts.follow(id, Promise.resolve());
        throw error;
      }
      timeline.notice(id, 'info', `${wasLive ? 'Restarted' : 'Resumed'} by ${actor.name}.`);
      guards.audit.record({ actor, action: 'session.restarted', sessionId: id });
    });
  };

  return {
    restart,
    async change(actor, id, { model, ...given }) {
      const record = managed(parts, actor, id);
      const { name = record.name, level = record.level, autoAllow = record.autoAllow } = given;
      requireAutonomy(parts, actor, given);
      if (!record.ended) requireFreeName(records, { id, name });
      records.update(id, { name, level, autoAllow, ...(model && record.ended && { model }) });
      guards.audit.record({ actor, action: 'session.changed', sessionId: id, detail: { ...given, model } });
      if (level !== record.level || autoAllow !== record.autoAllow)
        bus.publish({ type: 'changed', topic: 'policy', sessionId: id });
      // `/model` would also change the user's default for every other project.
      if (model && !record.ended) await restart(actor, id, { change: { model } });
    },
    async end(actor, id) {
      if (managed(parts, actor, id).ended) return;
      await alone(id, () => stopProcess(id, `Ended by ${actor.name}.`));
      guards.audit.record({ actor, action: 'session.ended', sessionId: id });
    },
  };
}
