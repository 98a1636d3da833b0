import fs from 'node:fs';
import { orNull } from '../contract/errors.ts';
import { type Entry, type FileSystem, locate, ROOT } from '../policy/paths.ts';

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

/** The disk, noting where its links lead, so that what was worked out from them can be kept until one changes. */
export function recordingDisk(): FileSystem & { linksChanged(): boolean } {
  const seen = new Map<string, Entry>();
  return {
    list: disk.list,
    entry(path) {
      if (!seen.has(path)) seen.set(path, disk.entry(path));
      return seen.get(path) ?? null;
    },
    linksChanged: () =>
      [...seen].some(([path, before]) => {
        const now = disk.entry(path);
        return now !== before && (linkOf(now) === null || linkOf(now) !== linkOf(before));
      }),
  };
}

/** Where a write to this absolute path would land, also if nothing is there yet. */
export const destinationOf = (file: string): string => locate(file, ROOT, disk).real;
