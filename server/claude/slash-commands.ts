import type { SlashCommand } from '../contract/sessions.ts';
import { type Definition, extensionFolders, markdownIn, skillsIn } from './extensions/folders.ts';
import { readMarkdown } from './extensions/front-matter.ts';
import { enabledPlugins, type Plugin, partsOf } from './extensions/plugins.ts';
import { entriesOf, isOn, readLayers } from './settings/layers.ts';

/** These touch only the conversation, so anyone who may send a message may use them. */
export const HARMLESS_COMMANDS: SlashCommand[] = [
  { name: '/compact', description: 'Summarise the conversation to free context' },
  { name: '/clear', description: 'Start a fresh conversation in this session' },
  { name: '/context', description: 'Show what fills the context, in the Terminal tab' },
];

const BUILT_IN: SlashCommand[] = [
  { name: '/plan', description: 'Plan first, and change nothing until you approve' },
  { name: '/init', description: 'Write a CLAUDE.md for this project' },
  { name: '/security-review', description: 'Look for vulnerabilities in the pending changes' },
];

/** One that a person may not invoke still takes its name from those after it. */
type Found = SlashCommand & { isInvocable: boolean };

/** A skill answers to the name in its front matter, and to that of its folder. A command has only its file's name. */
function read({ name, file }: Definition, isSkill: boolean): Found[] {
  const { fields, firstLine } = readMarkdown(file);
  const description = String(fields.description ?? firstLine).trim();
  const isInvocable = isOn(fields['user-invocable'] ?? true);
  const names = isSkill && typeof fields.name === 'string' ? [fields.name, name] : [name];
  return names.map((one) => ({ name: one, description, isInvocable }));
}

function ofPlugin(plugin: Plugin): Found[] {
  const { skills, commands, inline } = partsOf(plugin);
  const prefix = `${plugin.name}:`;
  return [
    ...commands.flatMap((command) => read(command, false)),
    ...inline.map((command) => ({ ...command, isInvocable: true })),
    ...skills.flatMap((skill) => read(skill, true)),
  ].map((found) => ({ ...found, name: found.name.startsWith(prefix) ? found.name : prefix + found.name }));
}

/**
 * The commands worth offering on a phone: a few of Claude Code's, and all that the user, the project and their plugins
 * define. `args` are the session's flags.
 */
export function allCommands(cwd: string, claudeHome: string, args: string[] = []): SlashCommand[] {
  if (args.includes('--disable-slash-commands')) return [];
  const places = { cwd, claudeHome };
  const layers = readLayers(places);
  const overrides = entriesOf(layers, 'skillOverrides');
  const isOff = ({ name }: SlashCommand): boolean => overrides[name] === 'off';
  const own = [
    ...extensionFolders(places, 'skills')
      .flatMap(skillsIn)
      .map((skill) => read(skill, true)),
    ...extensionFolders(places, 'commands')
      .flatMap(markdownIn)
      .map((command) => read(command, false)),
  ].flatMap((names) => (names.some(isOff) ? [] : names));
  const defined = new Map<string, Found>();
  for (const found of [...own, ...enabledPlugins(layers, places, args).flatMap(ofPlugin)]) {
    const name = `/${found.name}`;
    if (/^\/[^\s/]+$/.test(name) && !defined.has(name)) defined.set(name, { ...found, name });
  }
  return [
    ...HARMLESS_COMMANDS,
    ...BUILT_IN.filter(({ name }) => !defined.has(name)),
    ...[...defined.values()]
      .filter(({ name, isInvocable }) => isInvocable && !isHarmless(name))
      .map(({ name, description }) => ({ name, description })),
  ];
}

/** The name must be exact: Claude Code completes a near miss to whichever command it finds closest. */
export function isHarmless(command: string): boolean {
  return HARMLESS_COMMANDS.some(({ name }) => name === command.split(/\s/)[0]);
}

/** How a slash command begins. A path such as `/etc/hosts` does not. */
export const SLASH_COMMAND = /^\/[\w:.-]+(\s|$)/;
