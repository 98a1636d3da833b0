import { type ListPlace, matchesSearch, newestFirst } from '../../server/contract/session-lists.ts';
import type { Session } from '../../server/contract/sessions.ts';

/**
 * The rows of one fetched page of ended sessions, which begins after `previous`. What the socket has said of a session is
 * newer than any page, so one that has ended or been resumed since is moved or dropped.
 */
export function rowsOf(
  page: { sessions: Session[]; more: boolean },
  previous: ListPlace | undefined,
  known: Session[],
  search: string,
): Session[] {
  const last = page.more ? page.sessions.at(-1) : undefined;
  const belongs = (session: Session): boolean =>
    (!previous || newestFirst(previous, session) < 0) && (!last || newestFirst(session, last) <= 0);
  const ids = new Set(known.map(({ id }) => id));
  return [...page.sessions.filter(({ id }) => !ids.has(id)), ...known]
    .filter((session) => session.ended && belongs(session) && matchesSearch(session, search))
    .sort(newestFirst);
}
