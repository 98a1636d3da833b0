import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { isWithin, type Paths, realPlace } from '../config/paths.ts';
import { readText, writePrivate } from '../config/private-file.ts';
import type { Config } from '../config/schema.ts';
import { Person, Role } from '../contract/rights.ts';
import { parseJson } from '../store/json.ts';
import { intersectRoles, NOBODY } from './roles.ts';

/** A member of the hub, with their id and role there. The role's folders are those that it has on this machine. */
export const HubPerson = Person.extend({ id: z.int().nonnegative(), role: Role });
export type HubPerson = z.infer<typeof HubPerson>;

const Hub = z.object({ id: z.string(), name: z.string(), people: z.array(HubPerson) });
export type Hub = z.infer<typeof Hub>;

/** The hub that this machine is linked to. Its people are kept, so that their turns go on while the link is down. */
export type KnownHub = { get(): Hub | null; set(hub: Hub | null): void };

/**
 * Turns a hub's id for a person into the one that they have on a linked machine, and back. It is negative there, so
 * that no hub can name the machine's own owner or members, to whom its cap does not apply.
 */
export const acrossLink = (id: number): number => -id - 1;

/** A file and not a table, so that restoring a backup brings back nobody whom the hub has removed. */
export function openKnownHub({ stateDir }: Pick<Paths, 'stateDir'>): KnownHub {
  const file = path.join(stateDir, 'hub.json');
  let hub = parseJson(Hub, readText(file));
  let stored = JSON.stringify(hub);
  return {
    get: () => hub,
    set(next) {
      // Rights are taken away even on a full disk.
      if (JSON.stringify(next) !== JSON.stringify(hub)) hub = next;
      if (JSON.stringify(next) === stored) return;
      if (next) writePrivate(file, JSON.stringify(next));
      else fs.rmSync(file, { force: true });
      stored = JSON.stringify(next);
    },
  };
}

/** What a role of the hub may do here: no more than `hub.max_role`, nor than this machine's role of the same name. */
export function cappedRole(ofHub: Role, config: Config, roles: Map<string, Role>, home: string): Role {
  const real = (folders: string[]): string[] => folders.map((folder) => realPlace(folder, home));
  const own = [roles.get(ofHub.name) ?? [], roles.get(config.hub.max_role) ?? NOBODY].flat();
  const role = intersectRoles([ofHub, ...own]);
  const ownBounds = [
    config.hub.projects.length > 0 ? real(config.hub.projects) : null,
    ...own.map((one) => one.folders),
  ];
  const bounds = [ofHub.folders, ...ownBounds].filter((folders) => folders !== null);
  if (bounds.length === 0) return { ...role, folders: null };
  // A role may start sessions in its folders, so the hub's word alone adds one only where the cap would allow any.
  const mayAdd = roles.get(config.hub.max_role)?.capabilities.includes('start_anywhere');
  const named = mayAdd ? bounds : [real(config.projects), ...ownBounds];
  const isInAll = (folder: string): boolean => bounds.every((roots) => roots.some((root) => isWithin(folder, root)));
  return { ...role, folders: [...new Set(named.flatMap((folders) => folders ?? []))].filter(isInAll) };
}
