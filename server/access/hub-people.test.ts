import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWithin } from '../config/paths.ts';
import { Config } from '../config/schema.ts';
import { Capability, Level } from '../contract/rights.ts';
import { acrossLink } from './hub-people.ts';
import { isOwner } from './owner.ts';
import { createRights } from './rights.ts';

const FOLDERS = ['/w', '/w/a', '/w/a/deep', '/w/b', '/elsewhere'];
const hubRole = fc.record({
  name: fc.constantFrom('owner', 'developer', 'custom'),
  capabilities: fc.subarray(Capability.options),
  maxLevel: fc.constantFrom(...Level.options),
  deny: fc.constant(['Bash(hub *)']),
  ask: fc.constant([]),
  folders: fc.option(fc.subarray(FOLDERS)),
  approveOwn: fc.boolean(),
});

function rightsWith(role, settings: object) {
  const config = Config.parse({ telegram: { allowed_users: [{ id: 7, role: 'owner' }] }, ...settings });
  const hub = { id: 'h', name: 'hub', people: [0, 7].map((id) => ({ id, name: 'Someone', role })) };
  return createRights({ get: () => config }, '/home', { get: () => hub });
}

test("a hub's person may do only what their role there, the cap and its projects all allow", () => {
  const cap = fc.constantFrom('owner', 'admin', 'developer', 'viewer');
  fc.assert(
    fc.property(hubRole, cap, fc.subarray(FOLDERS), fc.constantFrom(0, 7), (role, max_role, projects, id) => {
      const rights = rightsWith(role, { projects: ['/w/a'], hub: { max_role, projects } });
      const person = { id: acrossLink(id) };
      const limit = rights.roles().get(max_role);
      const reaches = (roots, folder) => roots?.some((root) => isWithin(folder, root)) ?? true;
      for (const capability of Capability.options)
        for (const folder of FOLDERS.filter((one) => rights.can(person, capability, one))) {
          expect(role.capabilities).toContain(capability);
          expect(limit.capabilities).toContain(capability);
          expect(reaches(role.folders, folder) && reaches(projects.length > 0 ? projects : null, folder)).toBe(true);
        }
      const got = rights.roleOf(person);
      for (const { maxLevel } of [role, limit])
        expect(Level.options.indexOf(got.maxLevel)).toBeLessThanOrEqual(Level.options.indexOf(maxLevel));
      expect(got.deny).toContain('Bash(hub *)');
      expect(rights.roleOf({ id }).name).toBe('owner');
    }),
    { seed: 1, numRuns: 150 },
  );
});

const developer = {
  name: 'developer',
  capabilities: ['view', 'start'],
  maxLevel: 'supervised',
  deny: [],
  ask: [],
  approveOwn: true,
};

test("a role's folders on the hub add no place to start in where the cap allows only listed projects", () => {
  const foldersUnder = (max_role: string) =>
    rightsWith({ ...developer, folders: ['/w'] }, { projects: ['/w/a', '/elsewhere'], hub: { max_role } }).roleOf({
      id: -8,
    }).folders;
  expect(foldersUnder('developer')).toEqual(['/w/a']);
  expect(foldersUnder('owner')).toEqual(['/w']);
});

test("the machine's own role of the same name adds its rules, and someone whom the hub has not named is nobody", () => {
  const rights = rightsWith({ ...developer, folders: null }, { roles: { developer: { deny: ['Bash(own *)'] } } });
  expect(rights.roleOf({ id: acrossLink(7) })).toMatchObject({ deny: ['Bash(own *)'], folders: null });
  expect(rights.can({ id: acrossLink(9) }, 'view')).toBe(false);
});

test("the hub's owner counts as an owner here only under no cap", () => {
  const owner = { ...developer, name: 'owner', capabilities: Capability.options, folders: null };
  const counts = (hub: object) => isOwner(rightsWith(owner, { hub }), { id: acrossLink(7) });
  expect([{}, { projects: ['/w'] }, { max_role: 'admin' }].map(counts)).toEqual([true, false, false]);
});
