import * as z from 'zod';
import { Card, Outcome } from './approvals.ts';
import { DraftValues } from './drafts.ts';
import { Level, Person, Role } from './rights.ts';
import type { Route } from './route.ts';
import { Session } from './sessions.ts';
import { EventPosition, Reply, TimelineEvent } from './timeline.ts';

export const Me = Person.extend({
  role: Role,
  /** What a new session gets unless it is given its own. */
  defaults: z.object({ level: Level, autoAllow: z.boolean() }),
  /** The machine's home folder, for shortening paths. */
  home: z.string(),
});
export type Me = z.infer<typeof Me>;

export const EstopState = z.object({
  engaged: z.boolean(),
  by: z.string().optional(),
  at: z.number().optional(),
  /** Set when it counts as engaged because its state cannot be read. */
  problem: z.string().optional(),
  resumeNeedsCode: z.boolean(),
  /** On a linked machine: its hub engaged it, and so may lift it. */
  fromHub: z.boolean().optional(),
  /** On a hub, while it is engaged: the machines that are not known to have stopped. */
  unconfirmed: z.array(z.string()).optional(),
});
export type EstopState = z.infer<typeof EstopState>;

/** A linked machine, as one person sees it. All but `offlineSince` and `linkProblem` is what it last reported. */
export const Machine = z.object({
  name: z.string(),
  offlineSince: z.number().nullable(),
  /** Why the link cannot come back by itself, with the fix. */
  linkProblem: z.string().nullable(),
  version: z.string(),
  estop: EstopState,
  problems: z.array(z.string()),
  /** The person there: their role as that machine caps it, and its defaults. */
  me: Me.nullable(),
});
export type Machine = z.infer<typeof Machine>;

export const Machines = z.object({ hub: z.string(), machines: z.array(Machine) });
export type Machines = z.infer<typeof Machines>;

/** Screens that reload when told that their data changed. `sessions`: old history has been deleted. */
export const Topic = z.enum(['policy', 'people', 'system', 'changes', 'outside', 'sessions']);
export type Topic = z.infer<typeof Topic>;

/** Server → app, on the WebSocket at `/api/live`. */
export const LiveFrame = z.discriminatedUnion('type', [
  /** The whole present state: first after `auth`, and again when the person's rights or the settings change. */
  z.object({
    type: z.literal('hello'),
    me: Me,
    sessions: z.array(Session),
    /** With `slim`: how many ended sessions are not among `sessions`. */
    leftOut: z.number().optional(),
    approvals: z.array(Card),
    estop: EstopState,
    /** Trouble that concerns every screen, such as a broken edit of config.yaml. */
    problems: z.array(z.string()),
    /** For an owner: how many sessions run outside aipager. */
    outside: z.number().optional(),
    rev: z.number(),
    /** The events changed since `after`; null when they are too many, and open timelines must be fetched again. */
    missed: z.array(TimelineEvent).nullable(),
    /** Only on a hub. */
    linked: Machines.optional(),
  }),
  z.object({ type: z.literal('machines'), linked: Machines }),
  /** `leftOut` is the new count, when this session was one of those. */
  z.object({ type: z.literal('session'), session: Session, leftOut: z.number().optional() }),
  z.object({ type: z.literal('event'), event: TimelineEvent }),
  /** A new or changed pending request. */
  z.object({ type: z.literal('approval'), approval: Card }),
  z.object({ type: z.literal('approval_closed'), id: z.string(), outcome: Outcome }),
  z.object({ type: z.literal('estop'), estop: EstopState }),
  /** With the topic `outside`, which only owners get, `count` is how many such sessions run now. */
  z.object({
    type: z.literal('changed'),
    topic: Topic,
    sessionId: z.string().optional(),
    count: z.number().optional(),
  }),
  /** For an app that gave its `tab`: all of the person's drafts before the first `hello`, and then each change. */
  z.object({ type: z.literal('drafts'), drafts: DraftValues, isAll: z.boolean() }),
  z.object({ type: z.literal('pong') }),
  /**
   * With `slim`: the answer to `follow`. `withheld` is the revision of that session's last event which this socket was
   * not sent, or 0. A page that has no event as late as that may be out of date.
   */
  z.object({ type: z.literal('following'), sessionId: z.string().nullable(), withheld: z.number() }),
  /** With `slim`: a reply that was sent before has changed in its text, from `keep` on, and in any fields of `rest`. */
  z.object({
    type: z.literal('reply'),
    id: z.number(),
    rev: z.number(),
    keep: z.number(),
    text: z.string(),
    rest: Reply.extend(EventPosition.shape).partial().optional(),
  }),
  /** With `slim`: other sessions' events have come this far, so a reconnect can begin from here. */
  z.object({ type: z.literal('skipped'), rev: z.number() }),
]);
export type LiveFrame = z.infer<typeof LiveFrame>;

/**
 * App → server. A refusal closes the socket with 4000 plus the HTTP status, and the error code as its reason.
 * `device` is the key that HTTP requests carry in `X-Aipager-Device`.
 */
export const AppFrame = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('auth'),
    initData: z.string(),
    device: z.string().optional(),
    after: z.number().optional(),
    /** A random name for this open app. */
    tab: z.string().max(64).optional(),
    /** Asks for the smaller frames. `follow` then stands for a first frame of that name. */
    slim: z.boolean().optional(),
    follow: z.string().max(200).optional(),
  }),
  /** With `slim`: the session whose events are wanted, or null. Of the others only the ends of turns come. */
  z.object({ type: z.literal('follow'), sessionId: z.string().max(200).nullable() }),
  /** The session on screen, or null, and whether Home is. The bot holds back its notices while the person is looking. */
  z.object({ type: z.literal('watch'), sessionId: z.string().nullable(), home: z.boolean().optional() }),
  /** A turn's end has been on screen: with its `answer`, or only as `news`, as on Home. */
  z.object({
    type: z.literal('shown'),
    sessionId: z.string().max(100),
    turnId: z.string().max(100),
    as: z.enum(['answer', 'news']),
  }),
  z.object({ type: z.literal('ping') }),
]);
export type AppFrame = z.infer<typeof AppFrame>;

export const meRoutes = { 'GET /api/me': { reply: Me } } satisfies Record<string, Route>;
export const machineRoutes = { 'GET /api/machines': { reply: Machines } } satisfies Record<string, Route>;
