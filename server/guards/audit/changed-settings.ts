import { isDeepStrictEqual } from 'node:util';

type Changes = Record<string, { from: unknown; to: unknown }>;

const isSection = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Each setting that differs, by its dotted name. */
export function changedSettings(from: unknown, to: unknown, path: string[] = []): Changes {
  if (isDeepStrictEqual(from, to)) return {};
  if (!isSection(from) || !isSection(to)) return { [path.join('.')]: { from: from ?? null, to: to ?? null } };
  const keys = Object.keys({ ...from, ...to });
  return Object.assign({}, ...keys.map((key) => changedSettings(from[key], to[key], [...path, key])));
}
