import { browserStorage } from '../telegram/storage.ts';
import { keepOnDevice } from '../telegram/telegram.ts';

const STORED = 'aipager_device';

async function findKey(): Promise<string> {
  const key = browserStorage.getItem(STORED) ?? (await keepOnDevice(STORED, crypto.randomUUID()));
  browserStorage.setItem(STORED, key);
  return key;
}

/** This device's random key. Every request carries it; it matters only while device pairing is on. */
export const deviceKey: Promise<string> = findKey();
