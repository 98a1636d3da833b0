import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { createRights } from '../access/rights.ts';
import { forgetOpenRequests } from '../approvals/after-restore.ts';
import { dropUnsentChat } from '../bot/after-restore.ts';
import { restoreChanges } from '../changes/after-restore.ts';
import type { Actor } from '../contract/rights.ts';
import { resumeAuditChain } from '../guards/audit/after-restore.ts';
import { createAudit } from '../guards/audit/audit.ts';
import type { Redactor } from '../guards/redactor.ts';
import { holdBackLinks } from '../machines/after-restore.ts';
import { deleteIndex } from '../search/index-store.ts';
import { type RestoredSessions, restoreSessions } from '../sessions/lifecycle/after-restore.ts';
import { backupFolder, damagedFile } from '../store/backup-files.ts';
import { createBus } from '../store/bus.ts';
import { copyDatabase, type Database, openDatabase, removeDatabase } from '../store/database.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { catchUpWithNote } from '../store/last-write.ts';
import { noteRestore } from '../store/restores.ts';
import { openStore, type Store } from '../store/store.ts';
import { restoreUsage } from '../usage/after-restore.ts';
import type { Source } from './choose.ts';
import { revokeSecrets } from './revocation.ts';

export type RestoreDeps = Pick<Infrastructure, 'paths' | 'settings' | 'log'> & { redactor: Redactor };

type Corrections = RestoredSessions & { revoked: Record<string, number> };
/** `kept` is where the replaced database now lies. `auditProblem` says why the audit log cannot be relied on. */
export type RestoreReport = Corrections & { kept: string | null; auditProblem: string | null };

/** A database is its file and its write-ahead log. */
const PARTS = ['-shm', '-wal', ''];

/** Takes out of a backup all that could act again, or let someone in again. */
function correct({ paths, settings, redactor }: RestoreDeps, db: Database, backupAt: number | null): Corrections {
  const bus = createBus(db, () => {});
  const revoked = revokeSecrets(db);
  const { records, isRunning, noteLostSnapshots, ...sessions } = restoreSessions(
    { paths, settings, db, bus, redactor },
    backupAt,
  );
  for (const id of restoreChanges(paths, db, isRunning)) noteLostSnapshots(id);
  dropUnsentChat(db, forgetOpenRequests(db));
  restoreUsage(db, records);
  holdBackLinks(db);
  resumeAuditChain(paths, db, backupAt ?? 0);
  noteRestore(db, Date.now());
  catchUpWithNote(paths, db);
  return { ...sessions, revoked };
}

/** Closing alone may leave the changes in a write-ahead log, which would not move with the file. */
function inOneFile<Result>(file: string, work: (db: Database) => Result): Result {
  const db = openDatabase(file);
  try {
    const result = db.transaction(() => work(db));
    db.all(z.unknown(), 'PRAGMA journal_mode = DELETE');
    return result;
  } finally {
    db.close();
  }
}

/** Moves what is left of the database among the backups. */
function setAside({ paths }: RestoreDeps): string | null {
  const kept = damagedFile(paths, Date.now());
  const left = PARTS.filter((suffix) => fs.existsSync(paths.databaseFile + suffix));
  fs.mkdirSync(backupFolder(paths), { recursive: true, mode: 0o700 });
  for (const suffix of left) fs.renameSync(paths.databaseFile + suffix, kept + suffix);
  return left.includes('') ? kept : null;
}

/**
 * Puts a backup in the database's place or, with null, an empty one. The caller holds the home's lock. All corrections
 * are made on a copy first, so that a crash leaves no uncorrected backup in use. The new database is left open.
 */
export function restoreDatabase(
  deps: RestoreDeps,
  backup: Source | null,
  actor: Actor | null,
): RestoreReport & { db: Store } {
  const { paths, settings, log, redactor } = deps;
  const draft = `${paths.databaseFile}.restoring`;
  removeDatabase(draft);
  try {
    if (backup) copyDatabase(backup.file, draft);
    const corrections = inOneFile(draft, (db) => correct(deps, db, backup?.at ?? null));
    // The index names events by ids that will now be given out again.
    deleteIndex(path.join(paths.stateDir, 'search.db'));
    const kept = setAside(deps);
    fs.renameSync(draft, paths.databaseFile);
    const detail = { backup: backup && path.basename(backup.file), kept: kept && path.basename(kept), ...corrections };
    log.warn(detail, 'the database was restored');
    const db = openStore(paths);
    // This writer ends with the restore, so it must not follow the daemon's settings.
    const fixed = { ...settings, onChange() {} };
    const bus = createBus(db, () => {});
    const audit = createAudit({
      paths,
      settings: fixed,
      db,
      bus,
      log,
      redactor,
      rights: createRights(fixed, paths.home),
    });
    audit.record({ actor, action: 'database.restored', detail });
    // The check of a long log is still under way, and stays due for the daemon.
    const auditProblem = audit.damage();
    audit.close();
    return { ...corrections, db, kept, auditProblem };
  } finally {
    removeDatabase(draft);
  }
}
