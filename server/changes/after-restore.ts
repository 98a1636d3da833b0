import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import type { Paths } from '../config/paths.ts';
import { orNull } from '../contract/errors.ts';
import type { Database } from '../store/database.ts';
import { atOnce } from '../store/slices.ts';
import { NO_USER_CONFIG } from './git.ts';
import { createRevertLog } from './revert/log.ts';
import { createEdits } from './snapshots/edits.ts';
import { createLedger } from './snapshots/ledger.ts';
import { objectsNeededBy } from './snapshots/needed.ts';
import { createStoreQueues } from './snapshots/queues.ts';

/** If git cannot tell, none counts as missing, so that nothing is given up on a guess. */
function missingIn(store: string, objects: string[]): Set<string> {
  if (!fs.existsSync(store)) return new Set(objects);
  const env = { PATH: process.env.PATH, ...NO_USER_CONFIG, GIT_DIR: store };
  const options = { env, input: `${objects.join('\n')}\n`, stdio: 'pipe', maxBuffer: Infinity } as const;
  const answers = orNull(() => execFileSync('git', ['cat-file', '--batch-check=found'], options));
  return new Set(String(answers ?? '').match(/^\w+(?= missing$)/gm));
}

/**
 * A snapshot store drops what the current database does not need, so a backup may name contents that are gone. This
 * gives up as little of its records as makes the rest whole, and ends the turns that have ended since. Returns the
 * sessions that have lost all snapshots of a checkout.
 */
export function restoreChanges(
  paths: Paths,
  db: Database,
  isRunning: (sessionId: string, turnId: string) => boolean,
): Set<string> {
  const records = { ledger: createLedger(db), edits: createEdits(db), reverts: createRevertLog(db) };
  const { ledger } = records;
  const { dirOf } = createStoreQueues(paths.stateDir);
  const neededBy = (id: string): string[] => atOnce(objectsNeededBy(records, id));
  const sessionOf = (id: string): string => id.split(':')[0] ?? id;
  const emptied = new Set<string>();

  function makeWhole(id: string, missing: Set<string>): void {
    const isWhole = (): boolean => !neededBy(id).some((object) => missing.has(object));
    const sql =
      "DELETE FROM review_marks WHERE session_id = ? AND content ->> 'tree' IN (SELECT value FROM json_each(?))";
    db.run(sql, id, JSON.stringify([...missing]));
    if (isWhole()) return;
    db.run('DELETE FROM latest_snapshots WHERE session_id = ?', id);
    db.run(
      "DELETE FROM edits WHERE session_id = ? AND turn_id = ? AND changes != '[]'",
      id,
      ledger.runningTurn(id) ?? '',
    );
    if (isWhole()) return;
    atOnce(ledger.forget(id));
    emptied.add(sessionOf(id));
  }

  /** It ends with what the backup knows of it. */
  function endPastTurn(id: string, folder: string): void {
    const turn = ledger.turns(id).find(({ atEnd }) => !atEnd);
    if (!turn || isRunning(sessionOf(id), turn.id)) return;
    const latest = ledger.latest(id);
    ledger.endTurn(id, latest ? ledger.save(folder, latest.content) : turn.atStart);
  }

  for (const folder of ledger.folders()) {
    const ids = ledger.ids(folder);
    const missing = missingIn(dirOf(folder, 'snapshots'), [...new Set(ids.flatMap(neededBy))]);
    for (const id of ids) {
      if (missing.size > 0) makeWhole(id, missing);
      endPastTurn(id, folder);
    }
    atOnce(ledger.deleteUnused(folder));
  }
  return emptied;
}
