import * as z from 'zod';
import { Health } from './control.ts';
import { Done, type Route } from './route.ts';

export const TunnelMode = z.enum(['cloudflare', 'tailscale', 'own', 'none']);
export type TunnelMode = z.infer<typeof TunnelMode>;

export const TunnelState = z.object({
  mode: TunnelMode,
  phase: z.enum(['off', 'starting', 'up', 'failed']),
  /** A managed address is set only while the phase is `up`. */
  url: z.string().nullable(),
  /** aipager has been seen to answer at `url`. Without that, `up` says only that the address is set up. */
  isReached: z.boolean().optional(),
  /** What it is doing, or what went wrong and what to do. */
  detail: z.string(),
});
export type TunnelState = z.infer<typeof TunnelState>;

export const Notifications = z.object({ answers: z.boolean(), holdSeconds: z.number().min(0).max(3600) });
export type Notifications = z.infer<typeof Notifications>;

export const System = z.object({
  version: z.string(),
  port: z.number(),
  tunnel: TunnelState,
  bot: Health,
  notifications: Notifications.extend({ holdSeconds: z.number() }),
});
export type System = z.infer<typeof System>;

export const Program = z.enum(['aipager', 'claude']);
export type Program = z.infer<typeof Program>;
export const PROGRAM_NAMES: Record<Program, string> = { aipager: 'aipager', claude: 'Claude Code' };

export const Versions = z.object({
  program: Program,
  current: z.string().nullable(),
  /** What its source offers; null until that has been asked. */
  available: z.string().nullable(),
  /** Whether `available` is worth installing. */
  newer: z.boolean(),
  source: z.string().nullable(),
  /** Why it cannot be checked or updated. */
  problem: z.string().nullable(),
});
export type Versions = z.infer<typeof Versions>;

export const UpdateJob = z.object({
  program: Program,
  state: z.enum(['running', 'done', 'failed', 'rolled_back']),
  /** Its steps so far; the last is the present one. */
  steps: z.array(z.string()),
  outcome: z.string().nullable(),
  startedAt: z.number(),
});
export type UpdateJob = z.infer<typeof UpdateJob>;

export const UpdateState = z.object({
  programs: z.array(Versions),
  checkedAt: z.number().nullable(),
  /** The running update, or the last one. */
  job: UpdateJob.nullable(),
});
export type UpdateState = z.infer<typeof UpdateState>;

export const systemRoutes = {
  'GET /api/system': { reply: System },
  'PATCH /api/system/notifications': { body: Notifications.partial(), reply: Done },
  /** Never uses the network. */
  'GET /api/updates': { reply: UpdateState },
  /** Asks each program's source what it offers. */
  'POST /api/updates/check': { reply: UpdateState },
  /** Starts an update and returns at once; `GET /api/updates` follows it. */
  'POST /api/updates': { body: z.object({ program: Program }), reply: UpdateJob },
} satisfies Record<string, Route>;
