import type { Rights } from '../../access/rights.ts';
import { Refusal } from '../../contract/errors.ts';
import { placeOf } from '../../contract/places.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Session } from '../../contract/sessions.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Machines } from '../hub/machines.ts';

/** Reads never wait for a machine. `projectOf` gives a place, so that rights and groups tell the machines apart. */
export function sessionsEverywhere(own: Sessions, machines: Machines, rights: Rights): Sessions {
  function remote(id: string): Session | undefined {
    const machine = machines.ofSession(id);
    const reported = machine?.mirror.sessions.get(id);
    return reported && machine?.sessionOf(reported);
  }

  function withRemote(sessions: Session[], isWanted: (session: Session) => boolean): Session[] {
    const others = machines.all().flatMap(({ mirror, sessionOf }) => [...mirror.sessions.values()].map(sessionOf));
    if (others.length === 0) return sessions;
    return [...sessions, ...others.filter(isWanted)].sort(
      (a, b) => Number(!b.ended) - Number(!a.ended) || b.updatedAt - a.updatedAt,
    );
  }

  function get(actor: Actor, id: string): Session {
    const session = remote(id);
    if (!session) return own.get(actor, id);
    rights.require(actor, 'view', placeOf(session));
    return session;
  }

  /** The chat and the command line would take such a session for that machine's. */
  function requireOwnName(name = ''): void {
    const machine = name.includes('/') && machines.find(name.split('/')[0]?.trim().toLowerCase() ?? '');
    if (machine)
      throw new Refusal(
        'conflict',
        `${name} would be a session on ${machine.name}. Use it in the app or on that machine, or pick another name.`,
      );
  }

  return {
    ...own,
    async atDesk(actor, request) {
      if (!request.id) requireOwnName(request.name);
      return own.atDesk(actor, request);
    },
    async change(actor, id, change) {
      requireOwnName(change.name);
      return own.change(actor, id, change);
    },
    get,
    list: (actor) => withRemote(own.list(actor), (session) => rights.can(actor, 'view', placeOf(session))),
    all: () => withRemote(own.all(), () => true),
    peek: (id) => remote(id) ?? own.peek(id),
    projectOf(id) {
      const machine = machines.ofSession(id);
      const project = machine?.mirror.sessions.get(id)?.project;
      return project === undefined ? own.projectOf(id) : placeOf({ machine: machine?.name, project });
    },
    async start(actor, { machine: name, ...body }) {
      rights.require(actor, 'start');
      const machine = machines.named(name);
      if (!machine) requireOwnName(body.name);
      if (!machine) return own.start(actor, body);
      if (!machine.meOf(actor.id) && !machine.connection.whyOffline())
        throw new Refusal('forbidden', `Your role has no folder on ${machine.name}. Ask an owner.`);
      return machine.adopt(await machine.connection.call('POST /api/sessions', actor, { body }));
    },
    async restart(actor, id, body = {}) {
      const machine = machines.ofSession(id);
      if (!machine) return own.restart(actor, id, body);
      get(actor, id);
      return machine.adopt(
        await machine.connection.call('POST /api/sessions/:id/restart', actor, { params: { id }, body }),
      );
    },
  };
}
