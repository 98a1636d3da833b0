import * as z from 'zod';
import { EstopState } from './live.ts';
import { Actor } from './rights.ts';
import { Done, type Route } from './route.ts';

const Code = z.string().max(20);

export const AuditEntry = z.object({
  seq: z.number(),
  at: z.number(),
  /** Null for what nobody is known to have done, such as an edit of config.yaml. */
  actor: Actor.partial({ via: true }).nullable(),
  action: z.string(),
  sessionId: z.string().optional(),
  detail: z.unknown().optional(),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

export const AuditPage = z.object({ entries: z.array(AuditEntry), more: z.boolean() });
export type AuditPage = z.infer<typeof AuditPage>;

const Whole = z.coerce.number<number>().int();

/** An entry must meet every filter that is given. */
export const AuditQuery = z.object({
  /** A `seq`. */
  before: z.coerce.number<number>().optional(),
  limit: Whole.min(1).max(500).default(50),
  /** Words, each of which is somewhere in the entry, in any letter case. */
  q: z.string().max(200).optional(),
  /** `refused` is denied calls and requests, and refused codes and sign-ins. `other` is all but calls and answers. */
  kind: z.enum(['calls', 'answers', 'refused', 'other']).optional(),
  /** The actor's id. */
  person: Whole.optional(),
  session: z.string().max(100).optional(),
  /** A time. Later entries are left out. */
  until: Whole.optional(),
});
export type AuditQuery = z.infer<typeof AuditQuery>;

export const AuditState = z.object({
  enabled: z.boolean(),
  ok: z.boolean(),
  entries: z.number(),
  /** How many came before those, and were deleted for their age. */
  expired: z.number(),
  /** The last entry's MAC. */
  head: z.string(),
  problem: z.string().nullable(),
  file: z.string(),
});
export type AuditState = z.infer<typeof AuditState>;

/** An authenticator's seed, in base32 and as the address that its QR code holds. */
export const Enrolment = z.object({ secret: z.string(), uri: z.string() });
export type Enrolment = z.infer<typeof Enrolment>;

/** The settings under `security` that the app can change. */
export const Switches = z.strictObject({
  leakDetection: z.boolean(),
  highEntropyTokens: z.boolean(),
  injectionGuard: z.enum(['off', 'warn', 'ask', 'block']),
  otp: z.boolean(),
  graceMinutes: z.number().min(0).max(1440),
  estopCode: z.boolean(),
  receipts: z.boolean(),
  audit: z.boolean(),
  devicePairing: z.boolean(),
});
export type Switches = z.infer<typeof Switches>;

export const Security = z.object({
  preset: z.string(),
  switches: Switches,
  gatedActions: z.array(z.string()),
  /** There is an authenticator whose codes the caller could give. */
  enrolled: z.boolean(),
  changeNeedsCode: z.boolean(),
});
export type Security = z.infer<typeof Security>;

export const SecurityChange = Switches.partial().extend({ code: Code.optional() });
export type SecurityChange = z.infer<typeof SecurityChange>;

export const guardRoutes = {
  'GET /api/estop': { reply: EstopState },
  'POST /api/estop': { reply: EstopState },
  'POST /api/estop/resume': { body: z.object({ code: Code.optional() }).default({}), reply: EstopState },
  'GET /api/security': { reply: Security },
  'PATCH /api/security': { body: SecurityChange, reply: Security },
  /** Offers a seed while no authenticator is set up. It counts once a code from it is confirmed. */
  'POST /api/otp/enroll': { reply: Enrolment.extend({ qr: z.array(z.array(z.boolean())) }), unredacted: true },
  'POST /api/otp/confirm': { body: z.object({ code: Code }), reply: Done },
  /** Newest first. */
  'GET /api/audit': { query: AuditQuery, reply: AuditPage },
  'GET /api/audit/verify': { reply: AuditState },
} satisfies Record<string, Route>;
