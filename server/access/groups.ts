import fs from 'node:fs';
import path from 'node:path';
import { expandHome, isWithin, realPlace } from '../config/paths.ts';
import { Refusal } from '../contract/errors.ts';
import type { Group } from '../contract/people.ts';
import { splitPlace } from '../contract/places.ts';
import type { Actor } from '../contract/rights.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import type { AuditWriter } from './audit-writer.ts';
import type { Rights } from './rights.ts';

export type Groups = {
  /** The allowed groups, with their projects as absolute folders. */
  all(): Group[];
  /** Whether the group is allowed and the folder lies in one of its projects. */
  reaches(id: number, folder: string): boolean;
  link(actor: Actor, group: Group): void;
  unlink(actor: Actor, id: number): void;
  /** Telegram gives a group a new id when it becomes a supergroup. */
  migrate(from: number, to: number): void;
};

const CHATS = ['telegram', 'allowed_chats'];

type GroupsDeps = Pick<Infrastructure, 'paths' | 'settings'> & { rights: Rights; audit: AuditWriter };

/** The groups in config.yaml. */
export function createGroups({ paths, settings, rights, audit }: GroupsDeps): Groups {
  const entries = (): Group[] => settings.get().telegram.allowed_chats;
  const resolve = (folder: string): string => realPlace(folder, paths.home);
  const all = (): Group[] => entries().map((group) => ({ ...group, projects: group.projects.map(resolve) }));

  function indexOf(id: number): number {
    settings.refresh();
    return entries().findIndex((group) => group.id === id);
  }

  function requireProjectAccess(actor: Actor, folders: string[] = []): void {
    rights.require(actor, 'people');
    for (const folder of folders) rights.require(actor, 'people', resolve(folder));
  }

  function isProject(folder: string): boolean {
    const { machine, project } = splitPlace(folder);
    if (!machine) return isFolder(expandHome(folder, paths.home));
    return path.isAbsolute(project) && settings.get().machines.some(({ name }) => name === machine);
  }

  function save(index: number, group: Group): void {
    settings.edit(...(index < 0 ? [] : [{ removeFrom: CHATS, index }]), { append: CHATS, value: group });
  }

  return {
    all,
    reaches: (id, folder) =>
      all().some((group) => group.id === id && group.projects.some((project) => isWithin(folder, project))),
    link(actor, group) {
      const index = indexOf(group.id);
      const before = entries()[index];
      requireProjectAccess(actor, [...group.projects, ...(before?.projects ?? [])]);
      const missing = group.projects.find((folder) => !isProject(folder));
      if (missing) throw new Refusal('bad_input', `${missing} is not a folder. Give a project's full path.`);
      const name = group.name ?? before?.name;
      save(index, { id: group.id, ...(name && { name }), projects: [...new Set(group.projects)] });
      audit.record({ actor, action: 'group.linked', detail: group });
    },
    unlink(actor, id) {
      const index = indexOf(id);
      requireProjectAccess(actor, entries()[index]?.projects);
      if (index < 0) throw new Refusal('not_found', 'No group has that id. See `aipager groups ls`.');
      settings.edit({ removeFrom: CHATS, index });
      audit.record({ actor, action: 'group.unlinked', detail: { id } });
    },
    migrate(from, to) {
      const index = indexOf(from);
      const group = entries()[index];
      if (!group || indexOf(to) >= 0) return;
      save(index, { ...group, id: to });
      audit.record({ actor: null, action: 'group.migrated', detail: { from, to } });
    },
  };
}

function isFolder(folder: string): boolean {
  return path.isAbsolute(folder) && fs.existsSync(folder) && fs.statSync(folder).isDirectory();
}
