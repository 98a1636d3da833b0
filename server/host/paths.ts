import path from 'node:path';
import type { Paths } from '../config/paths.ts';

export type HostPaths = {
  control: string;
  hooks: string;
  /** For the hooks that come through socat. */
  hookLines: string;
  /** Leads to the session's servers. */
  servers: string;
  /** The processes last seen in the session's groups. */
  groups: string;
  folder: string;
  settings: string;
  spool: string;
  /** The session's record, for when the database is lost. */
  record: string;
  log: string;
};

export const CONTROL_SUFFIX = '.ctl';
export const GROUPS_SUFFIX = '.groups';

/** A session's sockets and files. */
export function hostPathsOf(paths: Pick<Paths, 'runDir' | 'stateDir'>, id: string): HostPaths {
  const folder = path.join(paths.stateDir, 'sessions', id);
  return {
    control: path.join(paths.runDir, id + CONTROL_SUFFIX),
    hooks: path.join(paths.runDir, `${id}.hook`),
    hookLines: path.join(paths.runDir, `${id}.line`),
    servers: path.join(paths.runDir, `${id}.port`),
    groups: path.join(paths.runDir, id + GROUPS_SUFFIX),
    folder,
    settings: path.join(folder, 'settings.json'),
    spool: path.join(folder, 'last-events.json'),
    record: path.join(folder, 'record.json'),
    log: path.join(folder, 'host.log'),
  };
}
