import type { Capability, Person } from '../contract/rights.ts';
import type { Rights } from './rights.ts';

type Needs = { rights: Pick<Rights, 'can' | 'require'>; walls: { isGuardedWorkspace(folder: string): boolean } };

/** Writing to an owner's session in the home folder would be as good as starting one there. */
function lacking({ rights, walls }: Needs, person: Person, folder: string): Capability | null {
  if (!rights.can(person, 'message', folder)) return 'message';
  return rights.can(person, 'any_workspace') || !walls.isGuardedWorkspace(folder) ? null : 'any_workspace';
}

/** Whether the person may write to a session in this folder, as things stand now. */
export const mayWriteIn = (needs: Needs, person: Person, folder: string): boolean => !lacking(needs, person, folder);

/** As `mayWriteIn`, but throws the 403. */
export function requireWriterIn(needs: Needs, person: Person, folder: string): void {
  const right = lacking(needs, person, folder);
  if (right) needs.rights.require(person, right, folder);
}
