import { matchesSearch } from '../../server/contract/session-lists.ts';
import type { Session } from '../../server/contract/sessions.ts';

const RANK: Record<Session['status'], number> = { waiting: 0, starting: 1, working: 1, idle: 2, ended: 3 };

/** It waits for a person, though not with a request. */
export function needsPerson({ trouble, unknownDialog }: Session): boolean {
  return trouble !== null || unknownDialog;
}

/** A busy session is updated all the time, so ordering by that would shuffle the list under the thumb. */
function recency({ status, createdAt, updatedAt }: Session): number {
  return status === 'idle' || status === 'ended' ? updatedAt : createdAt;
}

/** The sessions that match every word of `search`, those that need a person first. */
export function filterAndSort(sessions: Session[], search: string): Session[] {
  return sessions
    .filter((session) => matchesSearch(session, search))
    .sort((a, b) => RANK[a.status] - RANK[b.status] || recency(b) - recency(a));
}

/** In the order of each project's first session. Projects of one name on one machine are told apart by the folder above. */
export function byProject(sessions: Session[]): { project: string; title: string; sessions: Session[] }[] {
  const end = (folder: string, parts: number): string => folder.split('/').slice(-parts).join('/') || folder;
  const firsts = sessions.filter(
    (one, at) =>
      sessions.findIndex(({ machine, project }) => machine === one.machine && project === one.project) === at,
  );
  return firsts.map(({ machine, project }) => {
    const neighbours = sessions.filter((session) => session.machine === machine);
    const hasTwin = neighbours.some((other) => other.project !== project && end(other.project, 1) === end(project, 1));
    return {
      project: [machine, project].join(''),
      title: end(project, hasTwin ? 2 : 1) + (machine ? ` on ${machine}` : ''),
      sessions: neighbours.filter((session) => session.project === project),
    };
  });
}
