import type { Pairing } from '../../server/contract/people.ts';
import { api } from '../api/client.ts';
import { deviceKey } from '../api/device.ts';
import { launch } from '../telegram/launch.ts';
import { deviceName } from './device-name.ts';

/** Asks for this device to be paired. Call it before turning pairing on, and the device stays signed in. */
export async function pairThisDevice(): Promise<Pairing> {
  const name = deviceName(navigator.userAgent, launch.platform);
  return api('POST /api/devices', { body: { key: await deviceKey, name } });
}
