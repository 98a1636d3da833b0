import { createRequire } from 'node:module';
import type * as OTPAuth from 'otpauth';

export const STEP_MS = 30_000;

/** Loaded on first use, since most daemons never ask for a code. */
const library = (): typeof OTPAuth => createRequire(import.meta.url)('otpauth');

/** A new seed of 160 bits, in base32. */
export function newSeed(): string {
  return new (library().Secret)({ size: 20 }).base32;
}

/** What an authenticator app reads from the QR code. */
export function seedUri(secret: string, label: string): string {
  return new (library().TOTP)({ issuer: 'aipager', label, secret }).toString();
}

/** The time step whose code this is (RFC 6238), looking `window` steps each way, or null. */
export function stepOf(code: string, secret: string, window: number): number | null {
  const timestamp = Date.now();
  const delta = new (library().TOTP)({ secret }).validate({ token: code, timestamp, window });
  return delta === null ? null : Math.floor(timestamp / STEP_MS) + delta;
}
