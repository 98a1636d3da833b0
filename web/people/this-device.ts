import type { Pairing } from '../../server/contract/people.ts';
import { api } from '../api/client.ts';
import { deviceKey } from '../api/device.ts';

/** In this order, since an iPhone also says "Mac" and Android also says "Linux". */
const KINDS = ['iPhone', 'iPad', 'Android', 'Windows', 'Mac', 'Linux'];

/** Asks for this device to be paired. Call it before turning pairing on, and the device stays signed in. */
export async function pairThisDevice(): Promise<Pairing> {
  const name = KINDS.find((kind) => navigator.userAgent.includes(kind)) ?? 'Browser';
  return api('POST /api/devices', { body: { key: await deviceKey, name } });
}
