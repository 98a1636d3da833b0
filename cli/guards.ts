import { type Codes, createCodes } from '../server/guards/codes.ts';
import { createEstop, type Estop } from '../server/guards/estop.ts';
import { type Offline, openOffline } from './offline.ts';

/** The guards on their own files, so that the owner can recover with or without a daemon. A running one follows. */
export function openGuards(): Offline & { codes: Codes; estop: Estop } {
  const core = openOffline();
  const codes = createCodes(core);
  return { ...core, codes, estop: createEstop({ ...core, codes }) };
}
