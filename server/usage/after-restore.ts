import { savedCostOf } from '../claude/records/usage-records.ts';
import type { Records } from '../sessions/records.ts';
import type { Database } from '../store/database.ts';
import { Account } from './ledger.ts';
import { sessionStore } from './session-store.ts';
import { Wait } from './wait.ts';

export function restoreUsage(db: Database, records: Pick<Records, 'live'>): void {
  // The work that waited for a usage limit may have gone on since.
  const waits = sessionStore(db, 'wait', Wait);
  for (const { id } of waits.all()) waits.set(id, undefined);
  // A meter that is left on an earlier conversation would count nothing, and no cost cap would be reached.
  const accounts = sessionStore(db, 'account', Account);
  for (const { id, conversation } of records.live()) {
    const account = accounts.get(id);
    if (!account || !conversation || account.meter?.id === conversation.id) continue;
    accounts.set(id, { ...account, meter: { ...conversation, countedUsd: savedCostOf(conversation.transcript) } });
  }
}
