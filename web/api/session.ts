import { useRef } from 'react';
import type { Session } from '../../server/contract/sessions.ts';
import { onFrame, useLive, useMe } from './live.ts';
import { type Resource, useResource } from './resource.ts';

const listed = new Map<string, Session>();
onFrame((frame) => frame.type === 'hello' && listed.clear());

/** For a list of ended sessions, each of which then opens without waiting for a request. */
export function expectSessions(sessions: Session[]): void {
  for (const session of sessions) listed.set(session.id, session);
}

/**
 * Any session, kept up to date. An ended one is fetched, until a change brings it on the socket. `isRefused`: it has
 * been deleted, or this person may not see it.
 */
export function useSession(id = ''): Resource<Session> & { isRefused: boolean } {
  const live = useLive((state) => state.sessions.find((one) => one.id === id));
  const fetched = useResource('GET /api/sessions/:id', { params: { id } }, { isWanted: !live && id !== '' });
  const role = JSON.stringify(useMe().role);
  // A new `hello` may leave out the session that is open. Its screen stays for as long as fetching it takes.
  const last = useRef({ role, session: listed.get(id) });
  const kept = last.current.role === role && last.current.session?.id === id ? last.current.session : undefined;
  const data = live ?? fetched.data ?? (fetched.error && (fetched.isRefused || !kept?.ended) ? undefined : kept);
  last.current = { role, session: data };
  return { data, error: live ? null : fetched.error, isRefused: !live && fetched.isRefused, reload: fetched.reload };
}
