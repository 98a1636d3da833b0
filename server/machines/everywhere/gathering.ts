import type { Actor } from '../../contract/rights.ts';
import type { LinkedMachine } from '../hub/machine.ts';
import type { Machines } from '../hub/machines.ts';
import type { From } from './merging.ts';

/** Asks every machine that knows the actor, all at once. One that is offline, slow or refuses is named and left out. */
export async function gather<Reply>(
  machines: Machines,
  actor: Actor,
  ask: (machine: LinkedMachine) => Promise<Reply>,
  isWanted = (_: LinkedMachine): boolean => true,
): Promise<{ replies: Required<From<Reply>>[]; unreached: string[] }> {
  const asked = machines
    .all()
    .filter((machine) => machine.meOf(actor.id)?.role.capabilities.includes('view') && isWanted(machine));
  const replies = await Promise.all(
    asked.map(async (machine) => ({
      machine: machine.name,
      reply: await machine.connection.briefly(() => ask(machine)).catch(() => null),
    })),
  );
  return {
    replies: replies.flatMap(({ machine, reply }) => (reply === null ? [] : [{ machine, reply }])),
    unreached: replies.flatMap(({ machine, reply }) => (reply === null ? machine : [])),
  };
}
