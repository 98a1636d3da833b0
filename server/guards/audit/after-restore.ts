import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import * as z from 'zod';
import type { Paths } from '../../config/paths.ts';
import { orNull } from '../../contract/errors.ts';
import { AuditEntry } from '../../contract/guards.ts';
import type { Database } from '../../store/database.ts';
import { parseJson } from '../../store/json.ts';
import { type Link, START } from './chain.ts';
import { readLines, sizeOf } from './log-file.ts';

const Head = z.object({ seq: z.number(), mac: z.string() });

function headIn(file: string): Link {
  const sqlite = new DatabaseSync(file, { readOnly: true });
  try {
    return Head.parse(sqlite.prepare('SELECT seq, mac FROM audit_head').get());
  } finally {
    sqlite.close();
  }
}

/**
 * Gives a restored database the latest known end of the audit log, which is then checked in full. That is the damaged
 * database's, where it can still be read, so that a restore does not hide a log that was cut off.
 */
export function resumeAuditChain(paths: Paths, db: Database, backupAt: number): void {
  const file = path.join(paths.stateDir, 'audit.jsonl');
  const [[firstLine = ''] = []] = readLines(file, sizeOf(file));
  const first = parseJson(AuditEntry, firstLine);
  const isRotatedSince = first?.action === 'audit.rotated' && first.at > backupAt;
  const ofBackup = isRotatedSince ? START : (db.get(Head, 'SELECT seq, mac FROM audit_head') ?? START);
  const ofDamaged = orNull(() => headIn(paths.databaseFile));
  const { seq, mac } = ofDamaged && ofDamaged.seq > ofBackup.seq ? ofDamaged : ofBackup;
  db.run("UPDATE audit_head SET seq = ?, mac = ?, stamp = 'unchecked'", seq, mac);
}
