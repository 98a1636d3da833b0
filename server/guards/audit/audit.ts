import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Rights } from '../../access/rights.ts';
import { durableKey } from '../../config/private-file.ts';
import { messageOf, Refusal } from '../../contract/errors.ts';
import type { AuditEntry, AuditPage, AuditState } from '../../contract/guards.ts';
import type { Actor, Person } from '../../contract/rights.ts';
import type { Base } from '../../store/base.ts';
import type { Redactor } from '../redactor.ts';
import { follow, parseEntry, START, seal } from './chain.ts';
import { changedSettings } from './changed-settings.ts';
import { appendLine, readLines, readLinesBackwards, stampOf } from './log-file.ts';

/** `actor` is null for what nobody is known to have done. `action` reads like `estop.engaged`. */
export type Happening = { actor: Actor | Person | null; action: string; sessionId?: string; detail?: unknown };

export type Audit = {
  /** Does nothing while the log is off. Never throws: it returns why the log cannot be relied on, or null. */
  record(happening: Happening): string | null;
  /** What is wrong with the log, for `status` and the app's banner. */
  problem(): string | null;
  /** Newest first. */
  list(actor: Actor, page: { before?: number; limit: number }): AuditPage;
  verify(actor: Actor): AuditState;
  /** At the machine: sets the log aside and starts a new chain. Returns where the old one is kept. */
  rotate(actor: Actor): string | null;
};

/** `stamp` is the file's after our last look, so a change by anyone else prompts a full check. */
const Head = z.object({ seq: z.number(), mac: z.string(), stamp: z.string(), problem: z.string().nullable() });
type Head = z.infer<typeof Head>;

type Parts = Pick<Base, 'paths' | 'settings' | 'db' | 'log'> & { rights: Rights; redactor: Redactor };

export function createAudit({ paths, settings, db, log, rights, redactor }: Parts): Audit {
  const file = path.join(paths.stateDir, 'audit.jsonl');
  const key = (): string => durableKey(path.join(paths.stateDir, 'audit.key'));
  const isOn = (): boolean => settings.get().security.audit.enabled;
  let problem: string | null = null;
  /** The file's stamp when `problem` was found. */
  let seen: string | undefined;

  /** The CLI writes too. Starting with a write takes the database's lock, which then guards the file as well. */
  function withHead(change: (head: Head) => Head): Head {
    return db.transaction(() => {
      const [stored] = db.all(Head, 'UPDATE audit_head SET seq = seq RETURNING *');
      const head = change(Head.parse(stored));
      db.run(
        'UPDATE audit_head SET seq = ?, mac = ?, stamp = ?, problem = ?',
        head.seq,
        head.mac,
        head.stamp,
        head.problem,
      );
      return head;
    });
  }

  function checked(head: Head): Head {
    const stamp = stampOf(file);
    const found = follow(stamp ? key() : '', readLines(file), head);
    return { ...head, ...(found.problem ? {} : found.last), stamp, problem: found.problem };
  }

  const current = (head: Head): Head => (head.stamp === stampOf(file) ? head : checked(head));

  function appended(stored: Head, { actor, action, sessionId, detail }: Happening): Head {
    const head = current(stored);
    const entry = { at: Date.now(), actor, action, sessionId, detail: redactor.redactValue(detail) };
    const { line, link } = seal(key(), head, entry);
    appendLine(file, line);
    return { ...head, ...link, stamp: stampOf(file) };
  }

  /** Runs a step on the log, and notes what it finds wrong. */
  function attempt(change: (head: Head) => Head): Head | null {
    const before = problem;
    try {
      const head = withHead(change);
      problem =
        head.problem &&
        `The audit log was tampered with. ${head.problem} Restore it, or start a new one with \`aipager audit rotate\`.`;
      return head;
    } catch (error) {
      problem = `The audit log cannot be written (${messageOf(error)}). Mend that, or start a new one with \`aipager audit rotate\`.`;
      return null;
    } finally {
      seen = stampOf(file);
      if (problem && problem !== before) log.error(problem);
    }
  }

  function write(happening: Happening): string | null {
    attempt((head) => appended(head, happening));
    return problem;
  }

  settings.onChange((now, before) => {
    const detail = changedSettings(before, now);
    // Switching the log off is its last entry.
    const isKept = now.security.audit.enabled || before.security.audit.enabled;
    if (isKept && Object.keys(detail).length > 0) write({ actor: null, action: 'settings.changed', detail });
  });

  /** The log tells of every session, so it is not for a role that is kept to some folders. */
  function requireReader(actor: Actor): void {
    rights.require(actor, 'people');
    if (rights.roleOf(actor).folders)
      throw new Refusal('forbidden', 'The audit log covers folders that your role has no access to.');
  }

  return {
    record: (happening) => (isOn() ? write(happening) : null),
    problem() {
      if (!isOn()) return null;
      if (stampOf(file) !== seen) attempt(current);
      return problem;
    },
    list(actor, { before = Number.POSITIVE_INFINITY, limit }) {
      requireReader(actor);
      const entries: AuditEntry[] = [];
      for (const line of readLinesBackwards(file)) {
        const entry = parseEntry(line);
        if (!entry || entry.seq >= before) continue;
        if (entries.length === limit) return { entries, more: true };
        entries.push(entry);
      }
      return { entries, more: false };
    },
    verify(actor) {
      requireReader(actor);
      const head = attempt(checked);
      return { enabled: isOn(), ok: problem === null, entries: head?.seq ?? 0, head: head?.mac ?? '', problem, file };
    },
    rotate(actor) {
      if (actor.via !== 'cli') throw new Refusal('forbidden', 'Run `aipager audit rotate` on the machine.');
      const kept = stampOf(file)
        ? file.replace(/jsonl$/, `${new Date().toISOString().replaceAll(':', '')}.jsonl`)
        : null;
      const found = attempt(checked);
      withHead(({ seq, mac }) => {
        if (kept) fs.renameSync(file, kept);
        const detail = { kept, entries: seq, head: mac, problem: found ? found.problem : problem };
        return appended({ ...START, stamp: '', problem: null }, { actor, action: 'audit.rotated', detail });
      });
      problem = null;
      return kept;
    },
  };
}
