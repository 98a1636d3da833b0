import fs from 'node:fs';
import { type Document, isMap, isScalar, isSeq, parseDocument, type YAMLMap } from 'yaml';
import { messageOf } from '../contract/errors.ts';
import { parseConfig } from './parse.ts';
import type { Paths } from './paths.ts';
import { readText, writePrivate } from './private-file.ts';
import type { Config } from './schema.ts';

/** One change to config.yaml. A path is a list of keys, such as `['miniapp', 'port']`. */
export type Edit =
  /** `undefined` removes the key. */
  | { set: string[]; value: unknown }
  | { append: string[]; value: unknown }
  | { removeFrom: string[]; index: number }
  | { setItem: string[]; index: number; key: string; value: unknown };

export type Settings = {
  /** The last good settings. The object is replaced, never changed, so it can key a cache. */
  get(): Config;
  /** Why the file as it stands is not in force, or null. */
  problem(): string | null;
  /** Reads the file again if it differs. `watch` does this by itself. */
  refresh(): void;
  /** Rewrites the file with its comments kept. Refuses, and writes nothing, if the result is not valid. */
  edit(...edits: Edit[]): void;
  /** Called after the settings or their problem changed. */
  onChange(listener: (now: Config, before: Config) => void): void;
  /** Follows the file until the returned function is called. */
  watch(): () => void;
};

const NEW_FILE = 'version: 1\n';

/** Opens config.yaml; a missing file means the defaults, and a broken one is refused. */
export function openSettings({ configFile }: Pick<Paths, 'configFile'>): Settings {
  const listeners: ((now: Config, before: Config) => void)[] = [];
  let text = readText(configFile);
  let config = parseConfig(text ?? NEW_FILE, configFile);
  let problem: string | null = null;

  function refresh(): void {
    const before = config;
    try {
      const now = readText(configFile);
      if (now === text) return;
      text = now;
      // An editor that saves by emptying or removing the file must not reset every wall for a moment.
      if (!now?.trim()) throw new Error(`${configFile} is missing or empty. Restore it.`);
      config = parseConfig(now, configFile);
      problem = null;
    } catch (error) {
      problem = `${messageOf(error)} The last good settings stay in force.`;
    }
    for (const listener of listeners) listener(config, before);
  }

  return {
    get: () => config,
    problem: () => problem,
    refresh,
    edit(...edits) {
      const current = readText(configFile) ?? NEW_FILE;
      parseConfig(current, configFile);
      const document: Document = parseDocument(current);
      for (const edit of edits) apply(document, edit);
      const next = document.toString({ lineWidth: 0 });
      parseConfig(next, configFile);
      writePrivate(configFile, next);
      refresh();
    },
    onChange: (listener) => void listeners.push(listener),
    watch() {
      // Polled, since editors replace the file and it may be a symlink or not exist yet.
      fs.watchFile(configFile, { interval: 200, persistent: false }, refresh);
      return () => fs.unwatchFile(configFile, refresh);
    },
  };
}

function apply(document: Document, edit: Edit): void {
  const path =
    'set' in edit ? edit.set : 'append' in edit ? edit.append : 'removeFrom' in edit ? edit.removeFrom : edit.setItem;
  const map = sectionAt(document, path.slice(0, -1));
  const key = keyAsTyped(map, path.at(-1) ?? '');
  const node = map.get(key, true);
  if ('set' in edit) {
    if (edit.value === undefined) map.delete(key);
    else map.set(key, typeof edit.value === 'object' ? document.createNode(edit.value) : edit.value);
  } else if ('append' in edit) {
    if (isSeq(node)) node.add(document.createNode(edit.value, { flow: true }));
    else map.set(key, document.createNode([edit.value]));
  } else if (isSeq(node)) {
    // The settings' indexes skip items that were left empty.
    const item = node.items.filter((entry) => !isScalar(entry) || entry.value !== null)[edit.index];
    if ('removeFrom' in edit) node.items = node.items.filter((entry) => entry !== item);
    else if (isMap(item)) item.set(keyAsTyped(item, edit.key), edit.value);
  }
}

function sectionAt(document: Document, path: string[]): YAMLMap {
  const root = isMap(document.contents) ? document.contents : document.createNode({});
  document.contents = root;
  return path.reduce((map: YAMLMap, name) => {
    const key = keyAsTyped(map, name);
    const found: unknown = map.get(key, true);
    const section = isMap(found) ? found : document.createNode({});
    map.set(key, section);
    return section;
  }, root);
}

function keyAsTyped(map: YAMLMap, name: string): string {
  return map.items.map(({ key }) => String(key)).find((key) => key.toLowerCase() === name) ?? name;
}
