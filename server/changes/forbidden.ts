import type { DeniedPlace } from '../policy/path-zones.ts';

/** The forbidden paths in one folder, of which aipager keeps no copy. Every name is relative to that folder. */
export type Forbidden = {
  /** The forbidden files and folders. The folder itself is `.`. */
  roots: string[];
  /** One for each root, and different once what it covers has changed. */
  keys: string[];
  /** For a forbidden file: the widest entry that covers it and nothing allowed. A folder's ends in `/`. */
  coverOf(file: string): string | undefined;
};

const fold = (name: string): string => (process.platform === 'darwin' ? name.normalize('NFC').toLowerCase() : name);
const covers = (root: string, file: string): boolean => root === '' || file === root || file.startsWith(`${root}/`);

export function forbiddenIn(folder: string, places: DeniedPlace[]): Forbidden {
  const relative = (file: string): string => file.slice(folder === '/' ? 1 : folder.length + 1);
  const entries = places
    .map(({ path, except }) => ({ root: relative(path), except: except.map((root) => fold(relative(root))) }))
    .map((entry) => ({ ...entry, folded: fold(entry.root) }))
    .sort((a, b) => a.root.length - b.root.length);
  return {
    roots: [...new Set(entries.map(({ root }) => root || '.'))],
    keys: [...new Set(entries.map(({ root, except }) => JSON.stringify([root, ...except])))],
    coverOf(file) {
      const name = fold(file);
      const entry = entries.find(
        ({ folded, except }) => covers(folded, name) && !except.some((root) => covers(root, name)),
      );
      if (!entry) return undefined;
      const isWhole = entry.root !== '' && entry.except.length === 0 && name !== entry.folded;
      return isWhole ? `${file.split('/', entry.root.split('/').length).join('/')}/` : file;
    },
  };
}
