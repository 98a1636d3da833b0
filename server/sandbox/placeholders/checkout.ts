import path from 'node:path';
import { realPath } from '../../config/paths.ts';
import { within } from '../../policy/paths.ts';
import { ignorePattern, readIgnoreFile, setIgnoreBlock, withoutIgnoreBlock } from '../../workspace/ignore-block.ts';
import { type GitLayout, trackedAmong } from '../git/folders.ts';
import { isPlaceholder, makePlaceholder, removePlaceholder, statOf } from './files.ts';
import { needsIgnoreRule, shapeOf } from './shapes.ts';
import { makeStaging, releaseStaging } from './staging.ts';

export type ProtectedCheckout = {
  checkout: string;
  git: GitLayout | null;
  /** What the sandbox protects in it. */
  paths: string[];
  /** Sets this checkout's patterns in the repository's exclude file. */
  exclude(patterns: string[]): void;
};

const ownIgnoreFile = (checkout: string): string => path.join(realPath(`${checkout}/.claude`), '.gitignore');

/** Fills each missing path before Claude Code does: its own placeholder is an ordinary file, which git and npm pick up. */
export function placeAll(one: ProtectedCheckout): void {
  const { checkout, git } = one;
  for (const folder of new Set([checkout, git?.top ?? checkout])) makeStaging(folder, git !== null);
  const all = located(one);
  const missing = all.filter((file) => !statOf(file));
  if (missing.length === 0) return;
  const tracked = git
    ? trackedAmong(git, [...missing, ...[ownIgnoreFile(checkout)].filter((file) => within(file, checkout))])
    : [];
  ignore(one, [...all.filter(isPlaceholder), ...missing], !tracked.includes(ownIgnoreFile(checkout)));
  for (const file of missing) makePlaceholder(file, shapeOf(file, git, tracked.includes(file)));
}

/** Removes our placeholders, except those in `mounts`. Returns whether any is left. */
export function removeUnused(one: ProtectedCheckout, mounts: Set<string>): boolean {
  const { checkout, git } = one;
  const placed = located(one).filter(isPlaceholder);
  for (const file of placed) if (!mounts.has(file)) removePlaceholder(file);
  const isIgnoring = git !== null && releaseStaging([checkout, git.top], git.top, mounts);
  return isIgnoring || placed.some((file) => mounts.has(file));
}

/** Drops the ignore rule of each placeholder that is gone, or has become a file of the user's. */
export const updateIgnoreRules = (one: ProtectedCheckout): void =>
  ignore(one, located(one).filter(isPlaceholder), false);

/**
 * Packagers read a `.gitignore` and other worktrees do not, so one of ours in `.claude` names the files there. The
 * user's own is never added to. The rest go into the exclude file.
 */
function ignore({ checkout, git, exclude }: ProtectedCheckout, placed: string[], mayCreate: boolean): void {
  const files = placed.filter(needsIgnoreRule);
  const rules = ownIgnoreFile(checkout);
  const text = within(rules, checkout) && statOf(path.dirname(rules))?.isDirectory() ? readIgnoreFile(rules) : null;
  const isOurs = text ? withoutIgnoreBlock(text) === '' : text === '' && mayCreate && !statOf(rules);
  const beside = isOurs ? files.filter((file) => path.dirname(file) === path.dirname(rules)) : [];
  const names = beside.length > 0 ? [rules, ...beside].map((file) => path.basename(file)) : [];
  if (text !== null) setIgnoreBlock(rules, names.sort().map(ignorePattern));
  const others = files.filter((file) => !beside.includes(file));
  if (git) exclude(others.map((file) => ignorePattern(path.relative(git.top, file))));
}

/** Where the paths really are. One whose folder is missing, or is a link out of the checkout, is left to Claude Code. */
function located({ checkout, paths }: ProtectedCheckout): string[] {
  const folders = new Map<string, string>();
  for (const named of new Set(paths.map((file) => path.dirname(file)))) {
    const folder = realPath(named);
    if (within(folder, checkout) && statOf(folder)?.isDirectory()) folders.set(named, folder);
  }
  const real = paths.flatMap((file) => {
    const folder = folders.get(path.dirname(file));
    return folder ? [path.join(folder, path.basename(file))] : [];
  });
  return [...new Set(real)];
}
