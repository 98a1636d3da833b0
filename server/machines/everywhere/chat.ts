import path from 'node:path';
import type { Approvals } from '../../approvals/approvals.ts';
import type { Changes } from '../../changes/changes.ts';
import type { Approval } from '../../contract/approvals.ts';
import { fullName } from '../../contract/places.ts';
import type { Actor } from '../../contract/rights.ts';
import type { NewSession, Session } from '../../contract/sessions.ts';
import type { Sending } from '../../sessions/messages/sending.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Stopped, Stopping } from '../../sessions/tasks/stopping.ts';
import { withCheckout } from '../../workspace/checkout.ts';
import type { Projects } from '../../workspace/projects.ts';
import type { Machines } from '../hub/machines.ts';
import { gather } from './gathering.ts';
import type { SendAnywhere } from './messages.ts';

/** `home` is its machine's home folder. */
export type OfferedProject = { name: string; path: string; machine?: string; home?: string };

/** What the chat does to a session, on whichever machine that runs. */
export type ChatActions = {
  send: SendAnywhere;
  attach(actor: Actor, id: string, name: string, content: Uint8Array): Promise<{ id: string }>;
  stop(actor: Actor, id: string): Promise<Stopped>;
  patch(actor: Actor, session: Session): Promise<string>;
  /** Where the actor may start a session. */
  projects(actor: Actor): Promise<{ projects: OfferedProject[]; unreached: string[] }>;
  /** The linked machines' sessions outside aipager, named for their folders. Each machine tells only its owners. */
  outside(actor: Actor): Promise<{ name: string; status: string }[]>;
  /** Why each linked machine that the actor uses is offline, or null, by its name. */
  machines(actor: Actor): Map<string, string | null>;
};

type ChatActionsDeps = {
  machines: Machines;
  send: SendAnywhere;
  sending: Pick<Sending, 'attach'>;
  stopping: Pick<Stopping, 'stop'>;
  changes: Pick<Changes, 'patch'>;
  projects: Pick<Projects, 'list'>;
};

export function createChatActions({
  machines,
  send,
  sending,
  stopping,
  changes,
  projects,
}: ChatActionsDeps): ChatActions {
  const callFor = (id: string) => machines.ofSession(id)?.connection.call;
  return {
    send,
    attach: async (actor, id, name, body) =>
      callFor(id)?.('POST /api/sessions/:id/attachments', actor, { params: { id }, query: { name }, body }) ??
      sending.attach(actor, id, name, body),
    stop: async (actor, id) =>
      callFor(id)?.('POST /link/sessions/:id/stop', actor, { params: { id } }) ?? stopping.stop(actor, id),
    async patch(actor, session) {
      const remote = await callFor(session.id)?.('GET /link/sessions/:id/patch', actor, { params: { id: session.id } });
      return remote?.patch ?? changes.patch(actor, withCheckout(session));
    },
    async projects(actor) {
      const own = projects.list(actor).projects;
      const { replies, unreached } = await gather(machines, actor, ({ connection }) =>
        connection.call('GET /api/projects', actor, {}),
      );
      const others = replies.flatMap(({ machine, reply }) =>
        reply.projects.map((project) => ({ ...project, machine, home: machines.find(machine)?.meOf(actor.id)?.home })),
      );
      return { projects: [...own, ...others], unreached };
    },
    async outside(actor) {
      const { replies } = await gather(
        machines,
        actor,
        ({ connection }) => connection.call('GET /api/outside', actor, {}),
        ({ outsideCount }) => outsideCount() > 0,
      );
      return replies.flatMap(({ machine, reply }) =>
        reply.sessions.map(({ cwd, status }) => ({ name: fullName(machine, path.basename(cwd)), status })),
      );
    },
    machines: ({ id }) =>
      new Map(
        machines.all().flatMap(({ name, meOf, connection }) => (meOf(id) ? [[name, connection.whyOffline()]] : [])),
      ),
  };
}

const named = (session: Session): Session => ({ ...session, name: fullName(session.machine, session.name) });
const asking = <Some extends Approval>(one: Some): Some => ({
  ...one,
  sessionName: fullName(one.machine, one.sessionName),
});

/** A chat has only the name to tell a session by, so there it begins with its machine's. */
export function withFullNames(sessions: Sessions, approvals: Approvals) {
  return {
    sessions: {
      projectOf: sessions.projectOf,
      all: () => sessions.all().map(named),
      list: (actor: Actor) => sessions.list(actor).map(named),
      get: (actor: Actor, id: string) => named(sessions.get(actor, id)),
      peek: (id: string) => [sessions.peek(id) ?? []].flat().map(named)[0],
      start: (actor: Actor, request: NewSession) => sessions.start(actor, request).then(named),
      restart: sessions.restart,
    },
    approvals: {
      answer: approvals.answer,
      answerKey: approvals.answerKey,
      open: () => approvals.open().map(asking),
      pending: (actor: Actor) => approvals.pending(actor).map(asking),
      card: (actor: Actor, id: string) => asking(approvals.card(actor, id)),
      peek: (id: string) => [approvals.peek(id) ?? []].flat().map(asking)[0],
    },
  };
}
