import * as z from 'zod';
import { orNull } from '../contract/errors.ts';

/** Null unless the text is JSON of this schema. */
export function parseJson<Value>(schema: z.ZodType<Value>, text: string | null): Value | null {
  return orNull(() => schema.parse(JSON.parse(text ?? '')));
}

/** What was stored as JSON is no longer JSON. */
export class GarbledRecord extends Error {}

function parseStored(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new GarbledRecord('a record is garbled');
  }
}

/** A column that holds JSON of this schema. */
export function jsonColumn<Value>(schema: z.ZodType<Value>): z.ZodType<Value> {
  return z.string().transform(parseStored).pipe(schema);
}

/** A row whose `body` column is all there is to it. */
export function bodyRow<Value>(schema: z.ZodType<Value>): z.ZodType<Value> {
  return z.object({ body: jsonColumn(schema) }).transform(({ body }) => body);
}

export const CountRow = z.object({ count: z.number() }).transform(({ count }) => count);
