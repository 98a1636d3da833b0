import type { IncomingHttpHeaders } from 'node:http';
import { readToken } from '../config/token.ts';
import { Refusal } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import { type Actor, LOCAL_OWNER } from '../contract/rights.ts';
import { clientAddress, requireAllowedAddress } from './addresses.ts';
import { allowance } from './allowance.ts';
import type { Core } from './core.ts';
import { createDevices, type Devices } from './devices.ts';
import { rememberingVerifier } from './init-data.ts';
import { linkKey, localLaunchData } from './local-link.ts';
import { createRefusalLog } from './refusal-log.ts';

export type Credentials = {
  /** What follows `tma ` in the Authorization header. */
  initData: string | undefined;
  /** The `X-Aipager-Device` header. */
  device?: string | undefined;
  headers: IncomingHttpHeaders;
  /** The route is one that a device may use before it is paired. */
  unpaired?: boolean | undefined;
  /** The route's key, such as `GET /api/sessions`. */
  route?: string | undefined;
};

export type SignedIn = { actor: Actor; expiresAt: number };

export type Access = {
  /** The one check of every API request and WebSocket. Throws the 401, 403 or 429. */
  signIn(credentials: Credentials): SignedIn;
  /** The same check for a socket that is already open: it is not counted and not logged. */
  recheck(credentials: Credentials): SignedIn;
  /** Launch data that signs in the owner at the machine, for a day. */
  localLaunchData(): string;
  devices: Devices;
};

/** Lists that scripts poll and that cost little more to serve than to refuse, and the e-stop, which always works. */
const UNMETERED = new Set(['GET /api/me', 'GET /api/sessions', 'GET /api/approvals', 'POST /api/estop']);

export function createAccess(core: Core): Access {
  const { paths, settings, rights } = core;
  const devices = createDevices(core);
  const noteRefusal = createRefusalLog(core, 'sign_in.refused');
  const mayRefuse = allowance(LIMITS.refusalBurst, LIMITS.refusalsPerSecond);
  const allowances = new Map<string, () => boolean>();

  const addressOf = (headers: IncomingHttpHeaders): string | null =>
    clientAddress(settings.get().miniapp, readToken(paths) !== null, headers);

  // Whoever holds the bot token can sign any id, so it must not vouch for the owner at the machine.
  const verify = rememberingVerifier((claimed) => (claimed === LOCAL_OWNER.id ? linkKey(paths) : readToken(paths)));

  function identify({ initData = '' }: Credentials): SignedIn {
    const { id, expiresAt } = verify(initData);
    return { actor: { id, name: rights.member(id)?.name ?? String(id), via: 'app' }, expiresAt };
  }

  function admit(actor: Actor, { device, headers, unpaired }: Credentials): void {
    if (!rights.member(actor.id)) {
      throw new Refusal('forbidden', 'You are not a member here. Ask the owner for an invitation.');
    }
    const { miniapp } = settings.get();
    if (miniapp.allowed_ips.length > 0) requireAllowedAddress(miniapp, addressOf(headers));
    if (!unpaired) devices.requirePaired(actor, device);
  }

  /** Unpaired devices are counted apart, so that stolen launch data cannot use up the person's own share. */
  function meter({ id }: Actor, unpaired = false): void {
    const payer = `${id} ${unpaired}`;
    const mayAsk = allowances.get(payer) ?? allowance(LIMITS.requestBurst, LIMITS.requestsPerSecond);
    allowances.set(payer, mayAsk);
    if (!mayAsk()) throw new Refusal('too_fast', `More than ${LIMITS.requestsPerSecond} requests a second. Slow down.`);
  }

  /** Refusals are counted only after the check, so that no flood of them can keep a member out. */
  function check(credentials: Credentials): SignedIn {
    let signedIn: SignedIn | undefined;
    try {
      signedIn = identify(credentials);
      admit(signedIn.actor, credentials);
      return signedIn;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const address = addressOf(credentials.headers);
      noteRefusal(error, { actor: signedIn?.actor ?? null, address });
      // A member who is told to reopen the app or to pair it must get that answer, flood or not.
      if (error.code === 'expired' || (signedIn && rights.member(signedIn.actor.id)) || mayRefuse()) throw error;
      throw new Refusal('too_fast', 'Too many refused sign-ins. Open the app from the bot, or with `aipager open`.');
    }
  }

  return {
    signIn(credentials) {
      const signedIn = check(credentials);
      if (!UNMETERED.has(credentials.route ?? '')) meter(signedIn.actor, credentials.unpaired);
      return signedIn;
    },
    recheck(credentials) {
      const signedIn = identify(credentials);
      admit(signedIn.actor, credentials);
      return signedIn;
    },
    localLaunchData: () => localLaunchData(paths),
    devices,
  };
}
