import type { TunnelMode } from '../contract/system.ts';
import type { Config } from './schema.ts';

/** How the app is reached from outside. Nothing public opens until there is a bot or the user asks. */
export function tunnelMode({ enabled, url, tunnel }: Config['miniapp'], hasBot: boolean): TunnelMode {
  if (!enabled) return 'none';
  if (url) return 'own';
  return tunnel ?? (hasBot ? 'cloudflare' : 'none');
}
