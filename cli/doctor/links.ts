import { callDaemon } from '../daemon.ts';
import { type CheckContext, type Finding, note } from './check.ts';

const STATES = { online: 'ok', offline: 'note', failed: 'failed' } as const;

/** A finding for each link, and none on a machine that has no link. The daemon dials, as it has the agent and the PATH that count. */
export async function links({ config, daemon }: CheckContext): Promise<(Finding & { name: string })[]> {
  if (!daemon)
    return config.machines.length > 0 || config.hub.destination
      ? [{ name: 'Links', ...note('Not checked until aipager runs.') }]
      : [];
  if (!daemon.links?.length) return [];
  const checked = await callDaemon('POST /control/links/check');
  return checked.links.map(({ name, state, detail }) => ({ name: `Link ${name}`, state: STATES[state], detail }));
}
