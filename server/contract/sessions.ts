import * as z from 'zod';
import { Choices, ChoicesInForce } from './choices.ts';
import { SandboxState } from './decision.ts';
import { LIMITS } from './limits.ts';
import { Level, label, Person } from './rights.ts';
import { Done, type Route, Unreached } from './route.ts';
import { TaskCounts } from './tasks.ts';
import { TimelineEvent } from './timeline.ts';
import { SessionUsage } from './usage.ts';

/** A failure that nobody has looked at yet. */
export const Trouble = z.object({
  /** `login` can only be mended at the desk. `command` is a slash command that failed, and `checks` a pull request's. */
  kind: z.enum(['turn', 'login', 'crash', 'message', 'command', 'checks']),
  text: z.string(),
  detail: z.string().optional(),
  /** The turn that failed or was cut short, or the message that did not arrive. Either can be retried. */
  turnId: z.string().optional(),
  messageId: z.string().optional(),
  /** How many unseen failures came before this one. */
  earlier: z.number(),
  at: z.number(),
});
export type Trouble = z.infer<typeof Trouble>;

/** Claude Code is trying a failed request to the model again. */
export const ApiRetry = z.object({ error: z.string(), attempt: z.number(), of: z.number() });
export type ApiRetry = z.infer<typeof ApiRetry>;

/** The branch's pull request, when it was last looked at. */
export const PullRequestSummary = z.object({
  number: z.number(),
  state: z.enum(['open', 'merged', 'closed']),
  checks: z.enum(['none', 'running', 'failed', 'passed']),
});
export type PullRequestSummary = z.infer<typeof PullRequestSummary>;

export const Session = z.object({
  id: z.string(),
  name: z.string(),
  /** The folder that was picked. Roles, rules and groups go by it. */
  project: z.string(),
  /** The checkout that it works in. */
  cwd: z.string(),
  /** The checkout that it began in, while Claude has entered another. */
  launchedIn: z.string().optional(),
  /** Null in the project's own checkout. `failed` is its set-up. */
  worktree: z.enum(['preparing', 'failed', 'ready', 'removed']).nullable(),
  /** The branch that its own was started from. */
  base: z.string().nullable(),
  pullRequest: PullRequestSummary.nullable(),
  /** It is `working` also while only a subagent works. */
  status: z.enum(['starting', 'idle', 'working', 'waiting', 'ended']),
  /** The running turn. `steerableBy` has the ids of those whose messages can join it. */
  turn: z.object({ steerableBy: z.array(z.number()) }).nullable(),
  /** How the last turn ended. */
  lastTurn: z.enum(['done', 'failed', 'interrupted']).nullable(),
  tasks: TaskCounts,
  retry: ApiRetry.nullable(),
  trouble: Trouble.nullable(),
  /** Someone has left text in the terminal's input box, which a restart would erase. */
  deskDraft: z.boolean(),
  branch: z.string().nullable(),
  /** What it is doing now, or the first line of its last answer. */
  activity: z.string().nullable(),
  added: z.number(),
  removed: z.number(),
  contextPercent: z.number().nullable(),
  ...SessionUsage.shape,
  ...ChoicesInForce.shape,
  level: Level,
  autoAllow: z.boolean(),
  sandbox: SandboxState,
  /** Why a restart is offered. */
  stale: z.string().nullable(),
  /** Why queued messages are not being typed. */
  hold: z.string().nullable(),
  queued: z.number(),
  /** The terminal shows a dialog that is no request; the Terminal tab is the way out. */
  unknownDialog: z.boolean(),
  /** Names of other live sessions in the same checkout. */
  sharedWith: z.array(z.string()),
  createdBy: Person,
  createdAt: z.number(),
  updatedAt: z.number(),
  ended: z.object({ reason: z.string(), failed: z.boolean() }).nullable(),
  /** The linked machine that it runs on. While that is offline, all else here is what it last reported. */
  machine: z.string().optional(),
  offlineSince: z.number().optional(),
});
export type Session = z.infer<typeof Session>;

const Name = label('Give the session a name.');

/** For a conversation that runs outside aipager. */
export const TakeOver = z.object({
  /** Ends that process, if it is idle. */
  takeOver: z.boolean().optional(),
  /** With `takeOver`: also if it works, waits for an answer, or has a command in the background. */
  interrupt: z.boolean().optional(),
});
export type TakeOver = z.infer<typeof TakeOver>;

export const NewSession = z.object({
  name: Name,
  cwd: z.string().min(1),
  prompt: z.string().optional(),
  ...Choices.shape,
  level: Level.optional(),
  autoAllow: z.boolean().optional(),
  /** In a new worktree, on a new branch from `base`: by default the branch of the project's checkout. */
  worktree: z.boolean().optional(),
  base: z.string().min(1).max(250).optional(),
  /** Leaves out the worktree's hooks, filters and set-up command. */
  skipHooks: z.boolean().optional(),
  /** The id of an earlier Claude Code conversation to continue. */
  resume: z.uuid().optional(),
  ...TakeOver.shape,
  /** The linked machine to start it on. */
  machine: z.string().max(100).optional(),
  /** The same person's repeated key starts one session, and sends its prompt once. */
  key: z.string().max(200).optional(),
});
export type NewSession = z.infer<typeof NewSession>;

export const SessionChange = z.object({
  name: Name.optional(),
  level: Level.optional(),
  autoAllow: z.boolean().optional(),
  ...Choices.shape,
});
export type SessionChange = z.infer<typeof SessionChange>;

export const NewMessage = z.object({
  text: z.string(),
  /** A repeated key sends once. */
  key: z.string().max(200).optional(),
  /** Stop the running turn, and send this next. */
  interrupt: z.boolean().optional(),
  /** Into the running turn, at its next step, if that is the sender's own. Otherwise it waits like any other. */
  steer: z.boolean().optional(),
  /** Ids from the upload route. */
  attachments: z
    .array(z.string())
    .max(LIMITS.attachmentsPerMessage, `A message may have ${LIMITS.attachmentsPerMessage} attachments.`)
    .optional(),
});
export type NewMessage = z.infer<typeof NewMessage>;

export const NewCommand = NewMessage.pick({ key: true, interrupt: true }).extend({ command: z.string().max(4000) });
export type NewCommand = z.infer<typeof NewCommand>;

export const Conversation = z.object({
  id: z.string(),
  cwd: z.string(),
  title: z.string(),
  updatedAt: z.number(),
  /** The ended session that a resume restarts, with the settings of its own that it keeps unless given others. */
  session: NewSession.pick({ level: true, autoAllow: true })
    .extend({ name: z.string(), ...Choices.shape })
    .optional(),
});
export type Conversation = z.infer<typeof Conversation>;

export const SlashCommand = z.object({ name: z.string(), description: z.string() });
export type SlashCommand = z.infer<typeof SlashCommand>;

/** What happened in one session during an absence. */
export const Recap = z.object({
  sessionId: z.string(),
  name: z.string(),
  finished: z.number(),
  failed: z.number(),
  blocked: z.number(),
});
export type Recap = z.infer<typeof Recap>;

export const EndedQuery = z.object({
  /** Words that must all be in its name, folder, branch or latest activity. */
  search: z.string().optional(),
  /** A part of its name, without regard to case or accents. */
  name: z.string().optional(),
  /** The `updatedAt` and the `id` of the last session of the page before. */
  before: z.coerce.number<number>().optional(),
  beforeId: z.string().optional(),
});
export type EndedQuery = z.infer<typeof EndedQuery>;

export const Accepted = z.object({ id: z.string(), state: z.string() });
const Folder = z.object({ name: z.string(), path: z.string() });

export const sessionRoutes = {
  'GET /api/sessions': { reply: z.object({ sessions: z.array(Session) }) },
  /** The latest first. */
  'GET /api/ended-sessions': { query: EndedQuery, reply: z.object({ sessions: z.array(Session), more: z.boolean() }) },
  /** The names in use, by ended sessions too, that are `stem` or `stem-2`, `stem-3` and so on. */
  'GET /api/session-names': { query: z.object({ stem: z.string() }), reply: z.object({ names: z.array(z.string()) }) },
  'POST /api/sessions': { body: NewSession, reply: Session },
  'GET /api/sessions/:id': { reply: Session },
  'PATCH /api/sessions/:id': { body: SessionChange, reply: Session },
  'DELETE /api/sessions/:id': { reply: Session },
  /** Stops the running turn and the subagents. Shells of the main turn, such as servers, run on. */
  'POST /api/sessions/:id/stop': { reply: Done },
  /** Takes the trouble of that time off Home. A later one stays. */
  'POST /api/sessions/:id/seen': { body: z.object({ at: z.number() }), reply: Done },
  /** Sends the prompt of a turn that failed or was cut short again. */
  'POST /api/sessions/:id/turns/:turnId/retry': { reply: Accepted },
  /** Starts Claude again on the same conversation, model and autonomy; also resumes an ended session. */
  'POST /api/sessions/:id/restart': { body: TakeOver, reply: Session },
  'GET /api/sessions/:id/events': {
    /** Both are a `position`. With `from`, the page begins there, and `more` says that there are later events. */
    query: z.object({ before: z.coerce.number<number>().optional(), from: z.coerce.number<number>().optional() }),
    /** Oldest first. `unsent` holds every queued and failed message, also those older than the page. */
    reply: z.object({
      events: z.array(TimelineEvent),
      more: z.boolean(),
      unsent: z.array(TimelineEvent),
      /** The timeline is on a machine that is offline, so this has only the messages that wait for it. */
      isOffline: z.boolean().optional(),
    }),
  },
  'POST /api/sessions/:id/messages': { body: NewMessage, reply: Accepted },
  'DELETE /api/sessions/:id/messages/:messageId': { reply: Done },
  'POST /api/sessions/:id/messages/:messageId/retry': { reply: Done },
  /** Puts a removed message back in its place in the queue. */
  'POST /api/sessions/:id/messages/:messageId/restore': { reply: Done },
  /** The slash commands that the caller may use here. */
  'GET /api/sessions/:id/commands': { reply: z.object({ commands: z.array(SlashCommand) }) },
  'POST /api/sessions/:id/commands': { body: NewCommand, reply: Accepted },
  /** The body is the file itself, as `application/octet-stream`. */
  'POST /api/sessions/:id/attachments': {
    query: z.object({ name: z.string() }),
    body: z.unknown().pipe(z.instanceof(Uint8Array, { error: 'Send the file as application/octet-stream.' })),
    reply: z.object({ id: z.string(), name: z.string() }),
  },
  /** Configured and recent folders in which the caller may start a session. */
  'GET /api/projects': { reply: z.object({ projects: z.array(Folder), canBrowse: z.boolean() }) },
  'GET /api/folders': {
    query: z.object({ path: z.string().optional() }),
    reply: z.object({ path: z.string(), parent: z.string().nullable(), folders: z.array(Folder) }),
  },
  /** Earlier Claude Code conversations on this machine, newest first. */
  'GET /api/conversations': {
    query: z.object({ search: z.string().optional() }),
    /** `isIndexing`: the search has not read all of them yet. */
    reply: z.object({ conversations: z.array(Conversation), isIndexing: z.boolean().optional() }),
  },
  'GET /api/recap': {
    query: z.object({ since: z.coerce.number<number>() }),
    reply: z.object({ sessions: z.array(Recap), unreached: Unreached }),
  },
} satisfies Record<string, Route>;
