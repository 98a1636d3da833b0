import * as z from 'zod';
import { Done, type Route, Unreached } from './route.ts';

/** What a session has used. */
export const SessionUsage = z.object({
  /** Over all of its conversations and launches. */
  costUsd: z.number(),
  /** When the usage limit that it waits for is reset or, where that is not known, when it tries again. */
  pausedUntil: z.number().nullable(),
  /** Set while it waits. `continuesWork`: the limit cut a turn short, which goes on first. */
  pause: z.object({ isResetKnown: z.boolean(), continuesWork: z.boolean() }).optional(),
});
export type SessionUsage = z.infer<typeof SessionUsage>;

export const QuotaWindow = z.object({ usedPercent: z.number(), resetsAt: z.number() });
export type QuotaWindow = z.infer<typeof QuotaWindow>;

export const WINDOWS = ['fiveHour', 'sevenDay'] as const;

/** A subscription's limits. */
export const Quota = z.object({ fiveHour: QuotaWindow.optional(), sevenDay: QuotaWindow.optional() });
export type Quota = z.infer<typeof Quota>;

/** `readAt`: when the service said so. */
export const QuotaReading = QuotaWindow.extend({ readAt: z.number(), machine: z.string().optional() });
export type QuotaReading = z.infer<typeof QuotaReading>;

/** In dollars; 0 is no cap. */
export const Caps = z.object({ sessionUsd: z.number().min(0), dailyUsd: z.number().min(0) });
export type Caps = z.infer<typeof Caps>;

/** `date` is YYYY-MM-DD, in the machine's time zone. */
export const DayCost = z.object({
  date: z.string(),
  costUsd: z.number(),
  projects: z.array(z.object({ project: z.string(), costUsd: z.number(), machine: z.string().optional() })),
});
export type DayCost = z.infer<typeof DayCost>;

export const UsageSummary = z.object({
  today: z.string(),
  /** Those on which something was spent in the reader's projects, oldest first. */
  days: z.array(DayCost),
  /** The latest reading of each window that has not been reset since. */
  limits: z.object({ fiveHour: QuotaReading.optional(), sevenDay: QuotaReading.optional() }),
  caps: Caps,
  unreached: Unreached,
});
export type UsageSummary = z.infer<typeof UsageSummary>;

export const usageRoutes = {
  'GET /api/usage': {
    query: z.object({ days: z.coerce.number().int().min(1).max(3660).default(30) }),
    reply: UsageSummary,
  },
  'PATCH /api/usage/caps': { body: Caps.partial(), reply: Done },
  /** Ends the wait for a usage limit now. If the limit still holds, the session waits again. */
  'POST /api/sessions/:id/limit/retry': { reply: Done },
  /** Gives up the turn that the limit cut short. The queue still waits for the reset. */
  'DELETE /api/sessions/:id/limit/work': { reply: Done },
} satisfies Record<string, Route>;
