import fs from 'node:fs';
import path from 'node:path';
import type { AuditRecord } from '../../access/audit-writer.ts';
import type { Rights } from '../../access/rights.ts';
import { readOrCreateKey } from '../../config/private-file.ts';
import { messageOf, Refusal } from '../../contract/errors.ts';
import type { AuditPage, AuditQuery, AuditState } from '../../contract/guards.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import type { Redactor } from '../redactor.ts';
import { START, signEntry } from './chain.ts';
import { changedSettings } from './changed-settings.ts';
import { type CheckedLog, checkLog } from './check.ts';
import { deleteSetAside, dropThrough, lastExpired, setAsideName } from './expiry.ts';
import { afterReplacing, type ChainHead, openAuditStore } from './head.ts';
import { appendLine, stampOf } from './log-file.ts';
import { findEntries, type NameOf } from './query.ts';
import { createSliceRunner, type Sliced } from './slices.ts';

export type Audit = {
  /** Does nothing while the log is off. Never throws: it returns what `problem` would. */
  record(record: AuditRecord): string | null;
  /** Why the log cannot be relied on at this moment, which includes a check that is due and not yet done. */
  problem(): string | null;
  problemOnceChecked(): Promise<string | null>;
  /** What is known to be wrong with it, for `status` and Home. */
  damage(): string | null;
  /** While such a check is under way: its end, for which a call waits instead of being denied. */
  checking(): Promise<unknown> | null;
  /** Newest first. With `nameOf`, words also match the name of an entry's session. */
  list(actor: Actor, query: AuditQuery, nameOf?: NameOf): Promise<AuditPage>;
  verify(actor: Actor): Promise<AuditState>;
  /** At the machine: sets the log aside and starts a new chain. Returns where the old one is kept. */
  rotate(actor: Actor): Promise<string | null>;
  /** Deletes the entries past `security.audit.retention_days`. A damaged log is evidence, and is left whole. */
  expire(): Promise<void>;
  /** Gives up the checks and searches that are under way. */
  close(): void;
};

const DAY_MS = 24 * 60 * 60_000;
const RETRY_MS = 250;
const CHECKING = 'Something else has touched the audit log, so it is being checked. Try again in a moment.';

type AuditDeps = Pick<Infrastructure, 'paths' | 'settings' | 'db' | 'bus' | 'log'> & {
  rights: Rights;
  redactor: Redactor;
};

export function createAudit({ paths, settings, db, bus, log, rights, redactor }: AuditDeps): Audit {
  const file = path.join(paths.stateDir, 'audit.jsonl');
  const store = openAuditStore(db, file, () => readOrCreateKey(path.join(paths.stateDir, 'audit.key')));
  const isOn = (): boolean => settings.get().security.audit.enabled;
  const closed = new AbortController();
  const run = createSliceRunner(closed.signal);
  let damage: string | null = null;
  let isCheckDue = false;
  /** When the last try to write failed, if it did. */
  let failedAt: number | undefined;
  /** The file's stamp when those two were set. */
  let knownStamp: string | undefined;
  let underway: { result: Promise<CheckedLog | null>; isOver(): boolean } | undefined;

  function setDamage(now: string | null): void {
    knownStamp = stampOf(file);
    if (now === damage) return;
    damage = now;
    if (now) log.error(now);
    // Subscribers ask about the log, so they must not run in the middle of a write to it.
    queueMicrotask(() => bus.publish({ type: 'changed', topic: 'system' }));
  }

  function noteHead({ problem, is_checked, stamp }: ChainHead): void {
    isCheckDue = !is_checked;
    failedAt = undefined;
    const fix = '`aipager audit rotate` keeps it and starts a new one.';
    setDamage(problem && `The audit log was tampered with. ${problem} ${fix}`);
    knownStamp = stamp;
  }

  function noteFailure(error: unknown): void {
    isCheckDue = false;
    failedAt = Date.now();
    const fix = 'Fix that, or start a new one with `aipager audit rotate`.';
    setDamage(`The audit log cannot be written (${messageOf(error)}). ${fix}`);
  }

  /** Joins the check that is under way, if there is one. A short log has been checked when this returns. */
  function check(): Promise<CheckedLog | null> {
    let isOver = false;
    function* checkAndNote(): Sliced<CheckedLog | null> {
      try {
        const checked = yield* checkLog(store);
        noteHead(checked.head);
        return checked;
      } catch (error) {
        if (!closed.signal.aborted) noteFailure(error);
        return null;
      } finally {
        isOver = true;
      }
    }
    if (!underway || underway.isOver()) underway = { result: run(checkAndNote()), isOver: () => isOver };
    return underway.result;
  }

  /** Never throws. */
  function update(change?: (head: ChainHead) => ChainHead): void {
    try {
      noteHead(store.withHead(change));
    } catch (error) {
      noteFailure(error);
    }
    // The file keeps an entry that the head then forgets.
    db.onRollback(() => {
      knownStamp = undefined;
    });
    if (isCheckDue) void check();
  }

  /** A full disk can get room with no change to the file, which only another write shows. That entry also marks the gap. */
  function look(): void {
    if (failedAt !== undefined && Date.now() - failedAt >= RETRY_MS)
      update((head) => append(head, { actor: null, action: 'audit.resumed', detail: {} }));
    else if (stampOf(file) !== knownStamp) update();
  }

  const problem = (): string | null => damage ?? (isCheckDue ? CHECKING : null);

  function append(head: ChainHead, { actor, action, sessionId, detail }: AuditRecord): ChainHead {
    const entry = { at: Date.now(), actor, action, sessionId, detail: redactor.redactValue(detail) };
    const { line, link } = signEntry(store.key(), head, entry);
    appendLine(file, line);
    return { ...head, ...link, stamp: stampOf(file) };
  }

  function write(record: AuditRecord): string | null {
    // Damage is named as it was found, before this entry comes after it.
    look();
    update((head) => append(head, record));
    return problem();
  }

  settings.onChange((now, before) => {
    const detail = changedSettings(before, now);
    // Switching the log off is its last entry.
    const isLogged = now.security.audit.enabled || before.security.audit.enabled;
    if (isLogged && Object.keys(detail).length > 0) write({ actor: null, action: 'settings.changed', detail });
  });

  /** The log covers every session, so a role that is limited to some folders may not read it. */
  function requireReader(actor: Actor): void {
    rights.require(actor, 'people');
    if (rights.roleOf(actor).folders)
      throw new Refusal('forbidden', 'The audit log covers folders that your role has no access to.');
  }

  function whileOn<Result>(read: () => Result): Result | null {
    if (!isOn()) return null;
    look();
    return read();
  }

  const checking = (): Promise<unknown> | null => whileOn(() => (isCheckDue ? check() : null));

  return {
    record: (record) => (isOn() ? write(record) : null),
    problem: () => whileOn(problem),
    damage: () => whileOn(() => damage),
    checking,
    async problemOnceChecked() {
      await checking();
      return whileOn(problem);
    },
    async list(actor, query, nameOf = () => undefined) {
      requireReader(actor);
      look();
      return run(findEntries(file, query, problem() === null, nameOf));
    },
    async verify(actor) {
      requireReader(actor);
      const checked = await check();
      const { seq = 0, mac: head = '' } = checked?.head ?? {};
      const expired = checked?.expired ?? 0;
      return {
        enabled: isOn(),
        ok: !!checked && !damage,
        entries: seq - expired,
        expired,
        head,
        problem: damage,
        file,
      };
    },
    async rotate(actor) {
      if (actor.via !== 'cli') throw new Refusal('forbidden', 'Run `aipager audit rotate` on the machine.');
      const found = await check();
      const kept = stampOf(file) ? setAsideName(file) : null;
      const head = store.withHead(({ seq, mac }) => {
        if (kept) fs.renameSync(file, kept);
        const detail = { kept, entries: seq, head: mac, problem: found ? found.head.problem : damage };
        return append(afterReplacing(file, START), { actor, action: 'audit.rotated', detail });
      });
      noteHead(head);
      return kept;
    },
    async expire() {
      const days = settings.get().security.audit.retention_days;
      if (days === 0) return;
      const cutoff = Date.now() - days * DAY_MS;
      const files = await deleteSetAside(file, cutoff);
      const checked = await check();
      const last = checked && !damage ? await run(lastExpired(file, cutoff)) : null;
      const isDropped = checked && last && (await dropThrough(store, last, checked.head));
      const detail = { through: isDropped ? last.seq : undefined, files: files.length > 0 ? files : undefined, days };
      if (isOn() && (isDropped || files.length > 0)) write({ actor: null, action: 'audit.expired', detail });
    },
    close: () => closed.abort(new Refusal('unavailable', 'aipager is stopping.')),
  };
}
