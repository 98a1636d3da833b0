import * as z from 'zod';
import { CAPABILITIES } from './capabilities.ts';

export { CAPABILITIES };
export type Capability = keyof typeof CAPABILITIES;
export const Capability = z.enum(Object.keys(CAPABILITIES) as Capability[]);

/** From the least to the most that runs unasked. */
export const Level = z.enum(['read_only', 'supervised', 'full']);
export type Level = z.infer<typeof Level>;

export const Role = z.object({
  name: z.string(),
  capabilities: z.array(Capability),
  maxLevel: Level,
  deny: z.array(z.string()),
  ask: z.array(z.string()),
  /** Absolute folders whose sessions the role may see and start; null is no restriction. */
  folders: z.array(z.string()).nullable(),
  approveOwn: z.boolean(),
});
export type Role = z.infer<typeof Role>;

/** A name that someone types for a person, group, device or session. */
export const label = (ifEmpty?: string): z.ZodString =>
  z
    .string()
    .trim()
    .min(1, ifEmpty)
    .max(64)
    .regex(/^[^\p{Cc}\p{Bidi_Control}]*$/u, 'A name cannot hold control characters.');

export const Person = z.object({ id: z.number(), name: z.string() });
export type Person = z.infer<typeof Person>;

/** Who is acting, and through which adapter. The core looks the role up at each action, so it is never stale. */
export const Actor = Person.extend({ via: z.enum(['app', 'chat', 'cli', 'desk']) });
export type Actor = z.infer<typeof Actor>;

/** Whoever is at the machine: the CLI, the desk and the local link. Telegram's ids are positive. */
export const LOCAL_OWNER: Person = { id: 0, name: 'Owner' };
