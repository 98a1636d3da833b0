import { LIMITS } from '../../contract/limits.ts';
import { spend, TooLarge } from '../limits.ts';
import { locate, ROOT, type Touch, withHome } from '../paths.ts';
import { expandGlob } from './glob.ts';
import { type Arg, type Folders, partOf, raise, type Scope } from './script.ts';

const FROM_ROOT: Folders = [ROOT];
const BLOCK_DEVICE = /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|loop|md\d|dm-|mapper\/|k?mem$)/;

/** Records that an argument is used as a path, in each folder that the shell may be in. */
export function touch(scope: Scope, arg: Arg, access: Touch['access'], deep = false, redirect = false): void {
  const { value, state, glob } = arg;
  if (value === '' || (value === '-' && !redirect)) return;
  if (value.length > LIMITS.pathChars) throw new TooLarge('pathChars');
  const { fs } = scope.place;
  const { touches } = scope.script;
  const span = { start: arg.start, end: arg.end };
  const rooted = value[0] === '/';
  if (state !== 'known') raise(scope, 'medium', `the path ${arg.text || value} is not known in advance`, span);
  let likeliest = true;
  for (const folder of rooted ? FROM_ROOT : scope.folders) {
    const sure = likeliest && (state === 'known' || value[0] !== '$');
    likeliest = false;
    if (!folder) {
      raise(scope, 'medium', 'it works in a folder that is not known in advance', span);
      continue;
    }
    for (const name of glob === null ? [value] : [value, ...expandGlob(glob, folder, fs, scope.budget)]) {
      spend(scope.budget, 1 + (folder.path.length + name.length) / 100);
      const { path, real, found } = locate(name, folder, fs);
      if (path.length > 2 * LIMITS.pathChars) throw new TooLarge('pathChars');
      touches.push({ path, real, found, access, deep, sure, redirect, span });
      if (access === 'write' && BLOCK_DEVICE.test(real)) raise(scope, 'forbidden', 'it writes to a disk device', span);
    }
  }
}

/** Records whatever could be a path in an argument of a program that we do not know. */
export function mention(scope: Scope, arg: Arg): void {
  const { value } = arg;
  if (value.length > LIMITS.pathChars || value.includes('\n')) return;
  if (!/[-=@:,\s]/.test(value)) {
    touch(scope, arg, 'mention');
    return;
  }
  const address = /^(?:[\w-]+=)?([a-z][\w+.-]*):\/\/(.*)$/i.exec(value);
  if (address) {
    if (/^(?:file|unix|sqlite)$/i.test(address[1] ?? ''))
      mentionPart(scope, arg, address[2]?.replace(/^localhost/, ''));
    return;
  }
  const { touches } = scope.script;
  if (/\s/.test(value)) {
    // Text with spaces is a message, unless a file really has that name.
    const before = touches.length;
    mentionPart(scope, arg, value.replace(/^--[\w-]+=/, ''));
    touches.push(...touches.splice(before).filter(({ found }) => found));
    return;
  }
  if (value[0] !== '-') touch(scope, arg, 'mention');
  const pieces = value.split(/[=@:,]/);
  if (value[0] === '-') pieces[0] = /^-[a-z]+([/~.].*)/i.exec(pieces[0] ?? '')?.[1] ?? '';
  else if (pieces.length === 1) return;
  for (const piece of pieces) if (piece !== '/') mentionPart(scope, arg, piece);
}

function mentionPart(scope: Scope, arg: Arg, piece = ''): void {
  touch(scope, partOf(arg, withHome(piece, scope.place.home)), 'mention');
}

/** The scope after a change of folder, as `cd` or `git -C` makes it. */
export function foldersAfter(scope: Scope, target: Arg): Folders {
  if (target.state !== 'known') return [null];
  const { fs } = scope.place;
  return (target.value[0] === '/' ? FROM_ROOT : scope.folders).map((folder) => {
    if (!folder) return null;
    const names = target.glob === null ? [target.value] : expandGlob(target.glob, folder, fs, scope.budget);
    return names.length === 1 && names[0] ? locate(names[0], folder, fs) : null;
  });
}
