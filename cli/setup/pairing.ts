import { setTimeout as sleep } from 'node:timers/promises';
import { renderUnicodeCompact } from 'uqr';
import { Refusal } from '../../server/contract/errors.ts';
import type { NewInvitation } from '../../server/contract/people.ts';
import type { Person } from '../../server/contract/rights.ts';
import type { Offline } from '../offline.ts';
import { daemonStatus } from '../service-control.ts';
import type { Dialogue } from './dialogue.ts';

const CHECK_MS = 250;
/** A fault that passes within so many checks, such as connecting, is not worth a warning. */
const SETTLED_CHECKS = 12;

export function firstOwner({ settings, rights }: Offline): Person | null {
  settings.refresh();
  const owner = settings.get().telegram.allowed_users.find(({ role }) => role === 'owner');
  return owner ? rights.member(owner.id) : null;
}

export function showInvitation({ people, actor }: Offline, dialogue: Dialogue): NewInvitation {
  const invitation = people.invite(actor, 'owner');
  const { link, code, expiresAt } = invitation;
  const minutes = Math.round((expiresAt - Date.now()) / 60_000);
  dialogue.tell(
    'Scan this with your phone, or open the link, and press Start:',
    renderUnicodeCompact(link ?? code, { border: 2 }),
    link ?? `/start ${code}`,
    'Whoever opens it first becomes the owner, so keep it to yourself.',
    `It works for ${minutes} minutes.`,
  );
  return invitation;
}

/** The running daemon's bot redeems the invitation, and its new owner appears in config.yaml. */
export async function waitForOwner(core: Offline, dialogue: Dialogue, { expiresAt }: NewInvitation): Promise<Person> {
  let seen = { detail: '', checks: 0 };
  while (Date.now() < expiresAt) {
    const owner = firstOwner(core);
    if (owner) return owner;
    const status = await daemonStatus();
    if (!status)
      throw new Refusal('failed', 'aipager has stopped. See `aipager logs`, then run `aipager setup` again.');
    const { ok, detail } = status.bot;
    seen = { detail, checks: detail === seen.detail ? seen.checks + 1 : 1 };
    if (!ok && seen.checks === SETTLED_CHECKS) dialogue.warn(detail);
    await sleep(CHECK_MS);
  }
  throw new Refusal('failed', 'Nobody opened the link in time. Run `aipager setup` again for a new one.');
}
