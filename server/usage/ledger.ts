import * as z from 'zod';
import type { Handler } from '../claude/events.ts';
import { lastWriteOf, savedCostOf } from '../claude/records/usage-records.ts';
import type { UsageReport } from '../claude/status.ts';
import type { DayCost } from '../contract/usage.ts';
import type { Records, SessionRecord } from '../sessions/records.ts';
import type { Database } from '../store/database.ts';
import { CountRow } from '../store/json.ts';
import { dateOf } from './dates.ts';
import { sessionStore } from './session-store.ts';

/**
 * Adds up cost by session, and by day and project. Claude Code's own count starts at 0 after `/clear`, and at the last
 * saved sum after a resume or a fork, so only its rises within one conversation of one launch are entered.
 */
export type Ledger = {
  startCounting: Handler<'conversation.started'>;
  /** Returns whether the cost has risen. `at` is when that happened. */
  count(id: string, report: UsageReport, at: number): boolean;
  stopCounting(id: string): void;
  costOf(record: SessionRecord): number;
  /** About what one reply costs in this session now. */
  lastRiseOf(id: string): number;
  daysSince(date: string, includes: (project: string) => boolean): DayCost[];
};

export const Account = z.object({
  costUsd: z.number(),
  lastRiseUsd: z.number(),
  /** The conversation under way, and how far Claude Code's count of it has been entered. `isUnread`: no report has come yet. */
  meter: z
    .object({ id: z.string(), transcript: z.string(), countedUsd: z.number(), isUnread: z.boolean().optional() })
    .nullable(),
});
type Account = z.infer<typeof Account>;

const Row = z.object({ date: z.string(), project: z.string(), costUsd: z.number() });

export const costOn = (db: Database, date: string): number =>
  db.get(CountRow, 'SELECT total(cost_usd) AS count FROM daily_costs WHERE date = ?', date) ?? 0;

export function createLedger({ db, records }: { db: Database; records: Records }): Ledger {
  const accounts = sessionStore(db, 'account', Account);
  const accountOf = (id: string): Account => accounts.get(id) ?? { costUsd: 0, lastRiseUsd: 0, meter: null };

  function enter(id: string, account: Account, usd: number, at: number): void {
    accounts.set(id, usd > 0 ? { ...account, costUsd: account.costUsd + usd, lastRiseUsd: usd } : account);
    const sql = `INSERT INTO daily_costs VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET cost_usd = cost_usd + excluded.cost_usd`;
    if (usd > 0) db.run(sql, dateOf(at), records.get(id).project, usd);
  }

  /** What was spent after the last report, as while no daemon ran, is in the sum that Claude Code saves on leaving. */
  function stopCounting(id: string): void {
    const { meter, ...account } = accountOf(id);
    if (!meter) return;
    const unreported = savedCostOf(meter.transcript) - meter.countedUsd;
    enter(id, { ...account, meter: null }, unreported, lastWriteOf(meter.transcript) ?? Date.now());
  }

  /** A session from before the ledger knows one sum, which goes to the day of its last activity. */
  function adopt({ id, usage, conversation, ended, updatedAt }: SessionRecord): void {
    const meter = conversation && !ended ? { ...conversation, countedUsd: usage.costUsd } : null;
    enter(id, { costUsd: 0, lastRiseUsd: 0, meter }, usage.costUsd, updatedAt);
    accounts.set(id, { ...accountOf(id), lastRiseUsd: 0 });
  }
  db.transaction(() => {
    for (const record of records.all()) if (!accounts.get(record.id)) adopt(record);
  });

  return {
    stopCounting,
    startCounting(id, { id: conversation, transcript, after }) {
      if (after === 'compact') return;
      stopCounting(id);
      const countedUsd = after === 'clear' ? 0 : savedCostOf(transcript);
      accounts.set(id, { ...accountOf(id), meter: { id: conversation, transcript, countedUsd, isUnread: true } });
    },
    count(id, { costUsd, conversation, isUnprompted }, at) {
      const { meter, ...account } = accountOf(id);
      if (!meter || (conversation && conversation.id !== meter.id)) return false;
      // A worktree moves the transcript.
      const transcript = conversation?.transcript ?? meter.transcript;
      if (costUsd === meter.countedUsd && transcript === meter.transcript && !meter.isUnread) return false;
      // A fork starts from its origin's sum, which its own transcript does not hold.
      const rise = isUnprompted && meter.isUnread ? 0 : costUsd - meter.countedUsd;
      enter(id, { ...account, meter: { id: meter.id, transcript, countedUsd: costUsd } }, rise, at);
      return rise > 0;
    },
    costOf: ({ id }) => accountOf(id).costUsd,
    lastRiseOf: (id) => accountOf(id).lastRiseUsd,
    daysSince(first, includes) {
      const sql = 'SELECT date, project, cost_usd AS costUsd FROM daily_costs WHERE date >= ? ORDER BY 1, 3 DESC';
      const days = new Map<string, DayCost>();
      for (const { date, project, costUsd } of db.all(Row, sql, first)) {
        if (!includes(project)) continue;
        const day = days.get(date) ?? { date, costUsd: 0, projects: [] };
        days.set(date, { date, costUsd: day.costUsd + costUsd, projects: [...day.projects, { project, costUsd }] });
      }
      return [...days.values()];
    },
  };
}
