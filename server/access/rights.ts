import { isWithin } from '../config/paths.ts';
import type { Config } from '../config/schema.ts';
import type { Settings } from '../config/settings.ts';
import { Refusal } from '../contract/errors.ts';
import { CAPABILITIES, Capability, LOCAL_OWNER, type Person, type Role } from '../contract/rights.ts';
import { acrossLink, cappedRole, type HubPerson, type KnownHub } from './hub-people.ts';
import { NOBODY, resolveRoles } from './roles.ts';

type PersonId = Pick<Person, 'id'>;

/** Who may do what, as config.yaml says at this moment. */
export type Rights = {
  roles(): Map<string, Role>;
  /** The member with this Telegram id, or null for a stranger. */
  member(id: number): Person | null;
  roleOf(person: PersonId): Role;
  /** With a folder, also checks that the role reaches it. */
  can(person: PersonId, capability: Capability, folder?: string): boolean;
  /** As `can`, but throws the 403. */
  require(person: PersonId, capability: Capability, folder?: string): void;
};

export function createRights(settings: Pick<Settings, 'get'>, home: string, hub?: Pick<KnownHub, 'get'>): Rights {
  const cache = new WeakMap<Config, Map<string, Role>>();
  const capped = new WeakMap<HubPerson, { config: Config; role: Role }>();

  function roles(): Map<string, Role> {
    const config = settings.get();
    const resolved = cache.get(config) ?? resolveRoles(withFullOwner(config), home);
    cache.set(config, resolved);
    return resolved;
  }

  const entry = (id: number) => settings.get().telegram.allowed_users.find((user) => user.id === id);

  const ofHub = (id: number) => hub?.get()?.people.find((person) => person.id === acrossLink(id));

  function cappedRoleOf(person: HubPerson): Role {
    const config = settings.get();
    const known = capped.get(person);
    const role = known?.config === config ? known.role : cappedRole(person.role, config, roles(), home);
    capped.set(person, { config, role });
    return role;
  }

  function roleOf({ id }: PersonId): Role {
    const visitor = id < 0 && ofHub(id);
    if (visitor) return cappedRoleOf(visitor);
    return roles().get(id === LOCAL_OWNER.id ? 'owner' : (entry(id)?.role ?? '')) ?? NOBODY;
  }

  function whyRefused(person: PersonId, capability: Capability, folder?: string): string | null {
    const role = roleOf(person);
    if (role === NOBODY) return 'You are not a member here. Ask the owner for an invitation.';
    const remedy = person.id < 0 ? 'Ask an owner: that machine can cap roles and projects too.' : 'Ask an owner.';
    if (!role.capabilities.includes(capability))
      return `The ${role.name} role may not ${CAPABILITIES[capability]}. ${remedy}`;
    const reaches = folder === undefined || (role.folders?.some((own) => isWithin(folder, own)) ?? true);
    return reaches ? null : `The ${role.name} role has no access to that folder. ${remedy}`;
  }

  return {
    roles,
    roleOf,
    member(id) {
      if (id === LOCAL_OWNER.id) return LOCAL_OWNER;
      const found = id < 0 ? ofHub(id) : entry(id);
      return found ? { id, name: found.name ?? String(id) } : null;
    },
    can: (person, capability, folder) => whyRefused(person, capability, folder) === null,
    require(person, capability, folder) {
      const message = whyRefused(person, capability, folder);
      if (message) throw new Refusal('forbidden', message);
    },
  };
}

/** `roles.owner` may add rules, but never takes rights away: the owner must always be able to recover. */
function withFullOwner(config: Config): Config {
  const { owner } = config.roles;
  if (!owner) return config;
  const fullOwner = { ...owner, extends: undefined, capabilities: Capability.options, folders: undefined };
  return { ...config, roles: { ...config.roles, owner: fullOwner } };
}
