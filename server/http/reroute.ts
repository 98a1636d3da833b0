import { acrossLink } from '../access/hub-people.ts';
import type { Rights } from '../access/rights.ts';
import { Refusal } from '../contract/errors.ts';
import { takesMachine } from '../contract/places.ts';
import type { Actor } from '../contract/rights.ts';
import type { Route } from '../contract/route.ts';
import { type Routes, routes } from '../contract/routes.ts';
import { Session } from '../contract/sessions.ts';
import type { Estop } from '../guards/estop.ts';
import type { CallInput } from '../machines/hub/client.ts';
import type { LinkedMachine } from '../machines/hub/machine.ts';
import type { Machines } from '../machines/hub/machines.ts';
import { SERVED_BY_HUB } from '../machines/link/protocol.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Reroute } from './api.ts';
import type { Handlers } from './handlers.ts';

type SomeHandlers = Partial<Handlers<Routes>>;
type Forwarded = CallInput & { actor: Actor };

type RerouteDeps = {
  rights: Rights;
  estop: Pick<Estop, 'state'>;
  machines: Machines;
  sessions: Pick<Sessions, 'get'>;
  /** For routes that cover all machines. */
  gathered: SomeHandlers;
  /** For the routes of a machine's session that need more than passing on. */
  onSession(machine: LinkedMachine): SomeHandlers;
};

const TABLE: Record<string, Route> = routes;

/** Sends a call to the machine that has its session, or that it names. That machine judges it. */
export function createReroute({ rights, estop, machines, sessions, gathered, onSession }: RerouteDeps): Reroute {
  const forward = (key: string, machine: LinkedMachine) => async (call: Forwarded) => {
    const reply = await machine.connection.forward(key, call.actor, call);
    return TABLE[key]?.reply === Session ? machine.adopt(Session.parse(reply)) : reply;
  };

  function byName(key: string, name: string): ReturnType<Reroute> {
    if (!takesMachine(key)) throw new Refusal('bad_input', 'This route takes no machine in its query.');
    const machine = machines.named(name);
    if (!machine) return undefined;
    return (call: Forwarded) => {
      rights.require(call.actor, 'view');
      // Otherwise the hub's one-time code for resuming would hold for the hub alone.
      if (key === 'POST /api/estop/resume' && estop.state().engaged)
        throw new Refusal('conflict', "The hub's e-stop is engaged. Resume that first.");
      // The audit log's filter names a person, whom the machine knows by another id.
      const person = Reflect.get(call.query ?? {}, 'person');
      return forward(
        key,
        machine,
      )(person > 0 ? { ...call, query: { ...call.query, person: acrossLink(person) } } : call);
    };
  }

  function bySession(key: string, id: string): ReturnType<Reroute> {
    const machine = key.includes(' /api/sessions/:id') && !SERVED_BY_HUB.test(key) && machines.ofSession(id);
    if (!machine) return undefined;
    return (call: Forwarded) => {
      sessions.get(call.actor, id);
      return (Reflect.get(onSession(machine), key) ?? forward(key, machine))(call);
    };
  }

  return (key, params, name) => {
    if (name) return byName(key, name);
    if (machines.all().length === 0) return undefined;
    return Reflect.get(gathered, key) ?? bySession(key, String(Reflect.get(Object(params), 'id')));
  };
}
