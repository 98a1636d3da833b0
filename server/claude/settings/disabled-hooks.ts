import path from 'node:path';
import { isRecord } from '../../config/coerce.ts';
import { Refusal } from '../../contract/errors.ts';
import { extensionFolders, markdownIn, skillsIn } from '../extensions/folders.ts';
import { readMarkdown } from '../extensions/front-matter.ts';
import { enabledPlugins, partsOf } from '../extensions/plugins.ts';
import { isOn, type Layer, type Places, readObject, type Setting, settingOf, withTilde } from './layers.ts';
import { isOutsideEntry } from './user-hooks.ts';

const SWITCHES = ['disableAllHooks', 'env.CLAUDE_CODE_SAFE_MODE', 'env.CLAUDE_CODE_SIMPLE'];
/** Commands that are switched off with the hooks. The status line is one too, but ours leaves the user's out. */
const COMMAND_SETTINGS = ['fileSuggestion', 'subagentStatusLine'];
const NAMED = 3;

function firstOn(layers: Layer[], keys: string[]): Setting | undefined {
  return keys.map((key) => settingOf(layers, key)).find((setting) => setting && isOn(setting.value));
}

/** The setting by which the user has switched hooks off, if any. */
export const hooksSwitch = (layers: Layer[]): Setting | undefined => firstOn(layers, SWITCHES);

/** aipager's own user-level hooks do not count: they do nothing in its sessions. */
function isFilled(value: unknown): boolean {
  if (isOutsideEntry(value)) return false;
  if (Array.isArray(value)) return value.some(isFilled);
  return isRecord(value) ? Object.values(value).some(isFilled) : Boolean(value);
}

/** The files that define a hook: settings, plugins, and the front matter of skills, commands and subagents. */
function filesWithHooks(layers: Layer[], places: Places, args: string[]): string[] {
  const plugins = enabledPlugins(layers, places, args);
  const markdown = [
    ...extensionFolders(places, 'skills').flatMap(skillsIn),
    ...[...extensionFolders(places, 'commands'), ...extensionFolders(places, 'agents')].flatMap(markdownIn),
    ...plugins.map(partsOf).flatMap(({ skills, commands }) => [...skills, ...commands]),
  ];
  const inSettings = ({ isManaged, values }: Layer): boolean =>
    !isManaged && ['hooks', ...COMMAND_SETTINGS].some((key) => isFilled(values[key]));
  const hookFile = (folder: string): Record<string, unknown> => readObject(path.join(folder, 'hooks/hooks.json'));
  return [
    ...layers.filter(inSettings).map(({ source }) => source),
    ...plugins
      .filter(({ folder, manifest }) => isFilled([manifest.hooks, { ...hookFile(folder), description: '' }]))
      .map(({ name }) => `the plugin ${name}`),
    ...markdown.filter(({ file }) => isFilled(readMarkdown(file).fields.hooks)).map(({ file }) => withTilde(file)),
  ];
}

/**
 * Claude Code has one switch for our hooks and everyone else's. So a session is refused where turning it on would
 * start hooks that the user keeps off, and where managed settings, which win over ours, keep the gate off.
 */
export function requireHooksAllowed(layers: Layer[], places: Places, args: string[]): void {
  const managed = layers.filter(({ isManaged }) => isManaged);
  const locked = firstOn(managed, [...SWITCHES, 'allowManagedHooksOnly']);
  if (locked)
    throw new Refusal(
      'unavailable',
      `${locked.key} in ${locked.source} keeps aipager's hooks from running, so nothing would gate Claude. Ask whoever manages this machine.`,
    );
  const off = hooksSwitch(layers);
  const files = off ? [...new Set(filesWithHooks(layers, places, args))] : [];
  if (!off || files.length === 0) return;
  const more = files.length > NAMED ? ` and ${files.length - NAMED} more` : '';
  const enabling =
    off.key === 'disableAllHooks' ? '"disableAllHooks": false in .claude/settings.local.json' : 'it to 0';
  throw new Refusal(
    'conflict',
    `${off.key.replace(/^env\./, '')} in ${off.source} keeps hooks off. The gate needs them on, which would also run those in ${files.slice(0, NAMED).join(', ')}${more}. At the desk, remove those hooks, or set ${enabling} to let them run.`,
  );
}
