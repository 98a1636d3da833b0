import type { Logger } from 'pino';
import type { Paths } from '../config/paths.ts';
import type { Settings } from '../config/settings.ts';
import type { Bus } from './bus.ts';
import type { Database } from './database.ts';

/** What `main.ts` opens first and hands to every part of the core. */
export type Base = { paths: Paths; settings: Settings; db: Database; bus: Bus; log: Logger };
