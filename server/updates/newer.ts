import { compareVersions } from '../config/version-order.ts';
import type { Build } from './source.ts';

/** A higher version, or another commit of the same version. Never a downgrade. */
export function isNewer(offer: Build, installed: Build): boolean {
  const order = compareVersions(offer.version, installed.version);
  return order > 0 || (order === 0 && offer.commit !== null && offer.commit !== installed.commit);
}
