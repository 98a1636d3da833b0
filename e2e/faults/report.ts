import { hasJoined, isContinuation } from './checks.ts';
import type { Evidence } from './evidence.ts';
import { failuresOf } from './failures.ts';
import { callMark, type Ledger, messageMarks } from './ledger.ts';
import type { Mirror } from './mirror.ts';

export type Report = ReturnType<typeof reportOf>;
type Counts = Record<string, number>;

function tally(keys: string[]): Counts {
  const counts: Counts = {};
  for (const key of keys.toSorted()) counts[key] = (counts[key] ?? 0) + 1;
  return counts;
}

/** `struck` has the kind of each fault that ran to its end. */
export function reportOf(ledger: Ledger, evidence: Evidence, mirror: Mirror, struck: string[]) {
  const { events, heard, requests, runs } = evidence;
  const corrections = heard.flatMap((one) =>
    messageMarks(one.prompt ?? '')
      .filter((mark) => ledger.messages.get(mark).isCorrection)
      .map(() => (hasJoined(heard, one) ? 'joined a turn' : 'began a turn')),
  );
  const refused = [...ledger.messages.values()].filter(({ accepted }) => !accepted).map(() => 'refused');
  return {
    struck: tally(struck),
    messages: tally([...events.filter(({ type }) => type === 'message').map(({ state }) => state), ...refused]),
    failures: tally(
      failuresOf(ledger, evidence, mirror).map(({ cause, reason }) => `${cause ?? 'no kill'}: ${reason}`),
    ),
    corrections: tally(corrections),
    calls: { made: ledger.calls.size, ran: runs.size },
    requests: tally(requests.map(({ outcome }) => [outcome?.result, outcome?.by?.via].join(' ').trim())),
    shells: tally(events.filter(({ input }) => input && ledger.shells.has(callMark(input))).map(({ state }) => state)),
    limits: {
      refused: ledger.modelRequests.filter(({ refusal }) => refusal === 'quota').length,
      continued: heard.filter(isContinuation).length,
    },
    violations: ledger.violations,
  };
}

/** Adds up the reports of several worlds. */
export function addUp(reports: Partial<Report>[]): Report {
  const tables: Record<string, Counts> = {};
  for (const { violations: _, ...report } of reports)
    for (const [name, counts] of Object.entries(report)) {
      tables[name] ??= {};
      for (const [key, count] of Object.entries(counts)) tables[name][key] = (tables[name][key] ?? 0) + count;
    }
  return { ...tables, violations: reports.flatMap(({ violations }) => violations) } as Report;
}
