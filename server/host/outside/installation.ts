import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { outsideHookScript, SCRIPT_NAME, type ScriptPlaces } from '../../../hook/outside.ts';
import { isFile, withTilde } from '../../claude/settings/layers.ts';
import { emptyContainers, extentOfHooks, withHooks, withoutHooks } from '../../claude/settings/user-hooks.ts';
import { type Paths, realPath } from '../../config/paths.ts';
import { readText, writePrivate } from '../../config/private-file.ts';
import { messageOf, orNull, Refusal } from '../../contract/errors.ts';
import { parseJson } from '../../store/json.ts';

type Folders = Pick<Paths, 'stateDir' | 'runDir'>;

/** For each configuration folder of Claude Code: what it takes to leave it as it was. `blank` is null for no file. */
const Installed = z.record(
  z.string(),
  z.object({ kept: z.array(z.string()), blank: z.string().nullable().optional(), madeFolder: z.boolean() }),
);
type Installed = z.infer<typeof Installed>;

/** Stands for a file that is absent or blank, and sets the indentation. */
const NEW_FILE = '{\n  "hooks": {\n  }\n}\n';

export function outsidePlaces({ stateDir, runDir }: Folders): ScriptPlaces & { folder: string; script: string } {
  const folder = path.join(stateDir, 'outside');
  return {
    folder,
    script: path.join(folder, SCRIPT_NAME),
    socket: path.join(runDir, 'outside.sock'),
    estop: path.join(stateDir, 'estop.json'),
    silent: path.join(folder, 'daemon-is-silent'),
  };
}

const listFile = (paths: Folders): string => path.join(outsidePlaces(paths).folder, 'installed.json');
const readInstalled = (paths: Folders): Installed => parseJson(Installed, readText(listFile(paths))) ?? {};
export const settingsFileIn = (claudeHome: string): string => path.join(claudeHome, 'settings.json');

/** The configuration folders for which the hooks were switched on. */
export const hookedHomes = (paths: Folders): string[] => Object.keys(readInstalled(paths));

/** With its BOM, if it has one. Null when there is no such file. */
function readSettings(file: string): string | null {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })) return null;
  if (!isFile(file)) throw new Error('It is no file, or a link that leads nowhere.');
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(fs.readFileSync(file));
}

function writeSettings(file: string, text: string): void {
  const mode = orNull(() => fs.statSync(file).mode & 0o777);
  if (mode !== null) fs.accessSync(file, fs.constants.W_OK);
  writePrivate(file, text);
  if (mode !== null) fs.chmodSync(realPath(file), mode);
}

function editing(file: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    throw new Refusal(
      'bad_input',
      `${withTilde(file)} was left as it is. ${messageOf(error)}\nMend it, and try again.`,
    );
  }
}

/** `some`: a part has been removed by hand. */
export function hooksIn(paths: Folders, claudeHome: string): 'all' | 'some' | 'none' {
  const { script } = outsidePlaces(paths);
  const extent = orNull(() => extentOfHooks(readSettings(settingsFileIn(claudeHome)) ?? '', script)) ?? 'none';
  return extent === 'all' && !fs.existsSync(script) ? 'some' : extent;
}

/** The settings only name the script, so an upgrade changes it without touching them. */
export function refreshScript(paths: Folders): void {
  const places = outsidePlaces(paths);
  const wanted = outsideHookScript(places);
  if (hookedHomes(paths).length > 0 && readText(places.script) !== wanted) writePrivate(places.script, wanted);
}

/** Done again, it mends what is missing and adds nothing twice. */
export function installHooks(paths: Folders, claudeHome: string): void {
  const { script } = outsidePlaces(paths);
  const file = settingsFileIn(claudeHome);
  const installed = readInstalled(paths);
  editing(file, () => {
    const found = readSettings(file);
    const text = found?.trim() ? found : NEW_FILE;
    const extent = extentOfHooks(text, script);
    const earlier = extent === 'none' ? undefined : installed[claudeHome];
    const own = withoutHooks(text, script, earlier?.kept ?? []);
    const before = found === text ? { kept: emptyContainers(own) } : { kept: [], blank: found };
    installed[claudeHome] = earlier ?? { ...before, madeFolder: !fs.existsSync(claudeHome) };
    if (extent !== 'all') writeSettings(file, withHooks(own, script));
  });
  writePrivate(listFile(paths), JSON.stringify(installed));
  refreshScript(paths);
}

function removeFrom(claudeHome: string, script: string, before?: Installed[string]): boolean {
  const file = settingsFileIn(claudeHome);
  const text = readSettings(file);
  if (!text?.includes(SCRIPT_NAME)) return false;
  const rest = withoutHooks(text, script, before?.kept ?? []);
  const isAllOurs = before?.blank !== undefined && /^\s*\{\s*\}\s*$/.test(rest);
  // A link, as into the user's dotfiles, was made since and is theirs.
  if (isAllOurs && before.blank === null && !fs.lstatSync(file).isSymbolicLink()) fs.rmSync(file);
  else if (rest !== text) writeSettings(file, (isAllOurs ? before.blank : null) ?? rest);
  if (before?.madeFolder) orNull(() => fs.rmdirSync(claudeHome));
  return rest !== text;
}

/** From every folder that has them, and from this one. Returns the files that were changed. */
export function removeHooks(paths: Folders, claudeHome: string): string[] {
  const { script, folder } = outsidePlaces(paths);
  const installed = readInstalled(paths);
  // First, so that the hooks are off even where a settings file cannot be edited.
  fs.rmSync(script, { force: true });
  const changed: string[] = [];
  for (const home of new Set([...Object.keys(installed), claudeHome]))
    editing(settingsFileIn(home), () => {
      if (removeFrom(home, script, installed[home])) changed.push(settingsFileIn(home));
    });
  fs.rmSync(folder, { recursive: true, force: true });
  return changed;
}
