import * as z from 'zod';

export const Hunk = z.object({
  oldStart: z.number(),
  newStart: z.number(),
  /** Each begins with ` `, `+` or `-`, as in a unified diff; `\` says that the line above has no newline. */
  lines: z.array(z.string()),
});
export type Hunk = z.infer<typeof Hunk>;

export const FileDiff = z.object({
  path: z.string(),
  added: z.number(),
  removed: z.number(),
  hunks: z.array(Hunk),
  /** Why some or all of the content is not shown. */
  note: z.string().optional(),
  /** In a request: the hunks are only a part of the change. */
  isCut: z.boolean().optional(),
});
export type FileDiff = z.infer<typeof FileDiff>;
