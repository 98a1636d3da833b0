import type { Session } from './sessions.ts';

/* The app has some sessions from its socket and fetches the others, so both sides filter and order them alike. */

export type ListPlace = Pick<Session, 'updatedAt' | 'id'>;

export function newestFirst(a: ListPlace, b: ListPlace): number {
  return b.updatedAt - a.updatedAt || Number(a.id > b.id) - Number(a.id < b.id);
}

/** Whether every word of `search` is in its name, machine, folder, branch or latest activity. */
export function matchesSearch({ name, machine, cwd, branch, activity }: Session, search: string): boolean {
  const text = [name, machine, cwd, branch, activity].join(' ').toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}
