import fs from 'node:fs';
import path from 'node:path';
import type { Paths } from '../config/paths.ts';
import { durableKey, readText } from '../config/private-file.ts';
import { LOCAL_OWNER } from '../contract/rights.ts';
import { signLaunchData } from './init-data.ts';

const keyFile = (paths: Paths): string => path.join(paths.stateDir, 'link.key');

/** The key that stands where the bot token does, for the owner at the machine. Null until a link has been given. */
export function linkKey(paths: Paths): string | null {
  return readText(keyFile(paths))?.trim() || null;
}

export function localLaunchData(paths: Paths): string {
  return signLaunchData(LOCAL_OWNER, durableKey(keyFile(paths)));
}

export function revokeLinks(paths: Paths): void {
  fs.rmSync(keyFile(paths), { force: true });
}
