import { keepOnDevice } from '../telegram/telegram.ts';

const STORED = 'aipager_device';

async function findKey(): Promise<string> {
  const key = localStorage.getItem(STORED) ?? (await keepOnDevice(STORED, crypto.randomUUID()));
  localStorage.setItem(STORED, key);
  return key;
}

/** This device's random key. Every request carries it; it matters only while device pairing is on. */
export const deviceKey: Promise<string> = findKey();
