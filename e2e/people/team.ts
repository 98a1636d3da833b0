import { OWNER, type World } from '../harness/start-world.ts';

export const ADMIN = { id: 1002, name: 'Ops' };
export const DEVELOPER = { id: 1003, name: 'Frontend' };
export const VIEWER = { id: 1004, name: 'Support' };
/** A member only where a test gives them a role. */
export const GUEST = { id: 1005, name: 'Guest' };
export const STRANGER = { id: 1999, name: 'Stranger' };

/** Makes a member of each built-in role, and of the guest if they have a role. */
export function addTeam(world: World, { guest, ...settings }: { guest?: object; [key: string]: unknown } = {}) {
  const allowed_users = [
    { ...OWNER, role: 'owner' },
    { ...ADMIN, role: 'admin' },
    { ...DEVELOPER, role: 'developer' },
    { ...VIEWER, role: 'viewer' },
    ...(guest ? [{ ...GUEST, role: 'guest' }] : []),
  ];
  return world.configure({ telegram: { allowed_users }, ...(guest && { roles: { guest } }), ...settings });
}

/** Holds a step of the scripted model until the test opens it. */
export function latch() {
  let open: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  const gate = {
    reached: false,
    open: () => open(),
    before: (move) => async () => {
      gate.reached = true;
      await opened;
      return move;
    },
  };
  return gate;
}
