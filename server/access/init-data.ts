import { createHmac, timingSafeEqual } from 'node:crypto';
import * as z from 'zod';
import { Refusal } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import type { Person } from '../contract/rights.ts';

const CLOCK_SKEW_MS = 10 * 60_000;

const REMEMBERED = 1000;

type KeyFor = (id: number) => string | null;
type Proof = { id: number; expiresAt: number };

const User = z.object({ id: z.int() });

/** Telegram's signature: core.telegram.org/bots/webapps, "Validating data received via the Mini App". */
function hashOf(fields: URLSearchParams, key: string): string {
  const signed = new URLSearchParams(fields);
  signed.delete('hash');
  signed.sort();
  const secret = createHmac('sha256', 'WebAppData').update(key).digest();
  const lines = [...signed].map(([name, value]) => `${name}=${value}`);
  return createHmac('sha256', secret).update(lines.join('\n')).digest('hex');
}

/** Launch data in Telegram's format. Its SDK refuses data without `signature`, which only third parties check. */
export function signLaunchData(person: Person, key: string): string {
  const fields = new URLSearchParams({
    user: JSON.stringify({ id: person.id, first_name: person.name }),
    auth_date: String(Math.floor(Date.now() / 1000)),
    signature: 'local',
  });
  fields.set('hash', hashOf(fields, key));
  return fields.toString();
}

function claimedId(fields: URLSearchParams): number | undefined {
  try {
    return User.safeParse(JSON.parse(fields.get('user') ?? '')).data?.id;
  } catch {
    return undefined;
  }
}

/** Whom the launch data proves, and until when. `keyFor` gives the one key that may vouch for an id. Throws the 401. */
export function verifyLaunchData(initData: string, keyFor: KeyFor): Proof {
  const fields = new URLSearchParams(initData.length > LIMITS.launchDataChars ? '' : initData);
  const id = claimedId(fields);
  const key = id === undefined ? null : keyFor(id);
  const hash = fields.get('hash') ?? '';
  const signedAt = Number(fields.get('auth_date') || Number.NaN) * 1000;
  const wellFormed = /^[0-9a-f]{64}$/.test(hash) && fields.getAll('hash').length === 1 && Number.isFinite(signedAt);
  if (
    id === undefined ||
    !key ||
    !wellFormed ||
    !timingSafeEqual(Buffer.from(hash), Buffer.from(hashOf(fields, key)))
  ) {
    throw new Refusal('unauthorized', 'You are not signed in. Open the app from the bot, or with `aipager open`.');
  }
  if (signedAt > Date.now() + CLOCK_SKEW_MS) {
    throw new Refusal('unauthorized', "This sign-in is dated in the future. Correct the clock of aipager's machine.");
  }
  const expiresAt = signedAt + LIMITS.launchDataHours * 3_600_000;
  if (expiresAt <= Date.now()) {
    throw new Refusal('expired', `This sign-in is over ${LIMITS.launchDataHours} hours old. Reopen the app.`);
  }
  return { id, expiresAt };
}

/** `verifyLaunchData` for an app's many requests: a signature is worked out once, and holds while its key does. */
export function rememberingVerifier(keyFor: KeyFor): (initData: string) => Proof {
  const proven = new Map<string, Proof & { key: string | null }>();
  return (initData) => {
    const known = proven.get(initData);
    if (known && known.expiresAt > Date.now() && known.key === keyFor(known.id)) return known;
    let key: string | null = null;
    const proof = verifyLaunchData(initData, (id) => {
      key = keyFor(id);
      return key;
    });
    if (proven.size >= REMEMBERED) proven.clear();
    proven.set(initData, { ...proof, key });
    return proof;
  };
}
