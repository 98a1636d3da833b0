import fs from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { orNull } from '../contract/errors.ts';
import { type Entry, type FileSystem, locate, ROOT } from '../policy/paths.ts';
import { stampOf } from './json-files.ts';

function entryAt(path: string): Entry {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) return { link: fs.readlinkSync(path) };
  return stats ? (stats.isDirectory() ? 'folder' : 'file') : null;
}

/** The real file system. What cannot be looked at counts as missing, as it does for the call itself. */
export const disk: FileSystem = {
  entry: (path) => orNull(() => entryAt(path)),
  // An exception costs ten look-ups, and each call at the gate lists a folder that is seldom there.
  list: (folder) => (fs.existsSync(folder) ? (orNull(() => fs.readdirSync(folder)) ?? []) : []),
};

const linkOf = (entry: Entry): string | null => (typeof entry === 'object' ? (entry?.link ?? null) : null);

/** The names of a folder's subfolders and links. */
type Children = { folders: string[]; links: string[] };

function readChildren(folder: string): Children {
  const entries = orNull(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
  return {
    folders: entries.flatMap((entry) => (entry.isDirectory() ? entry.name : [])),
    links: entries.flatMap((entry) => (entry.isSymbolicLink() ? entry.name : [])),
  };
}

const folderStamp = (folder: string): string | null => orNull(() => stampOf(fs.statSync(folder)));

/** The disk, noting its links and listings, so that what was worked out from them can be kept until one changes. */
export type RecordingDisk = FileSystem & { childrenOf(folder: string): Children; hasChanged(): boolean };

export function recordingDisk(): RecordingDisk {
  const seen = new Map<string, Entry>();
  const listings = new Map<string, { stamp: string | null; children: Children }>();

  function entry(path: string): Entry {
    if (!seen.has(path)) seen.set(path, disk.entry(path));
    return seen.get(path) ?? null;
  }

  function linksChanged(): boolean {
    return [...seen].some(([path, before]) => {
      const now = disk.entry(path);
      return now !== before && (linkOf(now) === null || linkOf(now) !== linkOf(before));
    });
  }

  /** A folder is read again only once its stamp has moved. */
  function listingsChanged(): boolean {
    for (const [folder, listing] of listings) {
      const stamp = folderStamp(folder);
      if (stamp !== null && stamp === listing.stamp) continue;
      if (!isDeepStrictEqual(readChildren(folder), listing.children)) return true;
      listing.stamp = stamp;
    }
    return false;
  }

  return {
    list: disk.list,
    entry,
    childrenOf(folder) {
      if (entry(folder) !== 'folder') return { folders: [], links: [] };
      const listing = listings.get(folder) ?? { stamp: folderStamp(folder), children: readChildren(folder) };
      listings.set(folder, listing);
      return listing.children;
    },
    hasChanged: () => linksChanged() || listingsChanged(),
  };
}

/** Where a write to this absolute path would land, also if nothing is there yet. */
export const destinationOf = (file: string): string => locate(file, ROOT, disk).real;

/** The top of the repository that holds a folder, or the folder itself. */
export function repositoryRoot(folder: string, { entry }: FileSystem = disk): string {
  for (let at = folder; at !== '/'; at = dirname(at)) if (entry(`${at}/.git`)) return at;
  return folder;
}
