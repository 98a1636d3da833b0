import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Paths } from '../config/paths.ts';
import { writePrivate } from '../config/private-file.ts';
import type { EstopState } from '../contract/live.ts';

const EstopFile = z.object({
  engaged: z.boolean(),
  by: z.string().optional(),
  at: z.number().optional(),
  fromHub: z.boolean().optional(),
});

export type StoredEstop = Omit<EstopState, 'resumeNeedsCode'>;

/** A file of its own, so that stopping needs no daemon, database or settings. */
export const estopFile = (paths: Pick<Paths, 'stateDir'>): string => path.join(paths.stateDir, 'estop.json');

export function readEstop(paths: Pick<Paths, 'stateDir'>): StoredEstop {
  const file = estopFile(paths);
  try {
    if (!fs.lstatSync(file, { throwIfNoEntry: false })) return { engaged: false };
    return EstopFile.parse(JSON.parse(fs.readFileSync(file, 'utf8')));
  } catch {
    return { engaged: true, problem: `${file} cannot be read, which counts as engaged. Resuming clears it.` };
  }
}

/** Keeps who engaged it first. A stop at the machine replaces its hub's, so that the hub's resume does not lift it. */
export function writeEngaged(paths: Pick<Paths, 'stateDir'>, by: string, fromHub?: true): void {
  const before = readEstop(paths);
  if (before.engaged && (fromHub || !before.fromHub)) return;
  try {
    writePrivate(estopFile(paths), JSON.stringify({ engaged: true, by, at: Date.now(), fromHub }));
  } catch {
    // A full disk still takes an empty file, which counts as engaged.
    fs.writeFileSync(estopFile(paths), '', { mode: 0o600 });
  }
}

export function clearEngaged(paths: Pick<Paths, 'stateDir'>): void {
  fs.rmSync(estopFile(paths), { force: true, recursive: true });
}
