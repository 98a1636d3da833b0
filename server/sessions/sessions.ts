import type { Rights } from '../access/rights.ts';
import { Refusal } from '../contract/errors.ts';
import type { Actor } from '../contract/rights.ts';
import type { NewSession, Session, SessionChange, TakeOver } from '../contract/sessions.ts';
import type { Lifecycle } from './lifecycle/lifecycle.ts';
import type { DeskRequest, Starting } from './lifecycle/starting.ts';
import type { Records } from './records.ts';
import type { SessionViews } from './session-views.ts';

/** How an adapter lists, starts and ends sessions. Each function that takes an actor checks their rights. */
export type Sessions = {
  list(actor: Actor): Session[];
  get(actor: Actor, id: string): Session;
  /** With no check: the caller filters for its reader. */
  all(): Session[];
  peek(id: string): Session | undefined;
  projectOf(id: string): string | undefined;
  start(actor: Actor, request: NewSession): Promise<Session>;
  atDesk(actor: Actor, request: DeskRequest): Promise<{ session: Session; started: boolean }>;
  change(actor: Actor, id: string, change: SessionChange): Promise<Session>;
  end(actor: Actor, id: string): Promise<Session>;
  restart(actor: Actor, id: string, how?: TakeOver): Promise<Session>;
};

type SessionsDeps = { rights: Rights; records: Records; views: SessionViews; starting: Starting; lifecycle: Lifecycle };

export function createSessions({ rights, records, views, starting, lifecycle }: SessionsDeps): Sessions {
  function get(actor: Actor, id: string): Session {
    rights.require(actor, 'view');
    const session = views.find(id);
    if (!session) throw new Refusal('not_found', 'There is no such session.');
    rights.require(actor, 'view', session.project);
    return session;
  }

  return {
    list(actor) {
      rights.require(actor, 'view');
      const all = views.all();
      const projects = [...new Set(all.map(({ project }) => project))];
      const visible = new Set(projects.filter((project) => rights.can(actor, 'view', project)));
      return all.filter(({ project }) => visible.has(project));
    },
    get,
    all: views.all,
    peek: views.find,
    projectOf: (id) => records.find(id)?.project,
    start: async (actor, request) => get(actor, await starting.start(actor, request)),
    atDesk: (actor, request) =>
      starting.atDesk(actor, request).then(({ id, started }) => ({ session: get(actor, id), started })),
    change: (actor, id, change) => lifecycle.change(actor, id, change).then(() => get(actor, id)),
    end: (actor, id) => lifecycle.end(actor, id).then(() => get(actor, id)),
    restart: (actor, id, how) => lifecycle.restart(actor, id, how).then(() => get(actor, id)),
  };
}
