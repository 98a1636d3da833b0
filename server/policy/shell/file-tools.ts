import { posix } from 'node:path';
import { within } from '../paths.ts';
import { currentFolder, type Reader, readFlags, readProgram } from './operands.ts';
import { flagsOf, has, parseOptions, valuesOf } from './options.ts';
import { PROGRAMS } from './programs.ts';
import { type Arg, type Command, partOf, raise, type Scope } from './script.ts';
import { foldersAfter, touch } from './touch.ts';

export function readAsListed(command: Command, scope: Scope): boolean {
  const program = PROGRAMS.get(command.name);
  return program !== undefined && readProgram(program, command, scope);
}

/** Rates the recursive removals among the touches since `from`. `folder/*` counts as the folder. */
export function rateRemoval(scope: Scope, from: number): void {
  const { home, workspace } = scope.place;
  for (const { real, deep, span } of scope.script.touches.slice(from)) {
    if (!deep) continue;
    const folder = real.replace(/\/\*+$/, '') || '/';
    if (within(home, folder)) raise(scope, 'forbidden', 'it removes the root or the home folder', span);
    else if (within(workspace, folder)) raise(scope, 'high', 'it removes the whole workspace', span);
    else if (/\/\.git$/i.test(folder)) raise(scope, 'high', "it removes a repository's history", span);
  }
}

const rm: Reader = (command, scope) => {
  const from = scope.script.touches.length;
  readAsListed(command, scope);
  rateRemoval(scope, from);
  return false;
};

const chmod: Reader = ({ words, span }, scope) => {
  const isFlag = ({ value }: Arg): boolean => /^-(?:[RvcfhHLP]+$|-)/.test(value);
  const deep = words.some((word) => isFlag(word) && /^-[^-]*R|^--rec/.test(word.value));
  const files = words.slice(1).filter((word) => !isFlag(word));
  const mode = words.some(({ value }) => value.startsWith('--ref')) ? '' : (files.shift()?.value ?? '');
  for (const file of files) touch(scope, file, 'write', deep);
  if (deep && /^[0-7]*777$|^(?:a|ugo)[+=]rwx$/.test(mode))
    raise(scope, 'high', 'it opens a whole tree to everyone', span);
  return false;
};

const LN_FLAGS = flagsOf({ value: '-S --suffix', write: '-t --target-directory', switch: '--symbolic' });

const ln: Reader = (command, scope) => {
  const parsed = parseOptions(command.words, 1, LN_FLAGS);
  readFlags(parsed, scope);
  const link = (parsed.operands.length > 1 && parsed.operands.pop()) || currentFolder(command);
  touch(scope, link, 'write');
  const isFolder = scope.script.touches.at(-1)?.found === 'folder';
  // A symbolic link's target is relative to the folder that holds the link.
  const relative = has(parsed, '-s', '--symbolic') && !has(parsed, '-r', '--relative');
  const holder = partOf(link, isFolder ? link.value : posix.dirname(link.value));
  const from = relative ? { ...scope, folders: foldersAfter(scope, holder) } : scope;
  for (const target of parsed.operands) touch(from, target, 'read');
  return false;
};

const dd: Reader = ({ words }, scope) => {
  for (const word of words) {
    const [, side, file = ''] = /^([io])f=(.*)$/s.exec(word.value) ?? [];
    const path = file.replace(/^~(?=\/)/, scope.place.home);
    if (side) touch(scope, partOf(word, path), side === 'i' ? 'read' : 'write');
  }
  return false;
};

const TAR_FLAGS = flagsOf({
  value: '-f --file -C --directory --exclude --transform --strip-components',
  read: '-T --files-from -X --exclude-from',
  runs: '-I --use-compress-program --to-command',
});

const tar: Reader = ({ words }, scope) => {
  const dashed = words.map((word, at) =>
    at === 1 && word.value[0] !== '-'
      ? partOf(word, `-${word.value.replace('f', '')}${word.value.includes('f') ? 'f' : ''}`)
      : word,
  );
  const parsed = parseOptions(dashed, 1, TAR_FLAGS);
  readFlags(parsed, scope);
  const packs = has(parsed, '-c', '--create', '-r', '--append', '-u', '--update');
  for (const archive of valuesOf(parsed, '-f', '--file')) touch(scope, archive, packs ? 'write' : 'read');
  const [folder] = valuesOf(parsed, '-C', '--directory');
  if (folder) touch(scope, folder, has(parsed, '-x', '--extract') ? 'write' : 'list');
  const inside = folder ? { ...scope, folders: foldersAfter(scope, folder) } : scope;
  if (packs) for (const member of parsed.operands) touch(inside, member, 'read', true);
  return false;
};

const ZIP_FLAGS = flagsOf({ value: '-P -x -i -b -n' });

const zip: Reader = ({ words }, scope) => {
  const parsed = parseOptions(words, 1, ZIP_FLAGS);
  for (const [at, file] of parsed.operands.entries())
    touch(scope, file, at === 0 ? 'write' : 'read', at > 0 && has(parsed, '-r'));
  return false;
};

/** `@file` and `file://` make curl read from the disk. */
const curl: Reader = (command, scope) => {
  for (const word of command.words) {
    const file = /^(?:-[a-z]+|--[\w-]+=)?(?:[\w-]+=)?[@<]([^;]+)|^file:\/\/(?:localhost)?(.+)/i.exec(word.value);
    if (file) touch(scope, partOf(word, (file[1] ?? file[2] ?? '').replace(/^~(?=\/)/, scope.place.home)), 'read');
  }
  return readAsListed(command, scope);
};

export const FILE_TOOLS: Record<string, Reader> = { rm, chmod, ln, dd, tar, zip, curl };
