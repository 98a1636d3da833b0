import { acrossLink } from '../../access/hub-people.ts';
import { isRecord } from '../../config/coerce.ts';

/** The fields of the API that hold a person, or a list of people or of their ids. */
const PEOPLE = new Set(['actor', 'answeredBy', 'author', 'authors', 'by', 'createdBy', 'people', 'steerableBy']);
/** What Claude or a user wrote, which must stay as it is whatever its fields are called. */
const FREE_FORM = new Set(['input', 'detail']);

function onHub(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(onHub);
  if (isRecord(value)) return 'id' in value ? { ...value, id: onHub(value.id) } : value;
  return typeof value === 'number' && value < 0 ? acrossLink(value) : value;
}

/** Parses JSON from a machine, and gives the hub's people their own ids again. */
export function parseFromMachine(text: string): unknown {
  const parsed: unknown = JSON.parse(text);
  translate(parsed);
  return parsed;
}

function translate(value: unknown): void {
  if (Array.isArray(value)) value.forEach(translate);
  if (!isRecord(value)) return;
  for (const [key, field] of Object.entries(value)) {
    if (PEOPLE.has(key)) value[key] = onHub(field);
    else if (!FREE_FORM.has(key)) translate(field);
  }
}
