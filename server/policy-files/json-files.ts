import fs from 'node:fs';
import * as z from 'zod';
import { readText } from '../config/private-file.ts';
import { messageOf } from '../contract/errors.ts';

/** `value` is the last good content: null for a file that has been broken for as long as it is known. */
export type JsonFile<Value> = { file: string; value: Value | null; problem: string | null };

/** A second write within one tick of the file system's clock leaves the same stamp, so a young file is always read. */
const SETTLED_MS = 2000;

/** What differs once a file has been written again. Null for one that is too young to tell. */
export const stampOf = ({ ino, ctimeMs, size }: fs.Stats): string | null =>
  Date.now() - ctimeMs > SETTLED_MS ? `${ino} ${ctimeMs} ${size}` : null;

/** Parses JSON as an editor saves it. A missing or blank file is an empty object. */
export function parseJson<Value>(text: string | null, schema: z.ZodType<Value>): Value {
  if (text?.includes('\0')) throw new Error('it is not saved as UTF-8');
  const parsed = schema.safeParse(text?.trim() ? JSON.parse(text) : {});
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  if (issue?.code === 'custom') throw new Error(issue.message);
  throw new Error(`${z.core.toDotPath(issue?.path ?? []) || 'the top level'}: ${issue?.message}`);
}

/** Nothing for a missing file, also where a plain file stands in the place of one of its folders. */
function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (error instanceof Error && 'code' in error && error.code === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Reads JSON files as they are at this moment. The result is the same object for as long as a file is unchanged. */
export function createJsonReader<Value>(schema: z.ZodType<Value>): (file: string) => JsonFile<Value> {
  const known = new Map<string, { stamp: string | null; text?: string | null; reading: JsonFile<Value> }>();
  return (file) => {
    const before = known.get(file);
    let text: string | null | undefined;
    let stamp: string | null = null;
    let reading: JsonFile<Value>;
    try {
      const stats = statOf(file);
      stamp = stats ? stampOf(stats) : 'missing';
      if (before && stamp !== null && stamp === before.stamp) return before.reading;
      // Reading a pipe would never end.
      text = stats?.isFile() ? readText(file) : null;
      const same = before && text === before.text;
      reading = same ? before.reading : { file, value: parseJson(text, schema), problem: null };
    } catch (error) {
      const problem = messageOf(error);
      const same = before?.reading.problem === problem;
      reading = same ? before.reading : { file, value: before?.reading.value ?? null, problem };
    }
    known.set(file, { stamp, text, reading });
    return reading;
  };
}
