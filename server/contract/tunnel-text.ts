import type { TunnelState } from './system.ts';

/** The state of the address in words, which say so if it is published but has never been tried. */
export const describeTunnel = ({ phase, isReached, detail }: TunnelState): string =>
  phase === 'up' && !isReached ? `${detail} Not checked; \`aipager doctor\` tries it.` : detail;
