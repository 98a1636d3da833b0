import { type FileSystem, within } from './paths.ts';

/** Where Claude Code keeps worktrees, below the top of a repository. */
export const WORKTREES = '.claude/worktrees';

/** The tops of the checkouts that bear on one session. */
export type Checkouts = {
  /** That of the project's own folder. */
  main: string;
  /** That of the session. */
  own: string;
  /** The worktrees that its subagents were given. */
  ofSubagents: string[];
  /** Those that git lists, apart from the ones in `.claude/worktrees`. The repository's main checkout is the first. */
  listed?: string[];
};

const IN_WORKTREE = /^\/\.claude\/worktrees\/[^/]+/;

/** The top of the checkout that a path lies in, going by its name alone. Null outside the project's repository. */
function topOf(path: string, { main, own }: Checkouts): string | null {
  if (own !== main && within(path, own)) return own;
  return within(path, main) ? main + (IN_WORKTREE.exec(path.slice(main.length))?.[0] ?? '') : null;
}

/** A path's place below the top of its checkout, starting with `/`. Null outside the project's repository. */
export function placeOf(path: string, checkouts: Checkouts): string | null {
  const top = topOf(path, checkouts);
  return top === null ? null : path.slice(top.length);
}

/** The same place in the main checkout and in the session's own, where that is another path. */
export function samePlaces(path: string, checkouts: Checkouts): string[] {
  const { main, own } = checkouts;
  const place = own === main && !path.includes(WORKTREES) ? null : placeOf(path, checkouts);
  const places = [...(place ? [main + place, own + place] : []), ...placesByList(path, checkouts)];
  return places.length === 0 ? places : [...new Set(places)].filter((other) => other !== path);
}

/** As `samePlaces`, where someone has made a worktree elsewhere, or the project's own folder is one. */
function placesByList(path: string, { main, own, listed = [] }: Checkouts): string[] {
  const [origin = main] = listed;
  if (listed.length < 2 && origin === main) return [];
  const [top] = listed.filter((one) => within(path, one)).sort((a, b) => b.length - a.length);
  const place = top && path.slice(top.length).replace(IN_WORKTREE, '');
  return place ? [main + place, own + place, origin + place] : [];
}

/** The checkout that holds a path, if the session has no business there. */
export function otherCheckoutOf(path: string, checkouts: Checkouts, fs: FileSystem): string | null {
  const top = topOf(path, checkouts);
  if (top === null || top === checkouts.own || checkouts.ofSubagents.includes(top)) return null;
  return top === checkouts.main || fs.entry(`${top}/.git`) ? top : null;
}
