import * as z from 'zod';
import { LinkState, NewLink, Removal } from './machines.ts';
import { Done, type Route } from './route.ts';
import { NewSession, Session, TakeOver } from './sessions.ts';

export const Health = z.object({ ok: z.boolean(), detail: z.string() });
export type Health = z.infer<typeof Health>;

export const Status = z.object({
  running: z.literal(true),
  pid: z.number(),
  version: z.string(),
  port: z.number(),
  /** The public address, while there is one that works. */
  url: z.string().nullable(),
  bot: Health,
  tunnel: Health,
  estop: z.boolean(),
  problems: z.array(z.string()),
  sessions: z.array(Session),
  pending: z.number(),
  /** To its hub, or to each of its machines. */
  links: z.array(LinkState).optional(),
});
export type Status = z.infer<typeof Status>;

/** What came of reading a folder. The detail of anything but `ok` is for a person. */
export const FolderAccess = z.object({
  path: z.string(),
  state: z.enum(['ok', 'missing', 'denied']),
  detail: z.string(),
});
export type FolderAccess = z.infer<typeof FolderAccess>;

/** Served on the control socket alone. Each resolves once the link works, or is gone. */
export const linkingRoutes = {
  'POST /control/machines': { body: NewLink, reply: Done },
  'DELETE /control/machines/:name': { reply: Removal },
  'POST /control/join': {
    body: NewLink.partial({ name: true }),
    reply: z.object({ hub: z.string(), name: z.string() }),
  },
  'POST /control/leave': { reply: z.object({ hub: z.string() }) },
  /** Tries each link now. */
  'POST /control/links/check': { reply: z.object({ links: z.array(LinkState) }) },
} satisfies Record<string, Route>;

/** Served on the control socket alone, never on the TCP port. */
export const controlRoutes = {
  'GET /control/status': { reply: Status },
  /** Has the daemon read each project: those in config.yaml, and the others of recent sessions. */
  'GET /control/projects': { reply: z.object({ listed: z.array(FolderAccess), recent: z.array(FolderAccess) }) },
  /** Links that sign the owner in to the app in an ordinary browser. */
  'POST /control/link': {
    reply: z.object({ local: z.string(), public: z.string().nullable(), port: z.number() }),
    unredacted: true,
  },
  /** Applies config.yaml and the bot token as they are on disk now. */
  'POST /control/reload': { reply: Done },
  /** Stops the daemon. Sessions keep running. */
  'POST /control/stop': { reply: Done },
  /** Finds, resumes or starts the named session for `aipager session`, and names its host's socket. */
  'POST /control/desk': {
    body: NewSession.pick({ name: true, cwd: true, resume: true, worktree: true, base: true, skipHooks: true }).extend({
      /** An existing session, in place of the name. */
      id: z.string().optional(),
      ...TakeOver.shape,
      /** For plain `claude`: a name that is taken gets a number, and only `resume` leads to an existing session. */
      numbered: z.boolean().optional(),
      args: z.array(z.string()),
      env: z.record(z.string(), z.string()),
      cols: z.int().positive(),
      rows: z.int().positive(),
    }),
    reply: z.object({ session: Session, socket: z.string(), started: z.boolean() }),
  },
} satisfies Record<string, Route>;
