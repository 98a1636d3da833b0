import { distance } from 'fastest-levenshtein';
import { isFile } from '../claude/settings/layers.ts';
import { keysAt } from '../config/json-splice.ts';
import { readText } from '../config/private-file.ts';
import { orNull } from '../contract/errors.ts';
import type { Finding } from '../contract/policy.ts';
import { LISTS, type ListName } from '../policy/rules/syntax.ts';
import type { SettingsFile } from './claude-settings.ts';

const OTHER_NAMES: Record<ListName, RegExp> = {
  deny: /^(?:deny|denied|denies|disallow(?:ed)?|block(?:ed)?|forbid(?:den)?)(?:[_-]?(?:list|rules|tools))?$/,
  ask: /^(?:ask(?:ed)?|confirm)(?:[_-]?(?:list|rules|tools))?$/,
  allow: /^allow(?:ed)?(?:[_-]?(?:list|rules|tools))?$/,
};

function listMeantBy(key: string): ListName | undefined {
  const name = key.trim().toLowerCase();
  return LISTS.find((list) => OTHER_NAMES[list].test(name) || distance(list, name) <= 1);
}

const isRepeat = (key: string, at: number, keys: string[]): boolean => keys.indexOf(key) < at;

function* problemsOf(text: string): Generator<string> {
  const top = keysAt(text, []);
  const inside = top.includes('permissions') ? keysAt(text, ['permissions']) : [];
  for (const key of top) {
    if (key !== 'permissions' && distance(key.toLowerCase(), 'permissions') <= 2)
      yield `Its "${key}" is not read, so those rules do not count. Did you mean "permissions"?`;
    const list = listMeantBy(key);
    if (list)
      yield `Its "${key}" is outside "permissions", so those rules do not count. Move it inside${list === key ? '' : `, as "${list}"`}.`;
  }
  for (const key of inside) {
    const list = listMeantBy(key);
    if (list && list !== key) yield `Its "${key}" is not read, so those rules do not count. Did you mean "${list}"?`;
  }
  const repeats = [...top.filter((key) => key === 'permissions').filter(isRepeat), ...inside.filter(isRepeat)];
  for (const key of new Set(repeats)) yield `It has "${key}" more than once, and only the last counts. Join them.`;
}

/** Keys of a settings file whose rules are never read: misplaced, misspelt or repeated. Parsing would hide the last kind. */
export function lintKeys({ file: source, problem }: SettingsFile): Finding[] {
  if (problem || !isFile(source)) return [];
  // The file may be blank, or have broken since it was parsed.
  const problems = orNull(() => [...problemsOf(readText(source) ?? '')]) ?? [];
  return problems.map((message) => ({ kind: 'ignored', source, message }));
}
