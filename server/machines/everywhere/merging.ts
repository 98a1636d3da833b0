import type { Hit, Hits } from '../../contract/search.ts';
import type { DayCost, UsageSummary } from '../../contract/usage.ts';
import { WINDOWS } from '../../contract/usage.ts';

/** One machine's reply. The hub's own has no name. */
export type From<Reply> = { machine?: string; reply: Reply };

/** By machine, with '' for the hub: the id of its last hit so far. */
export type Cursor = Record<string, number>;

/** The newest hits of all. Each machine's keep their order, since its next page begins after the last one taken. */
export function mergeHits(pages: From<Hits>[], cursor: Cursor, count: number): Hits {
  const queues = pages.map(({ machine, reply }) => reply.hits.map((hit): Hit => ({ ...hit, machine })));
  const hits: Hit[] = [];
  const next = { ...cursor };
  // Past the end of a page that has more, a later hit of another machine could be out of turn.
  const isCutOff = (): boolean =>
    pages.some(({ reply }, at) => reply.more && reply.hits.length > 0 && queues[at]?.length === 0);
  while (hits.length < count && !isCutOff()) {
    const newest = queues.reduce((best, queue) => ((queue[0]?.at ?? -1) > (best[0]?.at ?? -1) ? queue : best), []);
    const hit = newest.shift();
    if (!hit) break;
    hits.push(hit);
    next[hit.machine ?? ''] = hit.id;
  }
  const more =
    pages.some(({ reply }) => reply.more && reply.hits.length > 0) || queues.some((queue) => queue.length > 0);
  const isIndexing = pages.some(({ reply }) => reply.isIndexing);
  return { hits, more, isIndexing, next: more ? JSON.stringify(next) : undefined };
}

/** Costs add up by each machine's own dates. Of a quota the latest reading counts, and the caps are the hub's. */
export function mergeUsage(own: UsageSummary, others: From<UsageSummary>[]): UsageSummary {
  const all: From<UsageSummary>[] = [{ reply: own }, ...others];
  const days = new Map<string, DayCost>();
  const limits: UsageSummary['limits'] = {};
  for (const { machine, reply } of all) {
    for (const { date, costUsd, projects } of reply.days) {
      const day = days.get(date) ?? { date, costUsd: 0, projects: [] };
      const named = projects.map((project) => ({ ...project, machine }));
      days.set(date, { date, costUsd: day.costUsd + costUsd, projects: [...day.projects, ...named] });
    }
    for (const window of WINDOWS) {
      const reading = reply.limits[window];
      if (reading && reading.readAt > (limits[window]?.readAt ?? 0)) limits[window] = { ...reading, machine };
    }
  }
  // A machine to the east may be a day ahead, and what it has spent must not fall off the chart.
  const today = [own.today, ...others.flatMap(({ reply }) => (days.has(reply.today) ? reply.today : []))].sort().at(-1);
  const sorted = [...days.values()].sort((a, b) => a.date.localeCompare(b.date));
  return { ...own, today: today ?? own.today, days: sorted, limits };
}
