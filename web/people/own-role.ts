import { CAPABILITIES } from '../../server/contract/capabilities.ts';
import type { Capability, Role } from '../../server/contract/rights.ts';
import { baseName } from '../kit/format.ts';

const NAMED = 3;
const WEIGHTIEST: Capability[] = ['security', 'people', 'rules'];

/** What someone gives up by taking another role themselves; null if nothing. */
export function lossesOf(own: Role, next: Role): string | null {
  const lost = own.capabilities.filter((capability) => !next.capabilities.includes(capability));
  const inOrder = new Set([...WEIGHTIEST.filter((capability) => lost.includes(capability)), ...lost]);
  const named = [...inOrder].slice(0, NAMED).map((capability) => CAPABILITIES[capability]);
  const more = lost.length > NAMED ? `; and ${lost.length - NAMED} more` : '';
  const isConfined = next.folders && (!own.folders || own.folders.some((folder) => !next.folders?.includes(folder)));
  const isStricter =
    (own.approveOwn && !next.approveOwn) ||
    own.maxLevel !== next.maxLevel ||
    next.deny.some((rule) => !own.deny.includes(rule)) ||
    next.ask.some((rule) => !own.ask.includes(rule));
  const sentences = [
    lost.length > 0 && `You can then no longer: ${named.join('; ')}${more}.`,
    isConfined && `You reach only these folders: ${next.folders?.map(baseName).join(', ') || 'none'}.`,
    isStricter && 'Your turns get stricter limits.',
  ].filter(Boolean);
  const undo = 'You cannot undo this yourself: someone with your present role must, or whoever is at the machine.';
  return sentences.length > 0 ? `${sentences.join(' ')} ${undo}` : null;
}
