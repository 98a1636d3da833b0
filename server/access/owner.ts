import { Refusal } from '../contract/errors.ts';
import type { Person } from '../contract/rights.ts';
import type { Rights } from './rights.ts';

type Roles = Pick<Rights, 'roleOf'>;

export const OWNERS_ONLY = 'Only an owner may see or act on sessions that were started outside aipager.';

/**
 * A session that was started outside is the work of whoever has the machine, and no sandbox holds it. A hub's owner
 * who is capped to some projects does not count.
 */
export function isOwner(rights: Roles, person: Pick<Person, 'id'>): boolean {
  const { name, folders } = rights.roleOf(person);
  return name === 'owner' && folders === null;
}

export function requireOwner(rights: Roles, person: Person): void {
  if (!isOwner(rights, person)) throw new Refusal('forbidden', OWNERS_ONLY);
}
