import * as z from 'zod/mini';

/** Hosts outlive upgrades. Add messages and optional fields freely; raise this only when old ones change meaning. */
export const PROTOCOL = 1;

const kind = <Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });
const size = { cols: z.number(), rows: z.number() };

/** What a host needs to start. It arrives on standard input, so that the environment is never on disk. */
export const HostSpec = z.object({
  id: z.string(),
  program: z.string(),
  args: z.array(z.string()),
  cwd: z.string(),
  env: z.record(z.string(), z.string()),
  ...size,
  places: z.object({
    control: z.string(),
    hooks: z.string(),
    hookLines: z.optional(z.string()),
    servers: z.optional(z.string()),
    groups: z.optional(z.string()),
    spool: z.string(),
  }),
  /** Asks for a hub. The file `markers/ID` tells a new command that others run; `settings` is Claude's file. */
  ports: z.optional(z.object({ markers: z.string(), settings: z.string() })),
});
export type HostSpec = z.infer<typeof HostSpec>;

/** Where a prompt came from: the message with that id, Enter at the desk, or Claude Code itself. */
export const Origin = z.union([z.object({ message: z.string() }), z.enum(['desk', 'other'])]);
export type Origin = z.infer<typeof Origin>;

/** How a wait ended: with the daemon's reply, by a Yes or a No in the terminal, by Claude moving on, or for lack of a daemon. */
export const WaitEnd = z.enum(['replied', 'desk_yes', 'desk_no', 'abandoned', 'timeout']);
export type WaitEnd = z.infer<typeof WaitEnd>;

/** The body of a reply to a `trust` or a `menu` event. `trust` is the Yes; without `items` it is for all of a list. */
export const MenuReply = z.object({ trust: z.boolean(), items: z.optional(z.array(z.string())) });

/** Why a prompt never reached the model: another hook refused it, or Esc put it back in the box. */
const Unread = z.enum(['refused', 'put_back']);

export const HostEvent = z.discriminatedUnion('type', [
  kind('hook', {
    payload: z.unknown(),
    /** Claude is waiting for a reply that names this random id. */
    wait: z.optional(z.string()),
    origin: z.optional(Origin),
    /** For a result: whether a person has pressed a key in a dialog since its call reached the gate. */
    wasKeyed: z.optional(z.boolean()),
    /** For a prompt: no turn has begun since an e-stop, so the host refuses it unless the daemon replies. */
    followsHalt: z.optional(z.boolean()),
  }),
  kind('trust', { wait: z.string() }),
  /** Another dialog that is answered by keys. `items` are the entries of a list with ticks, if all are in view. */
  kind('menu', { wait: z.string(), name: z.string(), text: z.string(), items: z.array(z.string()) }),
  kind('settled', { wait: z.string(), how: WaitEnd }),
  /** `later`: nothing was typed, because the session was not ready after all. */
  kind('typed', {
    message: z.string(),
    result: z.enum(['delivered', 'later', 'failed']),
    reason: z.optional(z.string()),
  }),
  /** The turn ended with no Stop event. */
  kind('interrupted', {
    unread: z.optional(z.object({ message: z.string(), why: Unread })),
    /** A prompt from the desk. `inBox`: it has been left there, as a draft. */
    unreadAtDesk: z.optional(z.object({ prompt: z.string(), why: Unread, inBox: z.boolean() })),
  }),
  /** A `!` line, as the box showed it when it was submitted. */
  kind('shell', { text: z.string() }),
  kind('exit', { code: z.number(), signal: z.number(), asked: z.boolean(), screen: z.string() }),
]);
export type HostEvent = z.infer<typeof HostEvent>;

export const NumberedEvent = z.object({ seq: z.number(), event: HostEvent });
export type NumberedEvent = z.infer<typeof NumberedEvent>;

export const HostState = z.object({
  phase: z.enum(['starting', 'idle', 'busy', 'dialog']),
  /** Someone at the desk has left text in the input box. */
  draft: z.boolean(),
  /** The id of the message being typed. */
  typing: z.nullable(z.string()),
  /** When a key was last pressed at a desk that is still attached, to within a few seconds. */
  deskAt: z.nullable(z.number()),
  /** When a key was last pressed in a dialog. */
  dialogKeyAt: z.optional(z.number()),
  /** This host can type into a running turn. */
  steers: z.optional(z.boolean()),
  /** When the dialog on screen opened, whether a person's key opened it, and their last key since, to a few seconds. */
  dialog: z.optional(z.nullable(z.object({ at: z.number(), isOwn: z.boolean(), usedAt: z.number() }))),
  retry: z.optional(z.nullable(z.object({ error: z.string(), attempt: z.number(), of: z.number() }))),
});
export type HostState = z.infer<typeof HostState>;

export const FromHost = z.discriminatedUnion('type', [
  /** `backlog` has the events that were not acknowledged, and those that still wait. */
  kind('hello', {
    protocol: z.number(),
    backlog: z.array(NumberedEvent),
    waiting: z.array(z.string()),
    view: HostState,
  }),
  kind('event', NumberedEvent.shape),
  kind('view', { view: HostState }),
  kind('status', { payload: z.unknown() }),
  kind('screen', { text: z.string(), cols: z.number() }),
  kind('halted', {}),
  kind('output', { data: z.string() }),
  /** For a desk: Claude Code has exited by itself, with this status as a shell reports it. */
  kind('exited', { status: z.number() }),
]);
export type FromHost = z.infer<typeof FromHost>;

export const ToHost = z.discriminatedUnion('type', [
  /** Makes this connection the daemon's, in place of any earlier one. */
  kind('daemon', {}),
  kind('ack', { seq: z.number() }),
  kind('reply', { wait: z.string(), body: z.record(z.string(), z.unknown()) }),
  /** The call has been put to a person, so it no longer has a deadline. */
  kind('hold', { wait: z.string() }),
  /** For the model, with the next prompt. */
  kind('note', { text: z.string() }),
  kind('type', {
    message: z.string(),
    text: z.string(),
    command: z.boolean(),
    /** The message as it was written, for the model to have where the box cannot hold it. */
    exact: z.optional(z.string()),
    /** The id of the running turn that it is to join. */
    into: z.optional(z.string()),
  }),
  kind('key', { data: z.string() }),
  kind('screen', {}),
  kind('interrupt', {}),
  /** The e-stop: interrupt, and end every command that the session runs. */
  kind('halt', {}),
  kind('end', {}),
  /** Makes this connection a desk, which gets `output`. */
  kind('desk', size),
  kind('input', { data: z.string() }),
  kind('resize', size),
]);
export type ToHost = z.infer<typeof ToHost>;
