import fs from 'node:fs';
import path from 'node:path';
import type { Rights } from '../access/rights.ts';
import { isRecord } from '../config/coerce.ts';
import { expandHome, isWithin, realPath } from '../config/paths.ts';
import type { FolderAccess } from '../contract/control.ts';
import { orNull, Refusal } from '../contract/errors.ts';
import type { Actor } from '../contract/rights.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { explainDenial, tryFolder } from './folder-access.ts';

type Folder = { name: string; path: string };

/** The folders in which someone may start a session. */
export type Projects = {
  /** The real path of a folder that the actor may work in. Throws the 400 or 403. */
  resolve(actor: Actor, typed: string): string;
  /** Throws the 403 unless the actor could start a session in what this path leads to now. */
  requireStart(actor: Actor, folder: string): void;
  list(actor: Actor): { projects: Folder[]; canBrowse: boolean };
  browse(actor: Actor, typed?: string): { path: string; parent: string | null; folders: Folder[] };
  /** Reads each listed project, and each other one of a recent session. */
  tryAll(actor: Actor): Promise<{ listed: FolderAccess[]; recent: FolderAccess[] }>;
};

const RECENT = 20;
const LISTED = 1000;

const named = (folder: string): Folder => ({ name: path.basename(folder) || folder, path: folder });

const isFolder = (file: string): boolean => orNull(() => fs.statSync(file).isDirectory()) ?? false;

/** The refusal for a folder that could not be used: with the explanation if access was denied. */
function refusalFor(folder: string, error: unknown, otherwise: string): Refusal {
  return new Refusal('bad_input', explainDenial(folder, isRecord(error) && error.code) ?? otherwise);
}

function requireFolder(folder: string): void {
  const absent = `There is no folder ${folder}. Create it, or pick another.`;
  try {
    if (fs.statSync(folder).isDirectory()) return;
  } catch (error) {
    throw refusalFor(folder, error, absent);
  }
  throw new Refusal('bad_input', absent);
}

type ProjectsDeps = Pick<Infrastructure, 'paths' | 'settings'> & {
  rights: Rights;
  pathChecks: { isRestrictedFolder(folder: string): boolean };
  /** The projects of sessions, the latest first. */
  recent(): string[];
};

export function createProjects({ paths, settings, rights, pathChecks, recent }: ProjectsDeps): Projects {
  function realFolder(typed: string): string {
    const expanded = expandHome(typed.trim(), paths.home);
    if (path.isAbsolute(expanded) && !expanded.includes('\0')) return realPath(expanded);
    throw new Refusal('bad_input', 'Give the folder as a full path, starting with / or ~/.');
  }

  /** Without those on linked machines. */
  const foldersOfRole = (actor: Actor): string[] => (rights.roleOf(actor).folders ?? []).filter(path.isAbsolute);

  /** A project inside another can be swapped for a link by whoever works in the outer one, so it must stay inside. */
  function listed(actor: Actor): string[] {
    const projects = settings.get().projects.map((typed) => path.resolve(expandHome(typed, paths.home)));
    const stays = (inner: string): boolean =>
      projects.every((outer) => !isWithin(inner, outer) || isWithin(realPath(inner), realPath(outer)));
    return [...projects.filter(stays).map(realPath), ...foldersOfRole(actor)];
  }

  /** A listed project counts only as a whole: a session in its subfolder would not get the project's rules. */
  function requireRights(actor: Actor, folder: string): void {
    rights.require(actor, 'start', folder);
    if (!listed(actor).includes(folder)) rights.require(actor, 'start_anywhere');
    if (pathChecks.isRestrictedFolder(folder)) rights.require(actor, 'any_workspace');
  }

  const mayStart = (actor: Actor, folder: string): boolean =>
    orNull(() => requireRights(actor, folder)) !== null && isFolder(folder);

  return {
    requireStart: (actor, folder) => requireRights(actor, realFolder(folder)),
    resolve(actor, typed) {
      rights.require(actor, 'start');
      const folder = realFolder(typed);
      requireRights(actor, folder);
      requireFolder(folder);
      return folder;
    },
    list(actor) {
      rights.require(actor, 'start');
      const offered = [...new Set([...recent().slice(0, RECENT), ...listed(actor)])].filter((folder) =>
        mayStart(actor, folder),
      );
      return { projects: offered.map(named), canBrowse: rights.can(actor, 'start_anywhere') };
    },
    browse(actor, typed) {
      rights.require(actor, 'start_anywhere');
      const folder = realFolder(typed || foldersOfRole(actor)[0] || '~');
      rights.require(actor, 'start_anywhere', folder);
      requireFolder(folder);
      const parent = path.dirname(folder);
      return {
        path: folder,
        parent: parent !== folder && rights.can(actor, 'start_anywhere', parent) ? parent : null,
        folders: subfolders(folder).slice(0, LISTED).map(named),
      };
    },
    async tryAll(actor) {
      const folders = [...new Set(listed(actor))];
      const others = [...new Set(recent().slice(0, RECENT))].filter((folder) => !folders.includes(folder));
      const tried = await Promise.all([...folders, ...others].map(tryFolder));
      return { listed: tried.slice(0, folders.length), recent: tried.slice(folders.length) };
    },
  };
}

function subfolders(folder: string): string[] {
  try {
    const names = fs.readdirSync(folder).filter((name) => !name.startsWith('.'));
    names.sort((a, b) => a.localeCompare(b));
    return names.map((name) => path.join(folder, name)).filter(isFolder);
  } catch (error) {
    throw refusalFor(folder, error, `${folder} cannot be read. Pick another folder.`);
  }
}
