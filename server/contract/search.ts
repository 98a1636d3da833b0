import * as z from 'zod';
import { Excerpt, SearchText } from './files.ts';
import { type Route, Unreached } from './route.ts';

export const PassageKind = z.enum(['message', 'reply', 'command']);
export type PassageKind = z.infer<typeof PassageKind>;

export const Hit = z.object({
  /** Its place in the index. Later ones are newer. */
  id: z.number(),
  /** Null for a hit in an earlier conversation. */
  sessionId: z.string().nullable(),
  /** For a hit in a session's timeline. */
  event: z.object({ id: z.number(), position: z.number() }).optional(),
  /** For a hit that only Claude Code's transcript has. */
  conversationId: z.string().optional(),
  /** The session's name, or the conversation's title. */
  title: z.string(),
  folder: z.string(),
  kind: PassageKind,
  at: z.number(),
  excerpt: Excerpt,
  machine: z.string().optional(),
});
export type Hit = z.infer<typeof Hit>;

export const Hits = z.object({
  hits: z.array(Hit),
  more: z.boolean(),
  /** Some history has not been read yet, so there may be further hits soon. */
  isIndexing: z.boolean(),
  /** On a hub: what to give as `cursor` for the next page. */
  next: z.string().optional(),
  unreached: Unreached,
});
export type Hits = z.infer<typeof Hits>;

export const ConversationPage = z.object({
  title: z.string(),
  cwd: z.string(),
  /** Oldest first. */
  passages: z.array(z.object({ id: z.number(), kind: PassageKind, text: z.string(), at: z.number() })),
  hasEarlier: z.boolean(),
  hasLater: z.boolean(),
});
export type ConversationPage = z.infer<typeof ConversationPage>;

const HitId = z.coerce.number<number>().int().nonnegative();

export const searchRoutes = {
  /** Newest first. `before` is the id of the last hit of the page before, and pages one machine's hits only. */
  'GET /api/search': {
    query: z.object({ q: SearchText, before: HitId.optional(), cursor: z.string().max(4000).optional() }),
    reply: Hits,
  },
  /** The part of an earlier conversation around a hit's id, or else its end. */
  'GET /api/conversations/:id': { query: z.object({ around: HitId.optional() }), reply: ConversationPage },
} satisfies Record<string, Route>;
