import path from 'node:path';
import { CREDENTIALS } from '../policy/path-zones.ts';
import { locate, ROOT, withHome, within } from '../policy/paths.ts';
import { type RecordingDisk, repositoryRoot } from './disk.ts';
import { inMainCheckout, listCheckouts } from './worktrees.ts';

/* The other paths under which forbidden content lies. They are forbidden too. */

/** Keys are kept in subfolders of these. Those of the others hold caches and links to programs. */
const WITH_SUBFOLDERS = ['~/.ssh', '~/.gnupg'];

/**
 * What the links in the credential folders lead to, as dotfile managers make them. Only in the home folder: elsewhere
 * a link leads to what commands need, such as the system's certificates.
 */
export function linkedCredentials(home: string, fs: RecordingDisk): string[] {
  const realOf = (file: string): string => locate(file, ROOT, fs).real;
  const realHome = realOf(home);
  return CREDENTIALS.flatMap((name) => {
    const top = realOf(withHome(name, home));
    const below = WITH_SUBFOLDERS.includes(name) ? fs.childrenOf(top).folders : [];
    return [top, ...below.map((folder) => `${top}/${folder}`)]
      .flatMap((folder) => fs.childrenOf(folder).links.map((link) => realOf(`${folder}/${link}`)))
      .filter((target) => within(target, realHome) && !within(top, target) && !within(realHome, target));
  });
}

/** For a path in a repository: the same place in each of its checkouts. `knownByName` is as for `listCheckouts`. */
export function inListedCheckouts(file: string, knownByName: string, fs: RecordingDisk): string[] {
  const { real } = locate(file, ROOT, fs);
  const top = repositoryRoot(real, fs);
  if (top === real) return [];
  return listCheckouts(inMainCheckout(top), knownByName, fs).map((other) => path.join(other, real.slice(top.length)));
}
