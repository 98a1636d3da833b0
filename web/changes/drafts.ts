import type { ChangedFile, ReviewComment } from '../../server/contract/changes.ts';
import type { Row } from '../diff/rows.ts';
import { useDraft } from '../kit/index.ts';

/** A line, or with no `line` the whole file. */
export type Spot = Pick<ReviewComment, 'path' | 'line'>;

const QUOTED_CHARS = 400;
const REMEMBERED_VIEWS = 2000;

export function spotOf(path: string, { kind, number, text }: Row): Spot {
  return { path, line: { side: kind === 'removed' ? 'old' : 'new', number, text: text.slice(0, QUOTED_CHARS) } };
}

/** The text is part of it, so a comment never turns up under another line that has taken its number. */
export function keyOf({ path, line }: Spot): string {
  return JSON.stringify([path, line?.side, line?.number, line?.text]);
}

type Unsent = { comments: ReviewComment[]; summary: string; key: string };

const NOTHING: Unsent = { comments: [], summary: '', key: '' };

export type ReviewDraft = Unsent & {
  /** Blank text deletes the comment. */
  write(spot: Spot, text: string): void;
  summarise(summary: string): void;
  /** Forgets what is in this draft, and keeps whatever was written since. */
  clear(): void;
};

/** The review being written. Its key changes with every edit: a retry sends once, and a changed review is sent. */
export function useReviewDraft(sessionId: string): ReviewDraft {
  const [draft, set] = useDraft(`review.${sessionId}`, NOTHING);
  const change = (part: (last: Unsent) => Partial<Unsent>): void =>
    set((last) => {
      const next = { ...last, ...part(last), key: crypto.randomUUID() };
      return next.comments.length || next.summary ? next : NOTHING;
    });
  return {
    ...draft,
    write: ({ path, line }, text) =>
      change(({ comments }) => {
        const at = comments.findIndex((comment) => keyOf(comment) === keyOf({ path, line }));
        return {
          comments: comments.toSpliced(
            at < 0 ? comments.length : at,
            1,
            ...(text.trim() ? [{ path, line, text }] : []),
          ),
        };
      }),
    summarise: (summary) => change(() => ({ summary })),
    clear: () =>
      change(({ comments, summary }) => ({
        comments: comments.filter(
          (now) => !draft.comments.some((sent) => keyOf(sent) + sent.text === keyOf(now) + now.text),
        ),
        summary: summary === draft.summary ? '' : summary,
      })),
  };
}

export type Viewed = { has(file: ChangedFile): boolean; set(file: ChangedFile, viewed: boolean): void };

/** A mark belongs to one version of a file, so it goes when the file changes again. */
export function useViewed(sessionId: string): Viewed {
  const [marks, set] = useDraft<string[]>(`viewed.${sessionId}`, []);
  const known = new Set(marks);
  const markOf = ({ version, path }: ChangedFile): string => `${version} ${path}`;
  return {
    has: (file) => known.has(markOf(file)),
    set: (file, viewed) =>
      set((last) =>
        [...last.filter((mark) => mark !== markOf(file)), ...(viewed ? [markOf(file)] : [])].slice(-REMEMBERED_VIEWS),
      ),
  };
}
