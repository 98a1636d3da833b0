import { setTimeout as sleep } from 'node:timers/promises';
import type { EstopState } from '../../contract/live.ts';
import type { Estop } from '../../guards/estop.ts';
import { BRIEF_MS } from '../hub/connection.ts';
import type { Machines } from '../hub/machines.ts';

const LOOK_MS = 20;

/** The hub's e-stop, with the machines that have not confirmed it. Each machine's own link carries it there. */
export function estopEverywhere(own: Estop, machines: Machines): Estop {
  const unconfirmed = () => machines.all().filter(({ remoteStop }) => !remoteStop.isConfirmed());

  function state(): EstopState {
    const here = own.state();
    const isHub = machines.all().length > 0;
    return here.engaged && isHub ? { ...here, unconfirmed: unconfirmed().map(({ name }) => name) } : here;
  }

  return {
    ...own,
    state,
    async engage(actor) {
      const wasEngaged = own.state().engaged;
      await own.engage(actor);
      // Pressed again, it also stops a machine that someone has resumed by itself.
      if (wasEngaged) for (const { remoteStop } of unconfirmed()) void remoteStop.sync();
      const isAwaited = (): boolean => unconfirmed().some(({ connection }) => connection.offlineSince() === null);
      for (const end = Date.now() + BRIEF_MS; isAwaited() && Date.now() < end; ) await sleep(LOOK_MS);
      return state();
    },
    resume(actor, code) {
      const wasEngaged = own.state().engaged;
      const resumed = own.resume(actor, code);
      // The machines are told a moment later, and so as this actor.
      if (wasEngaged) for (const { remoteStop } of machines.all()) remoteStop.resumedBy(actor);
      return resumed;
    },
  };
}
