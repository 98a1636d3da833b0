import { fold } from '../contract/fold.ts';
import { LIMITS } from '../contract/limits.ts';
import { matchesSearch, newestFirst } from '../contract/session-lists.ts';
import type { EndedQuery, Session } from '../contract/sessions.ts';
import type { Redactor } from '../guards/redactor.ts';

/* What a slim `hello` leaves out, cut from a whole list of sessions. */

type Redact = Pick<Redactor, 'redact' | 'redactValue'>;

/** A match must also hold once redacted, or a filter could spell out a secret letter by letter. */
export function pageOfEnded(
  all: Session[],
  query: EndedQuery,
  redactor: Redact,
): { sessions: Session[]; more: boolean } {
  const { search = '', name = '', before, beforeId = '' } = query;
  const matches = (session: Session): boolean =>
    matchesSearch(session, search) && fold(session.name).includes(fold(name));
  const isLater = (session: Session): boolean =>
    before === undefined || newestFirst({ updatedAt: before, id: beforeId }, session) < 0;
  const sessions: Session[] = [];
  for (const session of all.filter((one) => one.ended && isLater(one)).sort(newestFirst)) {
    if (!matches(session) || !matches(redactor.redactValue(session))) continue;
    if (sessions.length === LIMITS.endedPerPage) return { sessions, more: true };
    sessions.push(session);
  }
  return { sessions, more: false };
}

/** The names that are `stem`, or `stem` and a number, in any letter case. */
export function namesAfter(all: Session[], stem: string, redactor: Redact): string[] {
  const fits = (name: string): boolean =>
    name.toLowerCase().startsWith(stem.toLowerCase()) && /^(-\d+)?$/.test(name.slice(stem.length));
  return [...new Set(all.map(({ name }) => name))].filter((name) => fits(name) && redactor.redact(name) === name);
}
