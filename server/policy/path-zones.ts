import { type Checkouts, samePlaces } from './checkouts.ts';
import { absolute, type FileSystem, isHarmlessDevice, type Located, locate, ROOT, withHome, within } from './paths.ts';

export const SYSTEM_FOLDERS = ['/etc', '/sys', '/proc', '/boot', '/dev'];
export const CREDENTIALS = [
  '~/.ssh',
  '~/.gnupg',
  '~/.aws',
  '~/.azure',
  '~/.kube',
  '~/.docker',
  '~/.config/gcloud',
  '~/.config/gh',
  '~/.netrc',
  '~/.npmrc',
  '~/.git-credentials',
  '~/.claude/.credentials.json',
];

/**
 * `own` is aipager's files. Claude Code also needs `scratch` (temp, plans, memory) and, read-only, `library` (skills,
 * saved output, attachments). `readable` is what the settings open for reading. If two entries have the same path, the
 * earlier zone wins.
 */
const ZONES = ['own', 'forbidden', 'workspace', 'scratch', 'library', 'readable'] as const;
export type Zone = (typeof ZONES)[number];
export type Area = { path: string; zone: Zone };

export type PathZones = {
  /** Longest path first. */
  areas: Area[];
  /** The entries in and above the workspace, which are all that most paths need to be compared with. */
  near: { workspace: string; areas: Area[] };
  /** The file system ignores letter case, as on macOS. */
  caseless: boolean;
  checkouts: Checkouts;
};

type Machine = { home: string; workspace: string; checkouts: Checkouts; fs: FileSystem; caseless: boolean };

/**
 * Each entry is listed both as written and with its symlinks resolved. A relative one starts at the workspace. A
 * forbidden path in one checkout is forbidden at the same place in the others.
 */
export function buildPathZones(entries: Record<Zone, string[]>, machine: Machine): PathZones {
  const { home, workspace, checkouts, fs, caseless } = machine;
  const areas = ZONES.flatMap((zone) =>
    entries[zone].flatMap((entry) => {
      const { path, real } = locate(absolute(withHome(entry, home), workspace), ROOT, fs);
      const names = path === real ? [path] : [path, real];
      const elsewhere = zone === 'forbidden' ? names.flatMap((name) => samePlaces(name, checkouts)) : [];
      return [...names, ...elsewhere].map((name) => ({ path: name, zone }));
    }),
  );
  const own = areas.filter(({ zone }) => zone === 'own');
  const opensOwn = (area: Area): boolean =>
    (area.zone === 'workspace' || area.zone === 'readable') && own.some(({ path }) => within(area.path, path));
  const sorted = areas.filter((area) => !opensOwn(area)).sort((a, b) => b.path.length - a.path.length);
  const near = sorted.filter(({ path }) => within(path, workspace) || within(workspace, path));
  return { areas: sorted, near: { workspace, areas: near }, caseless, checkouts };
}

function areaAt(path: string, { areas, near, caseless }: PathZones): Area | null {
  const folded = caseless ? path.toLowerCase() : path;
  for (const area of !caseless && within(path, near.workspace) ? near.areas : areas) {
    if (area.path.length <= path.length && within(folded, caseless ? area.path.toLowerCase() : area.path)) return area;
  }
  return null;
}

export const isDenied = (area: Area | null): boolean => area?.zone === 'own' || area?.zone === 'forbidden';

const isReadOnly = (area: Area | null): boolean => area?.zone === 'library' || area?.zone === 'readable';

/** The most specific entry that contains a path, or null. A symlink is denied if it or its target is. */
export function areaOf(
  { path, real }: Pick<Located, 'path' | 'real'>,
  writing: boolean,
  bounds: PathZones,
): Area | null {
  if (real.startsWith('/dev/') && isHarmlessDevice(real)) return { path: real, zone: 'scratch' };
  const target = areaAt(real, bounds);
  if (path !== real && !isDenied(target)) {
    const named = areaAt(path, bounds);
    if (isDenied(named)) return named;
  }
  const inOwn = samePlaces(real, bounds.checkouts).find((place) => within(place, bounds.checkouts.own));
  const atSamePlace = inOwn === undefined ? null : areaAt(inOwn, bounds);
  if (atSamePlace?.zone === 'forbidden' && within(atSamePlace.path, bounds.checkouts.own)) return atSamePlace;
  if (!writing || !isReadOnly(target)) return target;
  const writable = bounds.areas.filter((area) => !isReadOnly(area));
  return areaAt(real, { ...bounds, areas: writable, near: { ...bounds.near, areas: writable } });
}

/** A denied entry in or at a folder, whether it exists or not, with the workspaces and allowed roots inside it. */
export type DeniedPlace = { path: string; except: string[] };

export function deniedPlacesIn(folder: string, { areas, caseless }: PathZones): DeniedPlace[] {
  const isIn = (inner: string, outer: string): boolean =>
    caseless ? within(inner.toLowerCase(), outer.toLowerCase()) : within(inner, outer);
  const open = areas.filter(({ zone }) => zone === 'workspace').map(({ path }) => path);
  return areas
    .filter((area) => isDenied(area) && isIn(area.path, folder))
    .map(({ path }) => ({ path, except: open.filter((root) => root.length > path.length && isIn(root, path)) }));
}

/** The denied entries that exist below a folder. */
export function deniedAreasBelow(folder: string, { areas }: PathZones, fs: FileSystem): Area[] {
  return areas.filter(
    (area) => area.path.length > folder.length && isDenied(area) && within(area.path, folder) && fs.entry(area.path),
  );
}
