import fs from 'node:fs';
import path from 'node:path';
import { type Link, linkOf, signAnchor } from './chain.ts';
import { type AuditStore, afterReplacing, type ChainHead } from './head.ts';
import { offsetOf, readLines, sizeOf } from './log-file.ts';
import { type Sliced, visitBatches } from './slices.ts';

const SET_ASIDE = /^audit\.(\d{4}-\d\d-\d\dT\d\d)(\d\d)(\d\d\.\d+Z)\.jsonl$/;
/** So much may be left to copy with the lock held. */
const LAST_BYTES = 64 * 1024;

/** The name under which a log is kept when it is set aside now. */
export const setAsideName = (file: string): string =>
  file.replace(/jsonl$/, `${new Date().toISOString().replaceAll(':', '')}.jsonl`);

/** Deletes the logs that were set aside before the cutoff, and gives their names. */
export async function deleteSetAside(file: string, cutoff: number): Promise<string[]> {
  const folder = path.dirname(file);
  const old = (await fs.promises.readdir(folder)).filter(
    (name) => SET_ASIDE.test(name) && Date.parse(name.replace(SET_ASIDE, '$1:$2:$3')) < cutoff,
  );
  for (const name of old) await fs.promises.rm(path.join(folder, name), { force: true });
  return old;
}

/** The last entry of the run of old ones at the log's start. It stops at the first newer one, whatever the clock did later. */
export function* lastExpired(file: string, cutoff: number): Sliced<Link | null> {
  let last = '';
  yield* visitBatches(readLines(file, sizeOf(file)), (line) => {
    const at = /^\{"seq":\d+,"at":(\d+)/.exec(line)?.[1];
    if (at && Number(at) < cutoff) last = line;
    return Number(at) >= cutoff;
  });
  return last ? linkOf(last) : null;
}

/**
 * Replaces the log with a copy that starts after this entry. `checked` is the head as a check found it whole: if
 * anything but aipager has touched the file since, it is left as it is. Returns whether it was replaced.
 */
export async function dropThrough(
  { file, key, withHead }: AuditStore,
  last: Link,
  checked: ChainHead,
): Promise<boolean> {
  const draft = `${file}.new`;
  // The old file stays open until the end, so that its space is freed off this thread.
  const source = await fs.promises.open(file, 'r');
  let copy: fs.promises.FileHandle | undefined;
  try {
    copy = await fs.promises.open(draft, 'w', 0o600);
    await copy.writeFile(signAnchor(key(), last));
    let at = offsetOf(file, last.seq + 1);
    const buffer = Buffer.allocUnsafe(1024 * 1024);
    do {
      for (let isFull = true; isFull; ) {
        const { bytesRead } = await source.read(buffer, 0, buffer.length, at);
        await copy.writeFile(buffer.subarray(0, bytesRead));
        at += bytesRead;
        isFull = bytesRead === buffer.length;
      }
      await copy.datasync();
    } while (fs.fstatSync(source.fd).size - at > LAST_BYTES);

    const { fd } = copy;
    let isReplaced = false;
    withHead((head) => {
      if (head.change_id !== checked.change_id || head.problem) return head;
      fs.writeFileSync(fd, buffer.subarray(0, fs.readSync(source.fd, buffer, 0, buffer.length, at)));
      fs.fdatasyncSync(fd);
      fs.renameSync(draft, file);
      isReplaced = true;
      return afterReplacing(file, head);
    });
    return isReplaced;
  } finally {
    await Promise.all([source.close(), copy?.close(), fs.promises.rm(draft, { force: true })]);
  }
}
