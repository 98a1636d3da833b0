import type * as z from 'zod';

type Shape = z.core.JSONSchema.JSONSchema;

const BOOLEANS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The schema of one member of a mapping or list. */
export function shapeOf(parent: Shape | undefined, key: PropertyKey): Shape | undefined {
  const shape = parent?.anyOf?.find((option) => option.type === 'object') ?? parent;
  const child =
    typeof key === 'number' ? shape?.items : (shape?.properties?.[String(key)] ?? shape?.additionalProperties);
  return isRecord(child) ? child : undefined;
}

/**
 * Brings settings as people type them to the form that the schema expects: keys and choices in any letter case,
 * quoted numbers, `yes` and `no`, sections left empty. What it cannot read it leaves for the schema to report.
 */
export function tidy(value: unknown, shape: Shape | undefined): unknown {
  if (!shape) return value;
  if (Array.isArray(value))
    return value.filter((item) => item !== null).map((item, index) => tidy(item, shapeOf(shape, index)));
  if (isRecord(value)) {
    const entries = Object.entries(value).flatMap(([typed, member]) => {
      // Beside its lower-case twin a key stays as typed, and is reported.
      const key = typed.toLowerCase() in value ? typed : typed.toLowerCase();
      const known = shapeOf(shape, key);
      if (known && member === null) return shape.properties ? [] : [[key, {}]];
      return [[known ? key : typed, tidy(member, known)]];
    });
    return Object.fromEntries(entries);
  }
  const type = shape.type ?? shape.anyOf?.[0]?.type;
  if (typeof value === 'number') return type === 'string' ? String(value) : value;
  if (typeof value !== 'string') return value;
  const word = value.trim().toLowerCase();
  if (type === 'boolean') return BOOLEANS[word] ?? value;
  if (type === 'number' || type === 'integer') return /^-?\d+(\.\d+)?$/.test(word) ? Number(word) : value;
  return shape.enum?.includes(word) ? word : value;
}
