import * as z from 'zod';
import type { AgentDriver } from '../claude/driver.ts';
import { firstRevisionAfter } from '../contract/revisions.ts';
import type { Records } from '../sessions/records.ts';
import type { Database } from '../store/database.ts';
import { restoredAt } from '../store/restores.ts';

/**
 * Deletes the requests that were open in a backup, with any answer on its way, and returns their ids. What became of
 * them is not known. A host reports those that still wait, and they are asked again.
 */
export function forgetOpenRequests(db: Database): string[] {
  return db.all(z.object({ id: z.string() }), 'DELETE FROM approvals WHERE open RETURNING id').map(({ id }) => id);
}

type FirstRevisionDeps = { db: Database; agent: Pick<AgentDriver, 'state'>; records: Pick<Records, 'get'> };

/** What an agent from before a restore reports while it connects may have had a card already. */
export function createFirstRevision({ db, agent, records }: FirstRevisionDeps): (sessionId: string) => number {
  const restored = restoredAt(db);
  return (id) => (records.get(id).launch.at < restored && !agent.state(id) ? firstRevisionAfter(restored) : 0);
}
