import type { Death, Ledger } from './ledger.ts';
import type { Heard } from './witnesses.ts';

/**
 * The kill that had a session dead at some time between `from` and `to`. It lasts until the user's own hook hears the
 * next Claude Code start.
 */
export function deathBetween(ledger: Ledger, heard: Heard[], session: string, from: number, to = Infinity) {
  const backAt = ({ at, claude }: Death) =>
    heard.find((one) => one.session === session && one.at >= at && one.claude !== claude)?.at ?? Infinity;
  return ledger.deaths.find((death) => death.session === session && death.at <= to && backAt(death) >= from);
}
