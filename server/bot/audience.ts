import type { People } from '../access/people.ts';
import type { Rights } from '../access/rights.ts';
import { isOutsideId } from '../contract/outside-id.ts';
import { type Actor, LOCAL_OWNER, type Person } from '../contract/rights.ts';
import type { Presence } from '../sessions/presence.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import type { Post } from './outbound/outbox.ts';

/** A private chat's id is its person's id; a group's is negative. */
export const isGroup = (chatId: number): boolean => chatId < 0;

export type Audience = {
  /** Whether device pairing is on. A chat cannot prove a device, so it then gets no content. */
  requiresPairing(): boolean;
  /** Who may get a post that is written now. */
  readers(): Post['readers'];
  /** The member with this id as an actor, or null for a stranger. */
  actor(personId: number): Actor | null;
  members(): number[];
  groups(): number[];
  /** Whether the chat is a member's or a linked group and, given a session, may see that session. */
  mayRead(chatId: number, sessionId?: string | null): boolean;
  /** The private chats of a turn's authors. Whoever was at the machine, or has left since, counts as the owners. */
  authors(authors: Person[], sessionId: string): number[];
  /** Whether this chat's person is watching the session: in the app or, for an owner, at the machine. */
  isLooking(chatId: number, sessionId: string): boolean;
};

type AudienceDeps = Pick<Infrastructure, 'settings'> & {
  rights: Pick<Rights, 'can' | 'member' | 'roleOf'>;
  people: Pick<People, 'groups'>;
  sessions: Pick<Sessions, 'projectOf'>;
  presence: Pick<Presence, 'isLooking'>;
};

export function createAudience({ settings, rights, people, sessions, presence }: AudienceDeps): Audience {
  const members = (): number[] => settings.get().telegram.allowed_users.map(({ id }) => id);
  const groups = (): number[] => people.groups.all().map(({ id }) => id);
  const requiresPairing = (): boolean => settings.get().security.device_pairing.enabled;
  const isOwner = (id: number): boolean => rights.roleOf({ id }).name === 'owner';

  function mayRead(chatId: number, sessionId?: string | null): boolean {
    if (!sessionId) return (isGroup(chatId) ? groups() : members()).includes(chatId);
    if (isOutsideId(sessionId)) return chatId > 0 && isOwner(chatId);
    const project = sessions.projectOf(sessionId);
    // The test request belongs to no session.
    if (!project) return !isGroup(chatId) && rights.can({ id: chatId }, 'view');
    return isGroup(chatId) ? people.groups.reaches(chatId, project) : rights.can({ id: chatId }, 'view', project);
  }

  return {
    requiresPairing,
    readers: () => (requiresPairing() ? 'unpaired' : 'members'),
    actor(personId) {
      const member = personId > 0 ? rights.member(personId) : null;
      return member && { ...member, via: 'chat' };
    },
    members,
    groups,
    mayRead,
    authors(authors, sessionId) {
      const owners = members().filter(isOwner);
      const chats = authors.flatMap(({ id }) => (id !== LOCAL_OWNER.id && mayRead(id, sessionId) ? id : owners));
      return chats.length > 0 ? [...new Set(chats)] : owners;
    },
    isLooking: (chatId, sessionId) =>
      presence.isLooking(chatId, sessionId) || (isOwner(chatId) && presence.isLooking(LOCAL_OWNER.id, sessionId)),
  };
}
