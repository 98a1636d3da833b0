import { isWithin, realPlace } from '../config/paths.ts';
import { BUILT_IN_ROLES, type Config } from '../config/schema.ts';
import { Capability, Level, type Role } from '../contract/rights.ts';

const DEVELOPER: Capability[] = ['view', 'message', 'approve', 'start', 'estop', 'preview'];
const OWNER_ONLY: Capability[] = ['terminal', 'security', 'any_workspace'];

const BUILT_IN: Record<(typeof BUILT_IN_ROLES)[number], Pick<Role, 'capabilities' | 'maxLevel'>> = {
  owner: { capabilities: Capability.options, maxLevel: 'full' },
  admin: {
    capabilities: Capability.options.filter((capability) => !OWNER_ONLY.includes(capability)),
    maxLevel: 'full',
  },
  developer: { capabilities: DEVELOPER, maxLevel: 'supervised' },
  viewer: { capabilities: ['view'], maxLevel: 'read_only' },
};

const UNRESTRICTED = { deny: [], ask: [], folders: null, approveOwn: true };

/** The role of someone who has been removed, and of a turn with no known author. */
export const NOBODY: Role = {
  name: 'nobody',
  capabilities: [],
  maxLevel: 'read_only',
  deny: [],
  ask: [],
  folders: [],
  approveOwn: false,
};

/** Every role by name. A new role starts from the one it `extends`, or else from viewer, as config.yaml has that one. */
export function resolveRoles(config: Config, home: string): Map<string, Role> {
  /** `descendants` are the roles being resolved that extend this one. Built-in roles can form a cycle. */
  function resolve(name: string, descendants: string[]): Role {
    const own = config.roles[name];
    const parent = own?.extends ?? BUILT_IN_ROLES.find((known) => known === name) ?? 'viewer';
    const chain = [...descendants, name];
    const base = chain.includes(parent) ? { ...UNRESTRICTED, ...BUILT_IN[parent] } : resolve(parent, chain);
    const capabilities = own?.capabilities ?? base.capabilities;
    const gainsMessaging =
      base.maxLevel === 'read_only' && !base.capabilities.includes('message') && capabilities.includes('message');
    return {
      name,
      capabilities,
      maxLevel: own?.max_level ?? (gainsMessaging ? 'supervised' : base.maxLevel),
      deny: [...base.deny, ...(own?.deny ?? [])],
      ask: [...base.ask, ...(own?.ask ?? [])],
      folders: own?.folders?.map((folder) => realPlace(folder, home)) ?? base.folders,
      approveOwn: own?.approve_own ?? base.approveOwn,
    };
  }
  return new Map([...BUILT_IN_ROLES, ...Object.keys(config.roles)].map((name) => [name, resolve(name, [])]));
}

export function lowerLevel(a: Level, b: Level): Level {
  return Level.options.indexOf(a) <= Level.options.indexOf(b) ? a : b;
}

/** The rights that all of these roles share, for a turn with several authors. Folders are checked per author. */
export function intersectRoles(roles: Role[]): Role {
  const [first = NOBODY, ...others] = new Set(roles);
  return others.reduce(
    (least, role) => ({
      name: role.capabilities.length < least.capabilities.length ? role.name : least.name,
      capabilities: least.capabilities.filter((capability) => role.capabilities.includes(capability)),
      maxLevel: lowerLevel(least.maxLevel, role.maxLevel),
      deny: [...least.deny, ...role.deny],
      ask: [...least.ask, ...role.ask],
      folders: null,
      approveOwn: least.approveOwn && role.approveOwn,
    }),
    first,
  );
}

/** Whether `own` is at least as powerful as `other`: it has all its rights, and no restriction that `other` lacks. */
export function covers(own: Role, other: Role): boolean {
  if (own.name === 'owner' || other.name === 'owner') return own.name === 'owner';
  const reaches = (folder: string): boolean => own.folders?.some((root) => isWithin(folder, root)) ?? true;
  // A role that lists its capabilities and was written before there were previews must still cover the built-in ones.
  const held: Capability[] = own.capabilities.includes('message') ? [...own.capabilities, 'preview'] : own.capabilities;
  return (
    other.capabilities.every((capability) => held.includes(capability)) &&
    lowerLevel(own.maxLevel, other.maxLevel) === other.maxLevel &&
    (other.folders?.every(reaches) ?? own.folders === null) &&
    // Rules apply to a role's turns, so they do not matter for a role that cannot send messages.
    (!other.capabilities.includes('message') ||
      (own.deny.every((rule) => other.deny.includes(rule)) &&
        own.ask.every((rule) => other.ask.includes(rule) || other.deny.includes(rule)) &&
        (own.approveOwn || !other.approveOwn)))
  );
}
