import type { Paths } from '../../server/config/paths.ts';
import type { Config } from '../../server/config/schema.ts';
import type { Status } from '../../server/contract/control.ts';

/** A `note` is worth knowing and stops nothing. The detail of anything but `ok` holds the fix. */
export type Finding = { state: 'ok' | 'note' | 'failed'; detail: string };

/** `daemon` is null when none answers. `damage` says what is wrong with the database, and the remedy. */
export type CheckContext = { paths: Paths; config: Config; daemon: Status | null; damage: string | null };

/** A check that throws has failed, with the error's message. */
export type Check = (patient: CheckContext) => Promise<Finding> | Finding;

export const ok = (detail: string): Finding => ({ state: 'ok', detail });
export const note = (detail: string): Finding => ({ state: 'note', detail });
export const failed = (detail: string): Finding => ({ state: 'failed', detail });
