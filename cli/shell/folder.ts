import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../server/config/paths.ts';
import { orNull, Refusal } from '../../server/contract/errors.ts';
import { inheritedFiles } from '../../server/policy-files/worktrees.ts';

const NAME_CHARS = 64;
const RULE_FILES = ['.claude/settings.json', '.claude/settings.local.json'];

export function currentFolder(): string {
  const folder = orNull(process.cwd);
  if (folder) return folder;
  throw new Refusal(
    'bad_input',
    'This folder has been deleted or replaced. Enter it again with `cd "$PWD"`, or go to another.',
  );
}

/** The given name or else the folder's, as a session may have it and as `aipager session` can be told it. */
export function sessionNameOf(given: string | undefined, folder: string): string {
  const plain = (given || path.basename(folder)).replace(/[\p{Cc}\p{Bidi_Control}]/gu, ' ').replace(/^[\s-]+/, '');
  return (
    plain
      .slice(0, NAME_CHARS)
      .replace(/\p{Surrogate}$/u, '')
      .trim() || 'session'
  );
}

/** The nearest folder above this one, and below the home folder, whose deny or ask rules a session here does not get. */
export function rulesAbove(folder: string, home: string, inherited = inheritedFiles(folder)): string | undefined {
  const parent = path.dirname(folder);
  if (isWithin(home, parent)) return undefined;
  const restricts = (file: string): boolean =>
    !inherited.includes(path.join(parent, file)) &&
    /"(deny|ask)"\s*:\s*\[\s*"/.test(orNull(() => fs.readFileSync(path.join(parent, file), 'utf8')) ?? '');
  return RULE_FILES.some(restricts) ? parent : rulesAbove(parent, home, inherited);
}
