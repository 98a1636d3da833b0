import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const TMPFS = 0x01021994;
const LARGEST_BYTES = 1 << 30;
const ZEROS = Buffer.alloc(1 << 20);

/**
 * The words before a command that run it in a mount namespace of its own, with a tmpfs on `folder`. The mount ends with
 * the last process there. An ordinary user is root for the mount, and then steps back to their own id.
 */
export function withSmallDisk(folder: string, megabytes: number): string[] {
  const { uid, gid } = os.userInfo();
  const size = Math.min(Math.ceil(megabytes) << 20, LARGEST_BYTES);
  const mount = ['sh', '-c', `mount -t tmpfs -o size=${size} tmpfs "$0" && exec "$@"`, folder];
  if (uid === 0) return ['unshare', '--mount', ...mount];
  const asUser = ['unshare', '--user', `--map-user=${uid}`, `--map-group=${gid}`];
  return ['unshare', '--mount', '--map-root-user', ...mount, ...asUser];
}

/** Writes until the kernel says ENOSPC. It refuses any folder but the top of a small tmpfs. */
export function fillDisk(folder: string): void {
  const { type, blocks, bsize } = fs.statfsSync(folder);
  const isMount = fs.statSync(folder).dev !== fs.statSync(path.dirname(folder)).dev;
  if (type !== TMPFS || !isMount || blocks * bsize > LARGEST_BYTES)
    throw new Error(`${folder} is not a small file system of the run's own, so it is not filled.`);
  try {
    for (;;) fs.appendFileSync(path.join(folder, 'filler'), ZEROS);
  } catch (error) {
    if (error.code !== 'ENOSPC') throw error;
  }
}

export const emptyDisk = (folder: string): void => fs.rmSync(path.join(folder, 'filler'), { force: true });
