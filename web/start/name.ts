import { baseName } from '../kit/format.ts';

/** What a folder's sessions are named after. */
export function stemOf(folder: string): string {
  const name = baseName(folder).replace(/[\p{Cc}\p{Bidi_Control}]/gu, '');
  return name.slice(0, 56).trim() || 'session';
}

/** A name after the folder that no session has yet: `shop`, then `shop-2`. */
export function uniqueName(folder: string, taken: string[]): string {
  const stem = stemOf(folder);
  const used = new Set(taken.map((name) => name.toLowerCase()));
  let name = stem;
  for (let count = 2; used.has(name.toLowerCase()); count++) name = `${stem}-${count}`;
  return name;
}
