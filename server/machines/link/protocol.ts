import * as z from 'zod';
import { HubPerson } from '../../access/hub-people.ts';
import { Answer, Approval, Card } from '../../contract/approvals.ts';
import { EstopState, Me } from '../../contract/live.ts';
import { takesMachine } from '../../contract/places.ts';
import { Person } from '../../contract/rights.ts';
import { Done, type Route } from '../../contract/route.ts';
import { routes } from '../../contract/routes.ts';
import { Accepted, NewMessage, Session } from '../../contract/sessions.ts';
import { TaskCounts } from '../../contract/tasks.ts';
import { TimelineEvent } from '../../contract/timeline.ts';

/**
 * After the greetings a link is one HTTP/2 connection, on which the hub asks and the machine answers, whichever of them
 * dialled. Raise `speaks` with a change that the other end must know of, and `oldest` when that end can no longer be served.
 */
export const PROTOCOL = { speaks: 1, oldest: 1 };

/** A call names its actor, and the machine's time in the last beat that the hub had from it. */
export const HEADERS = { person: 'x-aipager-person', via: 'x-aipager-via', beat: 'x-aipager-beat' } as const;

/** Large enough that a file crosses a slow link in few round trips. */
export const WINDOW_BYTES = 1024 * 1024;

/** A hub serves these for its machines' sessions, since they need its own address or its chat. */
export const SERVED_BY_HUB = /\/(servers|previews|file\/download|file\/send)$/;

/** People, devices, the bot and updates are not among these: a hub has no say in them. */
export const crossesLink = (route: string): boolean =>
  takesMachine(route) || (/^\w+ \/(link|api\/(sessions|search|recap))/.test(route) && !SERVED_BY_HUB.test(route));

/** What the chat and previews need of a machine beyond its API. */
export const linkRoutes = {
  /** These three name no actor. */
  'POST /link/estop': { body: z.object({ by: z.string().max(200) }), reply: Done },
  'POST /link/notices/taken': { body: z.object({ seq: z.number() }), reply: Done },
  'POST /link/unlink': { reply: Done },
  /** Lifts a stop that the hub engaged, and no other. */
  'POST /link/estop/resume': { reply: Done },
  'POST /link/sessions/:id/messages': {
    body: NewMessage.extend({ id: z.string().regex(/^[0-9a-f]{16}$/), quotesOthers: z.literal(true).optional() }),
    reply: Accepted,
  },
  'POST /link/sessions/:id/stop': { reply: TaskCounts.extend({ turn: z.boolean(), continuation: z.boolean() }) },
  'GET /link/sessions/:id/patch': { reply: z.object({ patch: z.string() }) },
  /** The file has been scanned whole. Its bytes are in base64. */
  'POST /link/sessions/:id/release': {
    body: z.object({ path: z.string(), to: z.enum(['download', 'chat']) }),
    reply: z.object({ name: z.string(), path: z.string(), data: z.string() }),
    unredacted: true,
  },
  'GET /link/sessions/:id/ports': { reply: z.object({ ports: z.array(z.number()).nullable() }) },
  'POST /link/sessions/:id/opened': { body: z.object({ port: z.number(), address: z.string().max(50) }), reply: Done },
  'POST /link/approvals/:id': {
    body: z.object({ answer: Answer, writers: z.array(Person).optional(), key: z.string().optional() }),
    reply: Approval,
  },
} satisfies Record<string, Route>;

export const callRoutes = { ...routes, ...linkRoutes };
export type CallRoutes = typeof callRoutes;

/** These two are streams. The feed answers with a frame on each line, and a dial joins a server of a session. */
export const STREAMS = { feed: '/link/feed', dial: '/link/dial' } as const;

/** Opens the feed, in place of any earlier one. */
export const Follow = z.object({
  people: z.array(HubPerson),
  /** The last revision of the machine's timeline that the hub has had. */
  after: z.number().optional(),
  /** Those that the hub believes to be open. */
  requests: z.array(z.string()),
  /** The hub gives a call up after this much silence, so the machine must not begin one that is older. */
  silenceMs: z.number().positive(),
});
export type Follow = z.infer<typeof Follow>;

const Id = z.string().regex(/^[\w-]{1,40}$/);

export const FeedSession = Session.extend({ id: Id });

export const FeedRequest = z.object({
  approval: Approval.extend({ id: Id }),
  /** For each of the hub's people who may see it, by their id there. */
  cards: z.record(z.string(), Card.pick({ cannotAllow: true, cannotDeny: true, offersAutoAllow: true })),
  answerKey: z.string().optional(),
});
export type FeedRequest = z.infer<typeof FeedRequest>;

const NoticeBase = z.object({
  key: z.string(),
  sessionId: z.string(),
  sessionName: z.string().optional(),
  authors: z.array(Person),
  text: z.string(),
});
export const FeedNotice = z.discriminatedUnion('type', [
  NoticeBase.extend({
    type: z.literal('answer'),
    turnId: z.string(),
    files: z.record(z.string(), z.array(z.string())).optional(),
  }),
  NoticeBase.extend({ type: z.literal('trouble'), detail: z.string().optional() }),
  NoticeBase.extend({ type: z.literal('dialog'), detail: z.string().optional() }),
]);

export const FeedFrame = z.discriminatedUnion('type', [
  /** `desks`: for each session where someone has just typed at the desk, how many milliseconds ago. */
  z.object({ type: z.literal('beat'), at: z.number(), desks: z.record(z.string(), z.number()) }),
  /** All that the hub may see: after the first beat, and again when rights or settings change. */
  z.object({
    type: z.literal('snapshot'),
    people: z.array(Me),
    sessions: z.array(FeedSession),
    requests: z.array(FeedRequest),
    estop: EstopState,
    problems: z.array(z.string()),
    /** How many sessions run outside aipager there, as far as the hub's owners may know. */
    outside: z.number(),
    rev: z.number(),
    missed: z.array(TimelineEvent).nullable(),
  }),
  z.object({ type: z.literal('session'), session: FeedSession }),
  z.object({ type: z.literal('event'), event: TimelineEvent }),
  z.object({ type: z.literal('request'), request: FeedRequest }),
  z.object({ type: z.literal('outside'), count: z.number() }),
  z.object({ type: z.literal('estop'), estop: EstopState }),
  z.object({ type: z.literal('changed'), topic: z.enum(['policy', 'changes']), sessionId: z.string().optional() }),
  /** Sent on every feed until the hub says that it has taken it. */
  z.object({ type: z.literal('notice'), seq: z.number(), notice: FeedNotice }),
]);
export type FeedFrame = z.infer<typeof FeedFrame>;
export type Snapshot = Extract<FeedFrame, { type: 'snapshot' }>;
