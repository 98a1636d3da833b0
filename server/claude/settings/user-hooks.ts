import { outsideHookEntries, SCRIPT_NAME } from '../../../hook/outside.ts';
import { isRecord } from '../../config/coerce.ts';
import { addMember, type JsonPath, removeMember } from '../../config/json-splice.ts';
import { shellQuote } from '../../config/shell-quote.ts';

/** aipager's entries in the text of the user's settings.json. The user's own text is never rewritten. */

function hooksIn(text: string): Record<string, unknown> | undefined {
  const settings: unknown = JSON.parse(text.replace(/^\uFEFF/, ''));
  if (!isRecord(settings)) throw new Error('It holds no JSON object.');
  if (settings.hooks === undefined || isRecord(settings.hooks)) return settings.hooks;
  throw new Error('Its "hooks" is not an object.');
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const commandsOf = (entry: unknown): unknown[] => listOf(isRecord(entry) && entry.hooks);
const runs = (hook: unknown, script: string): boolean =>
  isRecord(hook) && typeof hook.command === 'string' && hook.command.includes(script);

/** Whether an entry under `hooks` is only aipager's, of this installation or another. */
export const isOutsideEntry = (entry: unknown): boolean =>
  commandsOf(entry).length > 0 && commandsOf(entry).every((hook) => runs(hook, SCRIPT_NAME));

/** Where this script's hooks are. One that shares its entry with a hook of the user's is named by itself. */
function placesOf(text: string, script: string): JsonPath[] {
  const isOurs = (hook: unknown): boolean => runs(hook, shellQuote(script));
  return Object.entries(hooksIn(text) ?? {}).flatMap(([event, entries]) =>
    listOf(entries).flatMap((entry, at) => {
      const ours = commandsOf(entry).flatMap((hook, index) =>
        isOurs(hook) ? [['hooks', event, at, 'hooks', index]] : [],
      );
      return ours.length > 0 && ours.length === commandsOf(entry).length ? [['hooks', event, at]] : ours;
    }),
  );
}

export function extentOfHooks(text: string, script: string): 'all' | 'some' | 'none' {
  const events = placesOf(text, script).map(([, event]) => event);
  if (events.length === 0) return 'none';
  return Object.keys(outsideHookEntries(script)).every((event) => events.includes(event)) ? 'all' : 'some';
}

/** The containers that the user has left empty, `hooks` itself among them. Removing ours must leave those. */
export function emptyContainers(text: string): string[] {
  const hooks = hooksIn(text);
  if (!hooks) return [];
  const events = Object.keys(hooks);
  return events.length === 0 ? ['hooks'] : events.filter((event) => listOf(hooks[event]).length === 0);
}

export function withoutHooks(text: string, script: string, kept: string[]): string {
  const places = placesOf(text, script);
  let rest = places.reduceRight(removeMember, text);
  for (const event of new Set(places.map(([, name]) => String(name))))
    if (listOf(hooksIn(rest)?.[event]).length === 0 && !kept.includes(event))
      rest = removeMember(rest, ['hooks', event]);
  const isLeftEmpty = places.length > 0 && Object.keys(hooksIn(rest) ?? {}).length === 0;
  return isLeftEmpty && !kept.includes('hooks') ? removeMember(rest, ['hooks']) : rest;
}

/** For a text that has none of them. */
export function withHooks(text: string, script: string): string {
  const entries = Object.entries(outsideHookEntries(script));
  const hooks = hooksIn(text);
  if (!hooks)
    return addMember(text, [], 'hooks', Object.fromEntries(entries.map(([event, entry]) => [event, [entry]])));
  return entries.reduce((soFar, [event, entry]) => {
    if (hooks[event] === undefined) return addMember(soFar, ['hooks'], event, [entry]);
    if (Array.isArray(hooks[event])) return addMember(soFar, ['hooks', event], null, entry);
    throw new Error(`Its "hooks.${event}" is not a list.`);
  }, text);
}
