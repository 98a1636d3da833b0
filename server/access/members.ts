import { Refusal } from '../contract/errors.ts';
import type { Member, NewMember } from '../contract/people.ts';
import type { Actor, Role } from '../contract/rights.ts';
import type { Core } from './core.ts';
import { covers } from './roles.ts';

export type Members = {
  list(actor: Actor): Member[];
  /** The role, if the actor may give it to someone. Throws the 400 or 403. */
  grantable(actor: Actor, name: string): Role;
  add(actor: Actor, member: NewMember): Member;
  setRole(actor: Actor, id: number, role: string): Member;
  remove(actor: Actor, id: number): void;
};

const USERS = ['telegram', 'allowed_users'];

/** The people in config.yaml. */
export function createMembers({ settings, rights, guards }: Core): Members {
  const entries = (): NewMember[] => settings.get().telegram.allowed_users;

  function lock(actor: Actor, { id, role }: NewMember): Refusal | null {
    if (!covers(rights.roleOf(actor), rights.roleOf({ id }))) {
      return new Refusal('forbidden', `The ${role} role has rights that yours has not. Ask an owner.`);
    }
    const isLastOwner = role === 'owner' && entries().filter((entry) => entry.role === 'owner').length === 1;
    return isLastOwner ? new Refusal('conflict', 'This is the last owner. Make someone else an owner first.') : null;
  }

  function shown(actor: Actor, entry: NewMember): Member {
    const { id, name = String(id), role } = entry;
    return { id, name, role, locked: lock(actor, entry)?.message ?? null };
  }

  /** An edit names a member by position, so it starts from the file as it is now. */
  function begin(actor: Actor): void {
    settings.refresh();
    rights.require(actor, 'people');
  }

  function changeable(actor: Actor, id: number): { entry: NewMember; index: number } {
    const index = entries().findIndex((entry) => entry.id === id);
    const entry = entries()[index];
    if (!entry) throw new Refusal('not_found', 'No member has that id. See `aipager users ls`.');
    const refusal = lock(actor, entry);
    if (refusal) throw refusal;
    return { entry, index };
  }

  function grantable(actor: Actor, name: string): Role {
    begin(actor);
    const role = rights.roles().get(name);
    if (!role) {
      throw new Refusal(
        'bad_input',
        `There is no role "${name}". Use one of: ${[...rights.roles().keys()].join(', ')}.`,
      );
    }
    if (!covers(rights.roleOf(actor), role)) {
      throw new Refusal('forbidden', `The ${name} role has rights that yours has not. Ask an owner.`);
    }
    return role;
  }

  return {
    grantable,
    list(actor) {
      rights.require(actor, 'people');
      return entries().map((entry) => shown(actor, entry));
    },
    add(actor, { id, name, role }) {
      grantable(actor, role);
      if (rights.member(id)) throw new Refusal('conflict', `${id} is already a member. Change their role instead.`);
      const entry = { id, ...(name && { name }), role };
      settings.edit({ append: USERS, value: entry });
      guards.audit.record({ actor, action: 'member.added', detail: entry });
      return shown(actor, entry);
    },
    setRole(actor, id, role) {
      grantable(actor, role);
      const same = entries().find((entry) => entry.id === id && entry.role === role);
      if (same) return shown(actor, same);
      const { entry, index } = changeable(actor, id);
      settings.edit({ setItem: USERS, index, key: 'role', value: role });
      guards.audit.record({ actor, action: 'member.changed', detail: { ...entry, role, was: entry.role } });
      return shown(actor, { ...entry, role });
    },
    remove(actor, id) {
      begin(actor);
      const { entry, index } = changeable(actor, id);
      settings.edit({ removeFrom: USERS, index });
      guards.audit.record({ actor, action: 'member.removed', detail: entry });
    },
  };
}
