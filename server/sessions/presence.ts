import type { Rights } from '../access/rights.ts';
import { idsOfPerson } from '../access/same-person.ts';
import type { Settings } from '../config/settings.ts';
import { LOCAL_OWNER } from '../contract/rights.ts';

type Watched = { personId: number; sessionId: string | null; home?: boolean };
export type TurnEnd = { sessionId: string; turnId: string };
/** What someone has had in front of them: a turn's answer, or only the news that it has ended. */
export type Seen = 'answer' | 'news';

/** Who has a session in front of them, in the app or at the desk. */
export type Presence = {
  /** By what they last said. A phone that has gone to sleep may still count, so this may only delay a notice. */
  isLooking(personId: number, sessionId: string): boolean;
  /** `viewer` is one open app. Null: it has closed. */
  watch(viewer: object, at: Watched | null): void;
  noteShown(personId: number, shown: TurnEnd & { as: Seen }): void;
  /** By an app's confirmation, or by a key at the desk after the turn ended. */
  hasSeen(personId: number, end: TurnEnd & { at: number }): Seen | null;
};

type PresenceDeps = {
  settings: Pick<Settings, 'get'>;
  rights: Rights;
  /** When a key was last pressed at a session's desk, or 0. */
  deskAt(sessionId: string): number;
};

const AT_DESK_MS = 60_000;
const REMEMBERED = 2000;

export function createPresence({ settings, rights, deskAt }: PresenceDeps): Presence {
  const viewers = new Map<object, Watched>();
  const shown = new Set<string>();
  const keyOf = (personId: number, { sessionId, turnId }: TurnEnd, as: Seen): string =>
    JSON.stringify([personId, sessionId, turnId, as]);

  return {
    isLooking(personId, sessionId) {
      const isAtDesk = personId === LOCAL_OWNER.id && Date.now() - deskAt(sessionId) < AT_DESK_MS;
      const shows = (at: Watched): boolean => at.personId === personId && (at.home || at.sessionId === sessionId);
      return isAtDesk || [...viewers.values()].some(shows);
    },
    watch: (viewer, at) => void (at ? viewers.set(viewer, at) : viewers.delete(viewer)),
    noteShown(personId, end) {
      shown.add(keyOf(personId, end, end.as));
      for (const old of shown) if (shown.size <= REMEMBERED || !shown.delete(old)) break;
    },
    hasSeen(personId, end) {
      const ids = idsOfPerson(settings, rights, { id: personId });
      const was = (as: Seen): boolean => ids.some((id) => shown.has(keyOf(id, end, as)));
      if (was('answer')) return 'answer';
      return was('news') || (ids.includes(LOCAL_OWNER.id) && deskAt(end.sessionId) > end.at) ? 'news' : null;
    },
  };
}
