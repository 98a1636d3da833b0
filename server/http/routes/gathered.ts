import * as z from 'zod';
import { isOwner } from '../../access/owner.ts';
import { NOBODY } from '../../access/roles.ts';
import { Refusal } from '../../contract/errors.ts';
import type { Routes } from '../../contract/routes.ts';
import { gather } from '../../machines/everywhere/gathering.ts';
import { mergeHits, mergeUsage } from '../../machines/everywhere/merging.ts';
import type { LinkedMachine } from '../../machines/hub/machine.ts';
import type { Machines } from '../../machines/hub/machines.ts';
import { HITS_PER_PAGE } from '../../search/search.ts';
import { parseJson } from '../../store/json.ts';
import type { Handlers } from '../handlers.ts';

const Cursor = z.record(z.string(), z.int().nonnegative());

/** On a hub: the routes whose reply joins those of all machines. */
export function gatheredHandlers(own: Handlers<Routes>, machines: Machines): Partial<Handlers<Routes>> {
  const has = (machine: string, sessionId: string): boolean => machines.ofSession(sessionId)?.name === machine;
  return {
    async 'GET /api/search'(call) {
      const { actor, query } = call;
      if (query.before !== undefined) return own['GET /api/search'](call);
      const cursor = parseJson(Cursor, query.cursor ?? '{}');
      if (!cursor) throw new Refusal('bad_input', 'cursor: give the `next` of the page before.');
      const after = (machine: string) => ({
        q: query.q,
        before: Object.hasOwn(cursor, machine) ? cursor[machine] : undefined,
      });
      const [reply, { replies, unreached }] = await Promise.all([
        own['GET /api/search']({ ...call, query: after('') }),
        gather(machines, actor, async ({ name, connection }) => {
          const page = await connection.call('GET /api/search', actor, { query: after(name) });
          return { ...page, hits: page.hits.filter(({ sessionId }) => sessionId === null || has(name, sessionId)) };
        }),
      ]);
      return { ...mergeHits([{ reply }, ...replies], cursor, HITS_PER_PAGE), unreached };
    },
    async 'GET /api/usage'(call) {
      const { actor, query } = call;
      const here = await own['GET /api/usage'](call);
      const { replies, unreached } = await gather(machines, actor, ({ connection }) =>
        connection.call('GET /api/usage', actor, { query }),
      );
      return { ...mergeUsage(here, replies), unreached };
    },
    async 'GET /api/outside'(call) {
      const { actor } = call;
      const here = await own['GET /api/outside'](call);
      const isOwnerThere = ({ meOf }: LinkedMachine): boolean =>
        isOwner({ roleOf: () => meOf(actor.id)?.role ?? NOBODY }, actor);
      const { replies, unreached } = await gather(
        machines,
        actor,
        ({ connection }) => connection.call('GET /api/outside', actor, {}),
        isOwnerThere,
      );
      const others = replies.flatMap(({ machine, reply }) =>
        reply.sessions.map((session) => ({ ...session, machine })),
      );
      return { sessions: [...here.sessions, ...others], unreached };
    },
    async 'GET /api/recap'(call) {
      const { actor, query } = call;
      const here = await own['GET /api/recap'](call);
      const { replies, unreached } = await gather(machines, actor, ({ connection }) =>
        connection.call('GET /api/recap', actor, { query }),
      );
      const others = replies.flatMap(({ machine, reply }) =>
        reply.sessions.filter(({ sessionId }) => has(machine, sessionId)),
      );
      return { sessions: [...here.sessions, ...others], unreached };
    },
  };
}
