import * as z from 'zod';
import { type Route, Unreached } from './route.ts';
import { TimelineEvent } from './timeline.ts';

/** What aipager can do with a session: relay its requests, type into it, join its running turn, and sandbox it. */
export const Abilities = z.object({ answer: z.boolean(), type: z.boolean(), steer: z.boolean(), confine: z.boolean() });
export type Abilities = z.infer<typeof Abilities>;

/** A Claude Code that runs on this machine, and that aipager did not start. */
export const OutsideSession = z.object({
  conversationId: z.string(),
  cwd: z.string(),
  /** It is `working` also while only a subagent works. */
  status: z.enum(['idle', 'working', 'waiting', 'unknown']),
  /** The `sessionId` of its requests and events. */
  sessionId: z.string(),
  /** Null until something has been said in it. */
  title: z.string().nullable(),
  runsIn: z.enum(['terminal', 'editor', 'script', 'background']),
  pid: z.number(),
  /** It is idle, but a command of its own still runs, such as a server. */
  hasBackgroundCommand: z.boolean(),
  can: Abilities,
  /** The hooks run in it, so deny rules and the e-stop hold. */
  hasHooks: z.boolean(),
  cannotTakeOver: z.string().nullable(),
  /** The name of the session of aipager's that has the same conversation open. */
  alsoIn: z.string().nullable(),
  updatedAt: z.number(),
  machine: z.string().optional(),
});
export type OutsideSession = z.infer<typeof OutsideSession>;

const params = z.object({ conversationId: z.uuid() });

export const outsideRoutes = {
  'GET /api/outside': { reply: z.object({ sessions: z.array(OutsideSession), unreached: Unreached }) },
  /** Read from its transcript, oldest first. `before` is a `position`. */
  'GET /api/outside/:conversationId/events': {
    params,
    query: z.object({ before: z.coerce.number<number>().min(0).optional() }),
    reply: z.object({ events: z.array(TimelineEvent), more: z.boolean() }),
  },
} satisfies Record<string, Route>;
