import type { DatabaseSyncInstance } from '@photostructure/sqlite';
import * as z from 'zod';
import { orNull } from '../contract/errors.ts';
import { openDatabase } from './database.ts';
import { MIGRATIONS } from './migrations/index.ts';

/** A column with one of these names holds JSON, in whichever table. */
const JSON_COLUMN = /\.(body|content|steps|changes|undone_paths|allowed_rules|memo|payload)$/;

const COLUMNS = `SELECT t.name || '.' || c.name AS name FROM sqlite_schema t, pragma_table_info(t.name) c
  WHERE t.type = 'table'`;
const Name = z.object({ name: z.string() }).transform(({ name }) => name);

function columnsOfFormat(format: number): string[] {
  const db = openDatabase(':memory:', MIGRATIONS.slice(0, format));
  const columns = db.all(Name, COLUMNS);
  db.close();
  return columns;
}

function hasBadJson(sqlite: DatabaseSyncInstance, column: string): boolean {
  const sql = `SELECT ${column} AS text FROM ${column.split('.')[0]} WHERE NOT json_valid(${column})`;
  // SQLite also refuses JSON that is only nested deeply.
  const rows: { text: string }[] = sqlite.prepare(sql).all();
  return rows.some(({ text }) => orNull(() => [JSON.parse(text)]) === null);
}

/**
 * SQLite checks its pages and indexes, but not the text in them. This compares the columns with those of the file's
 * format, and reads the JSON in one table or in all. It passes over the file of another program or a newer aipager.
 */
export function findGarbled(sqlite: DatabaseSyncInstance, table?: string): string | null {
  const format = Number(sqlite.prepare('PRAGMA user_version').get().user_version);
  const found = z.array(Name).parse(sqlite.prepare(COLUMNS).all());
  if (format > MIGRATIONS.length || !found.some((column) => column.startsWith('sessions.'))) return null;
  const expected = columnsOfFormat(format);
  const known = [...expected, ...columnsOfFormat(MIGRATIONS.length)];
  const odd = known.find((column) => expected.includes(column) !== found.includes(column));
  if (odd) return `${odd} does not fit its format`;
  const garbled = expected
    .filter((column) => JSON_COLUMN.test(column) && (!table || column.startsWith(`${table}.`)))
    .find((column) => hasBadJson(sqlite, column));
  return garbled ? `a record in ${garbled} is garbled` : null;
}
