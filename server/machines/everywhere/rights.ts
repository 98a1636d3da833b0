import type { Rights } from '../../access/rights.ts';
import { isWithin } from '../../config/paths.ts';
import { Refusal } from '../../contract/errors.ts';
import { splitPlace } from '../../contract/places.ts';
import { CAPABILITIES, type Capability } from '../../contract/rights.ts';
import type { Machines } from '../hub/machines.ts';

/** For a project on a linked machine, the role that the machine last reported counts too. It judges each call itself. */
export function rightsEverywhere(rights: Rights, machines: Machines): Rights {
  function whyCapped({ id }: { id: number }, capability: Capability, place = ''): string | null {
    const { machine, project } = place.startsWith('/') ? { project: place } : splitPlace(place);
    if (!machine) return null;
    const role = machines.find(machine)?.meOf(id)?.role;
    if (!role || role.folders?.some((folder) => isWithin(project, folder)) === false)
      return `${machine} gives you no access to that folder.`;
    return role.capabilities.includes(capability) ? null : `On ${machine} you may not ${CAPABILITIES[capability]}.`;
  }
  return {
    ...rights,
    can: (person, capability, place) => rights.can(person, capability, place) && !whyCapped(person, capability, place),
    require(person, capability, place) {
      rights.require(person, capability, place);
      const message = whyCapped(person, capability, place);
      if (message) throw new Refusal('forbidden', message);
    },
  };
}
