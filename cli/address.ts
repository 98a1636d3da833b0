import { setTimeout as sleep } from 'node:timers/promises';
import type { TunnelState } from '../server/contract/system.ts';
import { callDaemon } from './daemon.ts';
import { inert } from './output.ts';

/** Follows the running daemon's tunnel until it is up, off or has failed, and shows its progress. */
export async function settledTunnel(): Promise<TunnelState> {
  let shown = '';
  for (;;) {
    const { tunnel } = await callDaemon('GET /api/system');
    if (tunnel.phase !== 'starting') return tunnel;
    if (tunnel.detail !== shown) process.stderr.write(`${inert(tunnel.detail)}\n`);
    shown = tunnel.detail;
    await sleep(500);
  }
}

/** The public address once it works. Null, with the reason printed, when there is none. */
export async function waitForAddress(): Promise<string | null> {
  const { url, detail } = await settledTunnel();
  if (!url) process.stderr.write(`${inert(detail)}\n`);
  return url;
}
