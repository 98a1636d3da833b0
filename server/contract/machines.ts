import * as z from 'zod';
import { MACHINE_NAME } from './places.ts';

export const MachineName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(new RegExp(`^${MACHINE_NAME}$`), 'expected up to 32 letters, digits, dots, hyphens or underscores');

/** What `ssh` takes: `host`, `user@host`, `ssh://user@host:port`, or a Host of ~/.ssh/config. */
export const Destination = z
  .string()
  .trim()
  .max(300)
  .regex(/^[^-\s\p{C}][^\s\p{C}]*$/u, 'expected user@host, ssh://user@host:port, or a Host from ~/.ssh/config');

/** How the shell at the far end starts aipager. */
export const RemoteCommand = z
  .string()
  .trim()
  .max(1000)
  .regex(/^\P{C}+$/u, 'expected a command on one line');

export const NewLink = z.object({ name: MachineName, destination: Destination, command: RemoteCommand.optional() });
export type NewLink = z.infer<typeof NewLink>;

/** One link, for `status` and `doctor`. `offline` is ordinary, and `failed` needs the fix in its detail. */
export const LinkState = z.object({
  name: z.string(),
  state: z.enum(['online', 'offline', 'failed']),
  detail: z.string(),
});
export type LinkState = z.infer<typeof LinkState>;

/** `dropped`: the messages that still waited for the machine. `isStopped`: its e-stop was engaged when it was last heard. */
export const Removal = z.object({ dropped: z.number(), wasOnline: z.boolean(), isStopped: z.boolean() });
export type Removal = z.infer<typeof Removal>;
