import { deathBetween } from './deaths.ts';
import type { Evidence } from './evidence.ts';
import { type Ledger, messageMarks } from './ledger.ts';
import { keyOf, type Mirror } from './mirror.ts';

/** Each message that is shown as failed, with the kill that lies between its sending and its failure, if one does. */
export function failuresOf(ledger: Ledger, { events, heard }: Evidence, { since }: Mirror) {
  return events
    .filter(({ type, state }) => type === 'message' && state === 'failed')
    .map((event) => {
      const { session, text, error, at } = event;
      // The message that continues work after a usage limit is aipager's own, and has no mark.
      const [mark = `"${text}"`] = messageMarks(text);
      const sentAt = ledger.messages.get(mark)?.sentAt ?? at;
      const cause = deathBetween(ledger, heard, session, sentAt, since.get(keyOf(event))?.at)?.cause;
      return { mark, cause, reason: String(error).replace(session, 'The session') };
    });
}

/** A message fails only because its session died, and says so. */
export function* checkFailures(ledger: Ledger, evidence: Evidence, mirror: Mirror) {
  for (const { mark, cause, reason } of failuresOf(ledger, evidence, mirror)) {
    if (!cause) yield `${mark} failed, and its session did not die: ${reason}`;
    else if (!/session (has )?ended/.test(reason)) yield `${mark} failed, and not because its session died: ${reason}`;
  }
}
