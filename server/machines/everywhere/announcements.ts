import type { Rights } from '../../access/rights.ts';
import type { Machines as MachineList } from '../../contract/live.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Estop } from '../../guards/estop.ts';
import type { Bus } from '../../store/bus.ts';
import type { Machines } from '../hub/machines.ts';
import { hostName } from '../link/greeting.ts';

/** For the app and the chat: the events of this machine and of the linked ones. `estop` is the one for all machines. */
export function busEverywhere(own: Bus, machines: Machines, estop: Pick<Estop, 'state'>): Bus {
  return {
    publish: own.publish,
    subscribe(listener) {
      let unconfirmed: string | undefined;
      function sendEstop(): void {
        const state = estop.state();
        unconfirmed = state.unconfirmed?.join();
        listener({ type: 'estop', estop: state });
      }
      const stops = [
        own.subscribe((event) => (event.type === 'estop' && machines.all().length > 0 ? sendEstop() : listener(event))),
        machines.bus.subscribe((event) => {
          listener(event);
          if (event.type === 'machines' && estop.state().unconfirmed?.join() !== unconfirmed) sendEstop();
        }),
      ];
      return () => {
        for (const stop of stops) stop();
      };
    },
  };
}

type ListDeps = { machines: Machines; rights: Rights; problemOf(name: string): string | null };

/** Someone whose role has no folder on a machine gets its name and state, by which an e-stop is followed, and no more. */
export function listMachines({ machines, rights, problemOf }: ListDeps): (actor: Actor) => MachineList {
  return (actor) => {
    rights.require(actor, 'view');
    const isUnbound = rights.roleOf(actor).folders === null;
    return {
      hub: hostName(),
      machines: machines.all().map(({ name, connection, mirror, meOf }) => {
        const { version, estop, problems } = mirror.facts();
        const me = meOf(actor.id);
        const linkProblem = (me || isUnbound) && connection.offlineSince() !== null ? problemOf(name) : null;
        return {
          name,
          offlineSince: connection.offlineSince(),
          linkProblem,
          version,
          estop,
          problems: me ? problems : [],
          me,
        };
      }),
    };
  };
}
