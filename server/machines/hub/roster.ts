import type { HubPerson } from '../../access/hub-people.ts';
import type { Rights } from '../../access/rights.ts';
import type { Config } from '../../config/schema.ts';
import { splitPlace } from '../../contract/places.ts';
import { LOCAL_OWNER } from '../../contract/rights.ts';

/** The hub's people as one machine is told of them. It learns nothing of those whose roles have no folder there. */
export function peopleFor(machine: string, { telegram }: Config, rights: Rights): HubPerson[] {
  return [LOCAL_OWNER, ...telegram.allowed_users].flatMap(({ id }) => {
    const [person, role] = [rights.member(id), rights.roleOf({ id })];
    const places = role.folders?.map(splitPlace).filter((place) => place.machine === machine);
    const folders = places?.map(({ project }) => project) ?? null;
    return person && folders?.length !== 0 ? { ...person, role: { ...role, folders } } : [];
  });
}
