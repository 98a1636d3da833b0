import path from 'node:path';
import { mainCheckoutOf } from '../claude/settings/layers.ts';
import { readText } from '../config/private-file.ts';
import { orNull } from '../contract/errors.ts';
import { WORKTREES } from '../policy/checkouts.ts';
import { destinationOf, disk, type RecordingDisk, repositoryRoot } from './disk.ts';

/** A folder's place in its repository's main checkout. One in `.claude/worktrees` goes by its name, so it may be gone. */
export function inMainCheckout(folder: string): string {
  const named = folder.replace(/\/\.claude\/worktrees\/[^/]+/g, '');
  const top = repositoryRoot(named);
  const main = disk.entry(`${top}/.git`) === 'file' && mainCheckoutOf(top);
  return main ? destinationOf(main) + named.slice(top.length) : named;
}

/**
 * The tops of a repository's checkouts as git lists them, the main one first. Those in the `.claude/worktrees` of
 * `knownByName` are left out, since each one that is listed costs every call a look-up.
 */
export function listCheckouts(main: string, knownByName: string, fs: RecordingDisk): string[] {
  const records = `${main}/.git/worktrees`;
  const tops = fs.childrenOf(records).folders.flatMap((name) => {
    const file = `${records}/${name}/gitdir`;
    // Git writes this file after its folder, so its absence is recorded.
    const link = (disk.entry(file) ?? fs.entry(file)) === 'file' && orNull(() => readText(file));
    return link ? [path.dirname(path.resolve(records, name, link.trimEnd()))] : [];
  });
  return [
    main,
    ...tops.filter((top) => path.dirname(top) !== `${knownByName}/${WORKTREES}` && fs.entry(`${top}/.git`)),
  ];
}

/**
 * The files of other folders whose deny and ask rules hold in a project. One that is a worktree has those of its place
 * in the main checkout. Claude Code itself reads the local file at the top of the main checkout, also in a subfolder.
 */
export function inheritedFiles(project: string): string[] {
  // Every call at the gate asks, and most projects are the top of a main checkout.
  if (!project.includes(WORKTREES) && disk.entry(`${project}/.git`) === 'folder') return [];
  const place = inMainCheckout(project);
  const top = repositoryRoot(place);
  const [local, shared] = ['.claude/settings.local.json', '.claude/settings.json'];
  const ofPlace = place === project ? [] : [path.join(place, local), path.join(place, shared)];
  return top === place ? ofPlace : [...ofPlace, path.join(top, local)];
}
